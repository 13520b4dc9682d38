"""Reads a yes or a no, with no model.

A yes is a text made only of phrases that are known to be harmless, one of them a yes. Anything else, such as a
condition or another amount, leaves it unclear. A no is a clause of its own, and may have a reason on either side.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from agents.tools.coercion import number
from agents.workflows.triggers import fold
from gateway.replies import lexicon

#: Characters. Nothing longer is a plain yes, or a no with its reason.
LONGEST = 2000
Kind = Literal["yes", "assent", "no", "dissent", "seen", "aside", "grounds", "courtesy", "topic", "addressee", "other"]
_SOURCES: dict[Kind, str] = {
    "no": lexicon.NO,
    "dissent": lexicon.DISSENT,
    "yes": lexicon.YES,
    "assent": lexicon.ASSENT,
    "seen": lexicon.SEEN,
    "aside": lexicon.ASIDE,
    "grounds": lexicon.GROUNDS,
    "courtesy": rf"{lexicon.COURTESY}|^{lexicon.JUNIOR}(?=[,:])|# ?(?![0-9]{{4}}|[a-z]{{4}})[2-9a-z]{{4}}",
    "topic": lexicon.TOPIC,
    "addressee": r"^@(?:[a-z._]{2,20}|\w{2,3})(?= )",
}
_WORD_ENDS = r"(?:(?<![a-z0-9])|(?![a-z0-9']))"
_PHRASES = [(kind, re.compile(f"(?:{source}){_WORD_ENDS}")) for kind, source in _SOURCES.items()]
_AFTER_DISSENT = re.compile(f" ?(?:{lexicon.COURTESY}|{lexicon.NO}|no){_WORD_ENDS}")
_VALUE = re.compile(r"[a-z]*[0-9][a-z0-9]*(?:[.,-][a-z0-9]+)*")
# Letters and digits alternate, which sets it apart from 2day, 24hr or rmb5.
_BARE_REFERENCE = re.compile(rf"(?=[a-z]*[2-9]+[a-z]+[2-9]|[a-z]+[2-9]+[a-z])[2-9a-z]{{4}}{_WORD_ENDS}")
_GAP = re.compile(r"(?:[\s,.!;~、。—–()*【】\ufe0f\u200b\u200d♀♂\U0001f3fb-\U0001f3ff]|-(?!\d)|:(?![\w+-]{1,16}:))*")
_CLAUSE_ENDS = re.compile(
    r"[\n,.!;:、。—–(]| - |(?<=[一-鿿]) | (?=so )|(?=所以|因此)|$"
    # A refusal that follows its reason with no pause: 人为损坏不予退款.
    r"|(?=不予|予以[驳拒])|(?<=了)(?=不能|不同意|驳回|拒绝)"
    r"|(?:(?<=[了坏期封过品票证])|(?<=情况))(?=(?:不能|不支持|不给|无法|不)退款?[了的]?\b|退不了)"
)
_PAUSE = re.compile(
    r" *(?:[^\w\s]|\n|$|原因|理由|因为|请?重新|(?:because|reason|as|since|due|for)\b)|(?<![a-z]) "
    r"|(?<=\bno) ?(?=[一-鿿])(?!.{0,2}(?:问题|意见|异议|关系|所谓|毛病))"  # "no 太低", but "no 问题" is "no problem"
    rf"|(?<=\bno) (?={lexicon.OPENS_A_REASON})"
)
_AS_PLAIN_TO_OTHERS = re.compile(r"同意|approved")
_DOUBLE_NEGATION = re.compile(r"(?:不[要用能必]?|别)(?:反对|拒|驳|否|不[同批退])|不(?:批准?|退款?|同意|通过)不[行可]")
_NAME = r"(?P<name>[A-Z][a-z]+(?: [A-Z][a-z]+| [A-Z]\.?)?)"
#: Only its place shows that a word is a name: in a greeting, after a closing, or above a job title.
_NAMED = [
    re.compile(rf"\A(?i:hi|hello|hey|dear) {_NAME}[,\r\n](?!\s*(?i:approve|confirm)\b)"),  # that asks them to
    re.compile(rf"(?<=[\s,.!])(?:(?i:{lexicon.CLOSING})(?:[,!]? *\r?\n\s*|,? )|-- ?\r?\n){_NAME}(?= *\r?$)", re.M),
    re.compile(rf"(?<=\n){_NAME}(?=(?: *\r?\n|, | \| )(?i:{lexicon.JOB})\s*$)", re.M),
]
_NOT_A_NAME = re.compile(lexicon.NOT_A_NAME)
_HEARD = re.compile(lexicon.HEARD)
_FIRM = re.compile(lexicon.FIRM)
_REDIRECTING = re.compile(lexicon.REDIRECTING)
_NOT_A_YES = re.compile(lexicon.NOT_A_YES)
_RETRACTING = re.compile(lexicon.RETRACTING)
_DEFERRING = re.compile(lexicon.DEFERRING)
_REPORTING = re.compile(lexicon.REPORTING)
_STALLING = re.compile(lexicon.STALLING)
_SIGN_OFF = re.compile(rf"{lexicon.SIGN_OFF}|(?:{lexicon.CHINESE_NAME})?[ ,|]*(?:{lexicon.JOB})?")
_ANSWERING = {"yes", "assent", "no", "dissent", "seen"}
_PUNCTUATION = " \n,.!;:，。！；：、-—"


class Reading(NamedTuple):
    verdict: Literal["approve", "reject", "unclear"]
    reason: str = ""
    #: Unclear, but meant as an answer: "ok?", 收到, 同意但只退一半.
    hedged: bool = False


class _Phrase(NamedTuple):
    kind: Kind
    start: int
    end: int


def read_verdict(text: str, mentions: Sequence[str] = (), names: Sequence[str] = ()) -> Reading:
    """`mentions` are the request's own values, which a yes may repeat. `names` may sign the message."""
    if len(text) > LONGEST:
        return Reading("unclear")
    typed = _unsigned(text, names)
    plain = fold(typed).translate(lexicon.TRADITIONAL)
    # A caller that knows the request has taken its reference out, so one that is left belongs to another.
    phrases = list(_phrases(plain, mentions, bare_reference=not (mentions or names)))
    if _is_yes(plain, phrases):
        return Reading("approve")
    if no := _refusal(plain, phrases):
        # Folding can change a text's length. The reason is then given in its folded form.
        return Reading("reject", _reason(typed if len(typed) == len(plain) else plain, phrases, no))
    return Reading("unclear", hedged=_is_hedged(plain, phrases))


