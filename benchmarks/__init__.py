"""Measurements. docs/performance.md holds the figures and the commands."""
