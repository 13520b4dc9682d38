"""Reads the words of one message: cues from the lexicon, and a tone from learned weights."""

import math
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import pairwise

from agents.workflows.triggers import fold
from gateway.replies.lexicon import TRADITIONAL

#: Feeling opens or closes a message. This much of either end is read.
SPAN = 200
_SIMPLIFIED = TRADITIONAL | str.maketrans(
    "氣騙爛點訴壞貨媽滾廢腦殘噁惡離譜無語夠趕緊遲態務厭憤為麼還沒號舉報評買賣換東傻殺賤聽話費間慮敗損錯難謝滿興歡幾次說醫師協體們裡個這搞轉",
    "气骗烂点诉坏货妈滚废脑残恶恶离谱无语够赶紧迟态务厌愤为么还没号举报评买卖换东傻杀贱听话费间虑败损错难谢满兴欢几次说医师协体们里个这搞转",
)
_TOKEN = re.compile(r"[a-z0-9]+|\S")
_NEGATIONS = frozenset(["不", "没", "别", "not", "never", "isnt", "wasnt", "dont", "no", "hardly"])
_FILLERS = frozenset(["是", "有", "太", "很", "会", "算", "so", "very", "that", "too", "at", "all", "a", "really"])
_ENDINGS = ("", "s", "d", "ed", "ing")
#: Calling something "not useless" cancels the cue. "还没退款" and "not waiting" take nothing back.
_NEGATABLE = frozenset(["anger", "annoyance"])

Phrase = tuple[str, ...]


def clipped(text: str, span: int = SPAN) -> str:
    return text if len(text) <= 2 * span else f"{text[:span]}\n{text[-span:]}"


def plain(text: str, span: int = SPAN) -> str:
    # Clipped again, since folding can turn one character into eighteen.
    return clipped(fold(clipped(text, span)), span).translate(_SIMPLIFIED)


def tokens_of(text: str) -> Phrase:
    """English words and single other characters, from plain text. Apostrophes go, as many do not type them."""
    return tuple(_TOKEN.findall(text.replace("'", "")))


def features(tokens: Phrase) -> set[str]:
    return {*tokens, *map(" ".join, pairwise(tokens))}


class Vocabulary:
    def __init__(self) -> None:
        self.phrases = dict(lexicon())
        self._openings = {phrase[:end] for phrase in self.phrases for end in range(1, len(phrase) + 1)}
        self._weights = {
            feature: float(weight) for feature, weight in (line.split("\t") for line in _lines("weights.tsv"))
        }

    def tone(self, tokens: Phrase) -> float:
        """Log-odds, relative to a message with no known word."""
        found = features(tokens)
        return math.fsum(self._weights.get(feature, 0.0) for feature in found) / scale(len(found))

    def cues(self, tokens: Phrase) -> dict[str, float]:
        """The weight of each reason. A phrase counts once, and each further phrase counts for less."""
        found: dict[str, dict[Phrase, float]] = {}
        for start, phrase in self._matches(tokens):
            reason, weight = self.phrases[phrase]
            if reason in _NEGATABLE and _is_negated(tokens, start):
                continue
            if reason == "pleased" and weight < -1 and _is_negated(tokens, start):
                reason, weight = "annoyance", -weight
            found.setdefault(reason, {})[phrase] = weight
        return {
            reason: sum(weight * 0.5**rank for rank, weight in enumerate(sorted(each.values(), key=abs, reverse=True)))
            for reason, each in found.items()
        }

    def _matches(self, tokens: Phrase) -> Iterator[tuple[int, Phrase]]:
        start = 0
        while start < len(tokens):
            longest: Phrase = ()
            end = start + 1
            while end <= len(tokens) and (phrase := tokens[start:end]) in self._openings:
                if phrase in self.phrases:
                    longest = phrase
                end += 1
            if longest:
                yield start, longest
            start += len(longest) or 1


vocabulary = cache(Vocabulary)


def scale(feature_count: int) -> float:
    """Keeps both a long message and a single word from swinging the tone."""
    return math.sqrt(feature_count + 4)


def _is_negated(tokens: Phrase, start: int) -> bool:
    before = [token for token in tokens[max(0, start - 3) : start] if token not in _FILLERS]
    return bool(before) and before[-1] in _NEGATIONS and before[-2:] != ["特", "别"]


def lexicon() -> Iterator[tuple[Phrase, tuple[str, float]]]:
    cue = ("neutral", 0.0)
    for line in _lines("lexicon.txt"):
        if heading := re.fullmatch(r"\[(\w+) (\S+)\]", line):
            cue = (heading[1], float(heading[2]))
            continue
        for phrase in line.split("|"):
            for ending in _ENDINGS if phrase.endswith("*") else ("",):
                yield tokens_of(phrase.removesuffix("*") + ending), cue


def _lines(name: str) -> list[str]:
    text = files("gateway.frustration").joinpath(name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("# ")]
