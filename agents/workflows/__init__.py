"""YAML workflows: frequent requests, handled with no model."""
