"""Hands a conversation to staff with the facts, and takes it back."""
