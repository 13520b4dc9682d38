"""Every feature on a usual input and on one ten times that."""
