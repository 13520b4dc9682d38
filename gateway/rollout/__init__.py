"""Tries a candidate agent on real traffic: first in the shadow, then on a growing share of conversations."""
