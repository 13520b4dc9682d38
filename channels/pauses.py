"""How long a listener waits before it tries a platform again."""

_FIRST = 0.5
_MOST_DOUBLINGS = 10


def doubling_pause(failures: int, longest: float) -> float:
    return min(_FIRST * 2.0 ** min(failures, _MOST_DOUBLINGS), longest)
