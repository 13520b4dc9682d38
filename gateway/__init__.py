"""Wires channels to agents, and remembers everything in between."""
