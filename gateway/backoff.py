import random


def backoff(attempt: int, longest: float) -> float:
    """Seconds to wait after failure number `attempt`, from 0. Jittered, so that an outage ends in no stampede."""
    return min(longest, 0.5 * 2.0 ** min(attempt, 20)) * random.uniform(0.75, 1.0)
