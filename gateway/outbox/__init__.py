"""Sends at least once, in order, within the platform's limits."""
