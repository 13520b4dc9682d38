"""The built-in scorer."""

from gateway.frustration.mood import Mood, Signals


def score(text: str, signals: Signals) -> Mood:
    return Mood(0.8, ("repeated",)) if "快点" in text and text in signals.earlier else Mood(0.0)
