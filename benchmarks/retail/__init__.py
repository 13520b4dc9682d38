"""The τ-bench retail tasks: a local shop, its tools as contracts, and a replay of the reference calls."""
