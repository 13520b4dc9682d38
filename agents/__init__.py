"""Decides and acts. It knows no platform and no storage: the gateway lends it a Journal."""

from agents.tools.failure import Refusal

__all__ = ["Refusal"]
