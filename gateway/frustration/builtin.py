"""The built-in scorer: adds up the log-odds of words and behaviour."""

import math
import re
from functools import lru_cache

from gateway.frustration import words
from gateway.frustration.mood import Mood, Signals
from gateway.frustration.threats import threatens

HALF_LIFE = 600.0
_CARRIED = 0.5
_BASE = -2.2
#: Having a problem is not being upset about it: together these reach 0.6 at most.
_CIRCUMSTANCES = frozenset(["problem", "tone", "repeated", "unresolved", "unhelpful_answers"])
_CIRCUMSTANCES_LIMIT = 2.6
_HEATED = frozenset(["abuse", "anger", "annoyance", "impatience"])
_WORTH_NAMING = 0.5
_RECENT = 3
#: Of each earlier message or answer, this much of either end is read.
_HISTORY_SPAN = 50
_EMPHASIS = re.compile(r"[!?]{2}")
_SHOUTED = re.compile(r"\b[A-Z]{2,}(?: [A-Z]+){2}\b")
_UNHELPFUL = re.compile(
    "抱歉|对不起|不好意思|无法|不能|不支持|没办法|没有办法|不了|耐心|谅解|没听懂|没明白|再说一"
    "|sorry|apolog|unfortunately|unable|can't|cannot|patien|rephrase"
)


def score(text: str, signals: Signals) -> Mood:
    plain = words.plain(text)
    tokens = words.tokens_of(plain)
    vocabulary = words.vocabulary()
    evidence = vocabulary.cues(tokens)
    heated = not _HEATED.isdisjoint(evidence)
    evidence["tone"] = vocabulary.tone(tokens)
    evidence |= _history(plain, signals, heated=heated, impatient="impatience" in evidence)
    if _EMPHASIS.search(plain) or _SHOUTED.search(words.clipped(text)):
        evidence["shouting"] = 1.0 if heated else 0.3
    evidence["failures"] = 0.7 * min(signals.failures, 4)
    evidence["waited"] = min(max(signals.waited - 15, 0) / 90, 1.5)
    if threat := threatens(plain):
        evidence["threat"] = 4.5
    if threat or "abuse" in evidence or "anger" in evidence:
        evidence.pop("pleased", None)  # thanks beside an insult are sarcasm or habit
        evidence["tone"] = max(evidence["tone"], 0)

    circumstances = sum(weight for reason, weight in evidence.items() if reason in _CIRCUMSTANCES)
    feeling = sum(weight for reason, weight in evidence.items() if reason not in _CIRCUMSTANCES)
    odds = _BASE + feeling + _CIRCUMSTANCES_LIMIT * math.tanh(circumstances / _CIRCUMSTANCES_LIMIT)
    own = 1 / (1 + math.exp(-odds))
    # A pull towards the last score, not a sum, so that calm messages never add up to an angry one.
    carried = _CARRIED * max(signals.previous * 0.5 ** (max(signals.since_previous, 0) / HALF_LIFE) - own, 0)
    reasons = sorted((key for key, weight in evidence.items() if weight >= _WORTH_NAMING), key=lambda k: -evidence[k])
    if carried >= 0.1:
        reasons.append("carried_over")
    return Mood(round(own + carried, 4), tuple(reasons), threat)


def _history(plain: str, signals: Signals, *, heated: bool, impatient: bool) -> dict[str, float]:
    earlier = [_recalled(words.plain(message, _HISTORY_SPAN)) for message in signals.earlier[-_RECENT:]]
    cues, (_, said) = [found for found, _ in earlier], _recalled(words.plain(plain, _HISTORY_SPAN))
    answers = [words.plain(answer, _HISTORY_SPAN) for answer in signals.answers[-_RECENT:]]
    evidence = {
        "unresolved": 0.3 * sum(min(each.get("problem", 0), 2) for each in cues),
        "unhelpful_answers": 0.4 * sum(bool(_UNHELPFUL.search(answer)) for answer in answers)
        + 0.4 * (len(answers) - len(set(answers))),
    }
    if any(_alike(said, features) for _, features in earlier):
        evidence["repeated"] = 1.0
    if impatient and any("impatience" in each for each in cues):
        evidence["urged_again"] = 2.2
    elif heated and any(not _HEATED.isdisjoint(each) for each in cues):
        evidence["still_upset"] = 0.8
    return evidence


@lru_cache(maxsize=512)
def _recalled(plain: str) -> tuple[dict[str, float], set[str]]:
    """A message is read again with each of the next few."""
    tokens = words.tokens_of(plain)
    return words.vocabulary().cues(tokens), words.features(tokens)


def _alike(one: set[str], other: set[str]) -> bool:
    return len(one & other) > 0.6 * len(one | other)
