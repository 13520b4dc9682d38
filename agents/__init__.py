"""Decides and acts. It knows no platform and no storage: the gateway lends it a Journal."""

from agents.tools.failure import Refusal
from agents.tools.sources.decorator import tool

__all__ = ["Refusal", "tool"]