def _unsigned(text: str, names: Sequence[str]) -> str:
    for named in _NAMED:
        text = named.sub(lambda found: "" if _could_be_a_name(fold(found["name"])) else found[0], text)
    lines = text.strip().splitlines()
    while len(lines) > 1:
        last = fold(lines[-1]).strip(" ,.!。")
        signs = any(last == fold(name) or last in fold(name).split() for name in names)
        if last and not signs and not _SIGN_OFF.fullmatch(last.translate(lexicon.TRADITIONAL)):
            break
        lines.pop()
    return "\n".join(lines)


def _could_be_a_name(line: str) -> bool:
    if any(doubt.search(line) for doubt in (_NOT_A_NAME, _RETRACTING, _DEFERRING, _STALLING)):
        return False
    return not any(known.match(line) for _, known in _PHRASES)


def _phrases(plain: str, mentions: Sequence[str], *, bare_reference: bool) -> Iterator[_Phrase]:
    """The longest known phrase at each point. From an unknown word on, the rest of its clause is "other"."""
    end = 0
    while (start := _end_of(_GAP.match(plain, end))) < len(plain):
        kind: Kind = "other"
        end = start
        for candidate, pattern in _PHRASES:
            if (found := pattern.match(plain, start)) and found.end() > end:
                kind, end = candidate, found.end()
        if mentions and (found := _VALUE.match(plain, start)) and _is_mentioned(found[0], mentions):
            kind, end = "topic", found.end()
        elif kind == "other" and bare_reference and (found := _BARE_REFERENCE.match(plain, start)):
            kind, end = "courtesy", found.end()
        elif kind == "other" or (kind == "dissent" and not _stands_alone(plain, end)):
            kind, end = "other", _end_of(_CLAUSE_ENDS.search(plain, start + 1))
        yield _Phrase(kind, start, end)


def _end_of(always: re.Match[str] | None) -> int:
    assert always
    return always.end()


def _stands_alone(plain: str, end: int) -> bool:
    return bool(_PAUSE.match(plain, end) or _AFTER_DISSENT.match(plain, end))


def _is_mentioned(value: str, mentions: Sequence[str]) -> bool:
    amount = number(value)
    return any(value == fold(known) or (amount is not None and amount == number(known)) for known in mentions)


