"""What a scorer is given and what it gives back."""

from collections.abc import Sequence
from typing import NamedTuple


class Signals(NamedTuple):
    #: The user's previous messages, oldest first.
    earlier: Sequence[str] = ()
    #: Our latest answers, oldest first.
    answers: Sequence[str] = ()
    #: Tool calls that failed lately.
    failures: int = 0
    #: Seconds that the user has been kept waiting.
    waited: float = 0
    #: The last score, and its age in seconds.
    previous: float = 0
    since_previous: float = 0


class Mood(NamedTuple):
    score: float
    #: Short stable keys, strongest first.
    reasons: tuple[str, ...] = ()
    #: A real threat to complain or to leave.
    threat: bool = False
