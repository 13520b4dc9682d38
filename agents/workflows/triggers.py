"""Which workflow a message asks for, if it plainly asks for one."""

import re
import unicodedata
from collections.abc import Iterator

from agents.workflows.definition import Workflow

_CLAUSE = re.compile(r"[^,.;!?。、\n]+[?]?")
_NEGATION = re.compile(
    r"不(?:想|要|用|需|必|是|再|打算|准备|準備|申请|申請|考虑|考慮|\s*$)|别|別|无需|無需|没(?:说|想|要)|沒(?:說|想|要)|取消|撤销|撤銷|撤回"
    r"|\b(?:no|not|never|without|don'?t|doesn'?t|didn'?t|won'?t|cancel|withdraw|instead of)\b"
)
_TAKEN_BACK = re.compile(r"\s*(?:就|先)?(?:不用|不要|不必|算了|免了|取消)|\s*(?:is )?not (?:needed|necessary)")
_DOUBT = re.compile(
    r"[?吗嗎呢]|怎么|怎麼|如何|能不能|可不可以|能否|是否|要不要|多久|什么|什麼|政策|规则|規則|条件|條件|流程|进度|進度|如果|假如|要是|万一|萬一"
    r"|\b(?:how|what|when|where|why|whether|if|policy|status|maybe)\b"
)
_CANCEL = re.compile(
    r"\W*(?:(?:算了|不用了|不要了|不退了|不办了|不辦了|取消|cancel|never ?mind|forget it|stop|no thanks)[吧啦]?\W*)+"
    r"(?:谢谢|謝謝|thanks)?\W*"
)


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'").casefold()


def cancels(text: str) -> bool:
    return len(text) < 40 and bool(_CANCEL.fullmatch(fold(text)))


class Triggers:
    def __init__(self, workflows: dict[str, Workflow], writing: set[str]) -> None:
        """`writing` names the workflows that can write, which a mere question does not start."""
        phrases = [(fold(phrase), name) for name, workflow in workflows.items() for phrase in workflow.triggers]
        # The most specific phrase wins: 退款进度 before 退款.
        phrases.sort(key=lambda pair: -len(pair[0]))
        self._patterns = [(re.compile(_whole_words(phrase)), name) for phrase, name in phrases]
        self._writing = writing

    def match(self, text: str) -> str | None:
        if not self._patterns:
            return None
        text = fold(text)
        for pattern, name in self._patterns:
            # The last mention is the one that stands.
            for before, after in list(_mentions(pattern, text))[-1:]:
                refused = _NEGATION.search(before) or _TAKEN_BACK.match(after)
                doubted = name in self._writing and (_DOUBT.search(before + after) or cancels(text.split("\n")[-1]))
                if not refused and not doubted:
                    return name
        return None


def _whole_words(phrase: str) -> str:
    start = r"(?<![a-z])" if phrase[0].isascii() else ""
    end = r"(?![a-z])" if phrase[-1].isascii() else ""
    return start + re.escape(phrase) + end


def _mentions(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    """What stands before and after each mention, within its clause."""
    for found in pattern.finditer(text):
        before = re.split(r"[,.;!?。、\n]", text[max(0, found.start() - 60) : found.start()])[-1]
        after = _CLAUSE.match(text, found.end(), found.end() + 60)
        yield before, after[0] if after else text[found.end() : found.end() + 1]