def _is_yes(plain: str, phrases: list[_Phrase]) -> bool:
    kinds = {phrase.kind for phrase in phrases}
    if kinds & {"other", "no", "dissent"} or _NOT_A_YES.search(plain):
        return False
    if any(_states_a_rule(plain, *pair) for pair in pairwise(phrases)):
        return False
    if "addressee" in kinds:  # "@Mike approve" hands it over, and "@王总 好的" answers something else
        return "yes" in kinds and bool(_AS_PLAIN_TO_OTHERS.search(plain))
    return "yes" in kinds or ("assent" in kinds and "seen" not in kinds and not _turns_away(plain, phrases))


def _turns_away(plain: str, phrases: list[_Phrase]) -> bool:
    """An "ok" that only leads into something else: 好的，辛苦跟进, "fine, the order"."""
    assents = [phrase for phrase in phrases if phrase.kind == "assent"]
    after = phrases[phrases.index(assents[-1]) :]
    if any(phrase.kind == "topic" and plain[last.end : phrase.start].strip() for last, phrase in pairwise(after)):
        return True
    only_heard = all(_HEARD.match(plain, phrase.start) for phrase in assents)
    return only_heard and any(phrase.kind == "aside" for phrase in after)


def _states_a_rule(plain: str, grounds: _Phrase, yes: _Phrase) -> bool:
    """With no pause, 七天内可以退 says when a refund is allowed, and not that this one is."""
    return grounds.kind in ("grounds", "aside") and grounds.end == yes.start and plain[yes.start] in "可能请准"


def _refusal(plain: str, phrases: list[_Phrase]) -> _Phrase | None:
    """The phrase that refuses, unless something around it casts doubt."""
    refusals = [phrase for phrase in phrases if phrase.kind in ("no", "dissent")]
    if not refusals:
        return None
    no = next((phrase for phrase in refusals if phrase.kind == "no"), refusals[0])
    at = phrases.index(no)
    before, after = phrases[:at], phrases[at + 1 :]
    if _DOUBLE_NEGATION.search(plain) or any(_contradicts(plain, phrase, no) for phrase in phrases):
        return None
    unknown_before = " ".join(plain[phrase.start : phrase.end] for phrase in before if phrase.kind == "other")
    unknown_after = " ".join(plain[phrase.start : phrase.end] for phrase in after if phrase.kind == "other")
    if unknown_before and (no.kind == "dissent" or no.start < 4 or _REPORTING.search(unknown_before)):
        return None
    unknown = f"{unknown_before} {unknown_after}"
    if _RETRACTING.search(unknown) or plain.endswith(("..", "。。")):
        return None
    if _REDIRECTING.search(unknown) and not _FIRM.search(plain, no.start, no.end):
        return None
    clause = [no, *takewhile(lambda phrase: phrase.kind == "topic", after)]
    runs_on = bool(unknown_after) and not any(_PAUSE.match(plain, phrase.end) for phrase in clause)
    if runs_on and not plain.endswith(("rejected", "denied"), 0, no.end):  # 不退货, "reject button is broken"
        return None
    return None if (runs_on or no.kind == "dissent") and _DEFERRING.search(unknown_after) else no


def _contradicts(plain: str, phrase: _Phrase, no: _Phrase) -> bool:
    """好的，驳回 is a no. "No, it's fine" and "yes no" are not."""
    if phrase.kind == "assent" and phrase.start < no.start:
        return no.kind == "dissent" or phrase.end == no.start
    return phrase.kind == "yes" or (phrase.kind == "assent" and bool(_PAUSE.match(plain, phrase.end)))


def _reason(typed: str, phrases: list[_Phrase], no: _Phrase) -> str:
    """Each side of the no that says more than courtesies."""
    telling = [phrase for phrase in phrases if phrase.kind in ("other", "grounds", "aside")]
    before = typed[: no.start] if telling and telling[0].start < no.start else ""
    after = typed[no.end :] if telling and telling[-1].start > no.start else ""
    return "; ".join(filter(None, (before.strip(_PUNCTUATION), after.strip(_PUNCTUATION))))


def _is_hedged(plain: str, phrases: list[_Phrase]) -> bool:
    first = next((phrase for phrase in phrases if phrase.kind in _ANSWERING or phrase.kind == "other"), None)
    if first and first.kind != "other" and len(plain) <= 120:
        # One character may only be the start of a word: 行李, 好像.
        return first.end - first.start > 1 or not plain[first.end : first.end + 1].isalpha()
    return len(plain) <= 30 and bool(_STALLING.match(plain))
