"""The kinds of system that a tool can call."""
