"""Real processes under faults, judged only by what the outside world saw."""
