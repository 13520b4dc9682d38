"""Reads and checks gateway.yaml."""

from gateway.config.document import ConfigError
from gateway.config.loading import load
from gateway.config.settings import Config

__all__ = ["Config", "ConfigError", "load"]
