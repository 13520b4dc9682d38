"""Reads a yes or a no, with no model.

A yes is a text made only of words that are known to be harmless, one of them a yes. Any other word, such as a
condition or another amount, leaves it unclear. A no comes first and may go on with a reason.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from agents.tools.coercion import number
from agents.workflows.triggers import fold
from gateway.replies import lexicon

#: Characters. Nothing longer is a plain yes, or a no with its reason.
LONGEST = 2000
_VALUE = re.compile(r"[a-z]*[0-9][a-z0-9]*(?:[.,-][a-z0-9]+)*")
_PAUSE = re.compile(r"[\s,.!;:~、。—–\-()*\ufe0f\u200d♀♂\U0001f3fb-\U0001f3ff]")
_TRAILING_OFF = re.compile(r"\.\.|。。")
# Alone, these are an answer. Run together with more, they start another word: 不错, 否则, "no idea".
_NEEDS_PAUSE = re.compile(r"不|否|拒|不可|不要|不用|不成|不准|算了|取消|终止|no|n|cancel|negative")
_REASON = re.compile(r"\s*(?:原因|理由|因为|because\b|reason\b)")
Kind = Literal["yes", "no", "filler", "other"]
_KINDS: dict[Kind, str] = {"other": lexicon.MISLEADING, "no": lexicon.NO, "yes": lexicon.YES, "filler": lexicon.FILLER}


class Reading(NamedTuple):
    verdict: Literal["approve", "reject", "unclear"]
    reason: str = ""
    #: Unclear, but meant as an answer: "ok?", 收到, 同意但只退一半.
    hedged: bool = False


class _Word(NamedTuple):
    kind: Kind
    text: str
    end: int


@cache
def _alternatives(source: str) -> list[re.Pattern[str]]:
    """Each top-level alternative apart, so that the longest match can be taken."""
    parts, depth = [""], 0
    for char in source:
        depth += (char == "(") - (char == ")")
        if char == "|" and not depth:
            parts.append("")
        else:
            parts[-1] += char
    return [re.compile(rf"(?:{part})(?:(?<![a-z0-9])|(?![a-z0-9']))") for part in parts]


def read_verdict(text: str, mentions: Sequence[str] = (), names: Sequence[str] = ()) -> Reading:
    """`mentions` are the request's own values, which a yes may repeat. `names` may sign the message."""
    typed = _unsigned(text[: LONGEST + 1], names)
    plain = fold(typed).translate(lexicon.TRADITIONAL)
    words = list(_words(plain, mentions))
    kinds = {word.kind for word in words}
    first = next((word for word in words if word.kind != "filler"), None)
    if len(text) <= LONGEST and first:
        if kinds <= {"yes", "filler"} and _is_plain_yes(plain, words):
            return Reading("approve")
        if first.kind == "no" and _is_plain_no(plain, first, words):
            # Folding can change a text's length. The reason is then given in its folded form.
            source = typed if len(typed) == len(plain) else plain
            return Reading("reject", source[first.end :].strip(" \n,.!;:，。！；：、-—") if "other" in kinds else "")
    return Reading("unclear", hedged=_is_hedged(plain, first))


def _unsigned(text: str, names: Sequence[str]) -> str:
    lines = text.strip().splitlines()
    signatures = {part for name in names if name for part in (fold(name), *fold(name).split())}
    while len(lines) > 1:
        last = fold(lines[-1]).strip(" ,.!。")
        if last and last not in signatures and not re.fullmatch(lexicon.SIGN_OFF, last.translate(lexicon.TRADITIONAL)):
            break
        lines.pop()
    return "\n".join(lines)


def _words(plain: str, mentions: Sequence[str]) -> Iterator[_Word]:
    """The known words, up to and with the first unknown one."""
    position = 0
    for _ in range(200):
        if position >= len(plain):
            return
        found = [
            _Word(kind, match[0], match.end())
            for kind, source in _KINDS.items()
            for pattern in _alternatives(source)
            if (match := pattern.match(plain, position))
        ]
        if (value := _VALUE.match(plain, position)) and _is_mentioned(value[0], mentions):
            found.append(_Word("filler", value[0], value.end()))
        if found:
            word = max(found, key=lambda word: word.end)
            if word.kind == "other":
                break
            position = word.end
            yield word
        elif _PAUSE.match(plain, position):
            position += 1
        else:
            break
    yield _Word("other", "", position)


def _is_mentioned(value: str, mentions: Sequence[str]) -> bool:
    amount = number(value)
    return any(value == fold(known) or (amount is not None and amount == number(known)) for known in mentions)


def _is_plain_yes(plain: str, words: list[_Word]) -> bool:
    only_confirms = all(word.text in ("确认", "确定") for word in words if word.kind == "yes")
    asks = words[0].text == "is" or (only_confirms and re.search(lexicon.CHECKING, plain))
    return not asks and not _TRAILING_OFF.search(plain)


def _is_plain_no(plain: str, no: _Word, words: list[_Word]) -> bool:
    rest = plain[no.end :]
    if any(word.kind == "yes" for word in words) and words[-1].kind != "other":
        return False
    if _NEEDS_PAUSE.fullmatch(no.text) and words[-1].kind == "other":
        separated = _PAUSE.match(rest) and (rest[0] != " " or not no.text.isascii())
        if not separated and not _REASON.match(rest):
            return False
    return not re.search(lexicon.WAVERING, rest) and not (
        words[-1].kind == "other" and re.search(lexicon.NOT_A_NO, rest)
    )


def _is_hedged(plain: str, first: _Word | None) -> bool:
    if first and first.kind != "other":
        # One character may only be the start of a word: 行李, 好像, 不知道.
        whole = len(first.text) > 1 or not plain[first.end : first.end + 1].isalpha()
        if whole and len(plain) <= 120:
            return True
    return len(plain) <= 30 and any(pattern.match(plain) for pattern in _alternatives(lexicon.ACKNOWLEDGEMENT))
