"""Compares workflows, templates and policies with the contracts, before anything runs."""
