"""Cuts long text to a platform's limit, with nothing lost."""

import itertools
import unicodedata
from collections.abc import Callable

_BREAKS = ("\n\n", "\n", "。", ". ", "！", "？", "；", "，", " ")
_JOINER = "\u200d"
#: Accents, enclosing marks and skin tones, which belong to the character before them.
_MODIFIERS = ("Mn", "Me", "Sk")
_PROPORTIONAL_GUESSES = 4


def first_part(text: str, start: int, limit: int, size: Callable[[str], int]) -> int:
    """Where the part that begins at `start` ends: at a paragraph, line, sentence or character boundary."""
    window = text[start : start + limit]
    fitting = _fitting(window, limit, size)
    if start + fitting == len(text):
        return len(text)
    for cut in _cuts(text, start, fitting):
        # Rendering can make a shorter text larger, as when a cut leaves a marker unpaired.
        if size(text[start:cut]) <= limit:
            return cut
    return start + max(fitting, 1)


def _fitting(window: str, limit: int, size: Callable[[str], int]) -> int:
    """A length that fits, and all but fills the limit. Each `size` renders the text, so it takes few guesses."""
    # The length `short` fits, and `long` does not.
    short, short_size = 0, 0
    long, long_size = len(window), size(window)
    if long_size <= limit:
        return long
    full_enough = limit - limit // 64
    for guesses in itertools.count():
        if long - short <= 1 or short_size >= full_enough:
            break
        # Size is nearly proportional to length. Where it is not, halving ends the search.
        share = (limit - short_size) / (long_size - short_size) if guesses < _PROPORTIONAL_GUESSES else 0.5
        length = short + max(int((long - short) * share), 1)
        if (found := size(window[:length])) <= limit:
            short, short_size = length, found
        else:
            long, long_size = length, found
    return short


def _cuts(text: str, start: int, fitting: int) -> list[int]:
    earliest, end = start + fitting // 2, start + fitting
    cuts = [found + len(mark) for mark in _BREAKS if (found := text.rfind(mark, earliest, end)) >= 0]
    while earliest < end < len(text) and _inside_character(text, end):
        end -= 1
    return [*cuts, end] if end > start else cuts


def _inside_character(text: str, position: int) -> bool:
    after = text[position]
    return _JOINER in (text[position - 1], after) or unicodedata.category(after) in _MODIFIERS
