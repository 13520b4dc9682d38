"""Which workflow a message asks for, if it plainly asks for one."""

import re
import unicodedata
from collections.abc import Iterator

from agents.workflows.definition import Workflow

#: How many characters on each side of a phrase are searched for a negation or a doubt.
NEARBY = 60
_CLAUSE = re.compile(r"[^,.;!?。、\n]+[?]?")
_NEGATION = re.compile(
    r"不(?:想|要|用|需|必|是|再|打算|准备|準備|申请|申請|考虑|考慮|\s*$)"
    r"|(?<![特识識])[别別]|无需|無需|没(?:说|想|要)|沒(?:說|想|要)|取消|撤销|撤銷|撤回"
    r"|\b(?:no|not|never|without|don'?t|doesn'?t|didn'?t|won'?t|cancel|withdraw|instead of)\b"
)
_TAKEN_BACK = re.compile(r"\s*(?:就|先)?(?:不用|不要|不必|算了|免了|取消)|\s*(?:is )?not (?:needed|necessary)")
_DOUBT = re.compile(
    r"[?吗嗎呢]|怎么|怎麼|如何|能不能|可不可以|能否|是否|要不要|多久|什么|什麼|政策|规则|規則|条件|條件|流程|进度|進度|如果|假如|要是|万一|萬一"
    r"|\b(?:how|what|when|where|why|whether|if|policy|status|maybe)\b"
)
_GENERAL = re.compile(
    r"一般|通常|哪家|哪种|哪種|[谁誰]|为什么|為什麼|你们.{0,6}[吗?]|\b(?:who|why|usually|normally|do you)\b"
)
_CANCEL = re.compile(
    r"\W*(?:(?:算了|不用了|不要了|不退了|不办了|不辦了|取消|cancel|never ?mind|forget it|stop|no thanks)[吧啦]?\W*)+"
    r"(?:谢谢|謝謝|thanks)?\W*"
)
_JOINER = re.compile(
    r"另外|顺便|順便|还有|還有|还想|還想|还要|還要|并且|並且|同时|同時|然后|然後|以及|再(?=帮|幫|查|改|问|問)"
    r"|\b(?:and|also|then|plus|as well as)\b"
)
_REQUEST = re.compile(
    r"[?吗嗎]|帮我|幫我|请问|請問|查|改|换|換|取消|发票|發票|推荐|推薦|告诉我|告訴我|到哪"
    r"|\b(?:check|change|update|cancel|track|send|tell me|exchange|recommend|where is|(?:can|could) you)\b"
)


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'").casefold()


def cancels(text: str) -> bool:
    return len(text) < 40 and bool(_CANCEL.fullmatch(fold(text)))


class Triggers:
    def __init__(self, workflows: dict[str, Workflow], writing: set[str], *, has_model: bool = False) -> None:
        """`writing` names the workflows that can write, which a mere question does not start."""
        phrases = [(fold(phrase), name) for name, workflow in workflows.items() for phrase in workflow.triggers]
        # The most specific phrase wins: 退款进度 before 退款.
        phrases.sort(key=lambda pair: -len(pair[0]))
        self._patterns = [(re.compile(_whole_words(phrase)), name) for phrase, name in phrases]
        self._writing = writing
        self._has_model = has_model

    def match(self, text: str) -> str | None:
        if not self._patterns:
            return None
        text = fold(text)
        wanted = list(self._wanted(text))
        if self._has_model and any(name in self._writing and self._asks_for_more(text, name) for name in wanted):
            return None  # a workflow would deal with one part and lose the rest
        if self._has_model and _GENERAL.search(text) and not any(map(str.isdigit, text)):
            return None  # a workflow would ask for an id that this question does not need
        return wanted[0] if wanted else None

    def _asks_for_more(self, text: str, name: str) -> bool:
        """Whether another clause is a request of its own. A reason, such as 快递摔坏了, is not."""
        joined = _JOINER.search(text)
        is_named = is_more = False
        for clause in _CLAUSE.findall(_JOINER.sub(",", text)):
            workflow = next((each for pattern, each in self._patterns if pattern.search(clause)), None)
            if workflow == name:
                is_named = True
            elif workflow in self._writing or (_REQUEST.search(clause) and (joined or workflow)):
                is_more = True
        return is_named and is_more

    def _wanted(self, text: str) -> Iterator[str]:
        for pattern, name in self._patterns:
            # The last mention is the one that stands.
            for before, after in list(_mentions(pattern, text))[-1:]:
                refused = _NEGATION.search(before) or _TAKEN_BACK.match(after)
                doubted = name in self._writing and (_DOUBT.search(before + after) or cancels(text.split("\n")[-1]))
                if not refused and not doubted:
                    yield name


def _whole_words(phrase: str) -> str:
    start = r"(?<![a-z])" if phrase[0].isascii() else ""
    end = r"(?![a-z])" if phrase[-1].isascii() else ""
    return start + re.escape(phrase) + end


def _mentions(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    """What stands before and after each mention, within its clause."""
    for found in pattern.finditer(text):
        before = re.split(r"[,.;!?。、\n]", text[max(0, found.start() - NEARBY) : found.start()])[-1]
        after = _CLAUSE.match(text, found.end(), found.end() + NEARBY)
        yield before, after[0] if after else text[found.end() : found.end() + 1]
