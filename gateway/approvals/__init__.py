"""A held call waits here, as stored data, for the right person's yes."""
