"""Cuts long text to a platform's limit, with nothing lost."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable

_BREAKS = ("\n\n", "\n", "。", ". ", "！", "？", "；", "，", " ")
_JOINER = "\u200d"


def first_part(text: str, start: int, limit: int, size: Callable[[str], int]) -> int:
    """Where the part that begins at `start` ends: at a paragraph, line, sentence or character boundary."""
    window = text[start : start + limit]
    if start + limit >= len(text) and size(window) <= limit:
        return len(text)
    fitting = bisect_left(range(1, len(window) + 1), True, key=lambda length: size(window[:length]) > limit)
    for cut in _cuts(text, start, fitting):
        # Rendering can make a shorter text larger, as when a cut leaves a marker unpaired.
        if size(text[start:cut]) <= limit:
            return cut
    return start + max(fitting, 1)


def _cuts(text: str, start: int, fitting: int) -> list[int]:
    earliest, end = start + fitting // 2, start + fitting
    cuts = [found + len(mark) for mark in _BREAKS if (found := text.rfind(mark, earliest, end)) >= 0]
    while earliest < end < len(text) and _inside_character(text, end):
        end -= 1
    return [*cuts, end] if end > start else cuts


def _inside_character(text: str, position: int) -> bool:
    after = text[position]
    return _JOINER in (text[position - 1], after) or unicodedata.category(after) in ("Mn", "Me", "Sk")
