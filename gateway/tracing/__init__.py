"""Reads the logs of conversations back: as traces, exports and spans."""
