"""BM25 ranks; coverage decides whether anything matches, since a BM25 score has no absolute meaning."""

import re

import bm25s  # type: ignore[import-untyped]
import numpy as np

from agents.knowledge.paragraph import Paragraph
from agents.knowledge.words import words

_HAN = re.compile("[\u3400-\u9fff]")
_ID = re.compile(r"[0-9]{5}")
_AUXILIARIES = set("要能会有多久")


class Index:
    def __init__(self, paragraphs: list[Paragraph]) -> None:
        self._paragraphs = paragraphs
        self._bm25 = bm25s.BM25()
        # The title counts twice. The blank keeps a paragraph with no words valid.
        self._bm25.index([[*words(one.title), *words(one.text)] or [" "] for one in paragraphs], show_progress=False)

    def search(self, query: str, limit: int, *, strict: bool) -> list[int]:
        asked = set(words(query))
        known = [word for word in asked if word in self._bm25.vocab_dict]
        if not known:
            return []
        scores = self._bm25.get_scores(sorted(known))
        ranked = [int(at) for at in np.argsort(-scores, kind="stable")[:limit] if scores[at] > 0]
        titles = {at: _titles(self._paragraphs[at]) for at in ranked}
        same_question = [at for at in ranked if asked in titles[at]]
        others = (at for at in ranked if at not in same_question)
        return same_question + [at for at in others if _matches(asked, titles[at], self._paragraphs[at], strict=strict)]


def _titles(paragraph: Paragraph) -> list[set[str]]:
    """The words of each wording of its question."""
    return [title for line in paragraph.title.splitlines() if (title := set(words(line)))]


def _matches(asked: set[str], titles: list[set[str]], paragraph: Paragraph, *, strict: bool) -> bool:
    shared = asked.intersection(words(paragraph.text))
    if any(_ID.search(word) for word in asked - shared):  # a look-up of one record
        return False
    # How much of the query the paragraph holds, and how much of its closest title the query holds.
    covered = _size(shared) / _size(asked)
    named = max((_size(title & asked) / _size(title) for title in titles), default=0)
    if strict:  # one other character changes the question: 换货政策 is not 退货政策
        is_all_there = _letters(asked) - _letters(shared) <= _AUXILIARIES
        return is_all_there and _size(shared) >= 1 and (named > 0.5 or _size(shared) >= 2.5)
    if _size(shared) >= 2:
        return covered >= 0.6 or (covered >= 0.4 and named >= 0.3) or (covered >= 0.25 and named >= 0.75)
    # One word alone is weak evidence: it must be much of the query and of the title.
    return _size(shared) >= 1 and covered >= 0.5 and named >= 0.4


def _letters(found: set[str]) -> set[str]:
    """Chinese characters, and other words whole."""
    return {part for word in found for part in (word if _HAN.match(word) else [word])}


def _size(found: set[str]) -> float:
    """In words. Overlapping pairs of characters are counted by character, two to a word."""
    chinese = [word for word in found if _HAN.match(word)]
    return len(found) - len(chinese) + len(set("".join(chinese))) / 2
