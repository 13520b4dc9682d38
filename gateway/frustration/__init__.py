"""How frustrated a user is, from their words and from what has happened to them."""

from gateway.frustration.mood import Mood, Signals
from gateway.frustration.scorer import Scorer
from gateway.frustration.settings import FrustrationSettings

__all__ = ["FrustrationSettings", "Mood", "Scorer", "Signals"]
