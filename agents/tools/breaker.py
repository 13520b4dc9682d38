"""Spares a failing system, and the users who would wait for it."""

from agents.journal import Clock

FAILURES_TO_OPEN, OPEN_FOR = 5, 30.0


class Breaker:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._failures = 0
        self._open_until = 0.0

    @property
    def is_open(self) -> bool:
        return self._failures >= FAILURES_TO_OPEN and self._clock.now() < self._open_until

    def admits(self) -> bool:
        """Once it has been open for its time, one call goes through as a trial."""
        if self.is_open:
            return False
        self._open_until = self._clock.now() + OPEN_FOR
        return True

    def count(self, *, failed: bool) -> None:
        self._failures = self._failures + 1 if failed else 0
        self._open_until = self._clock.now() + OPEN_FOR
