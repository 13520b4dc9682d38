"""Finds what a person's message answers, by evidence and with no model."""
