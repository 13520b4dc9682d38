"""Figures and alerts. All are counted from the events that conversations record."""
