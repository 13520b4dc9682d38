"""The user is never told that a write happened unless it did."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agents.builtins import TO_COLLEAGUES
from agents.journal import Journal, Notice
from agents.state import AgentState
from agents.tools.tool import Tool
from agents.work import Call, Said, Task, root_of

_DONE_ZH = (
    r"退|办|辦|处理|處理|完成|执行|執行|取消|修改|更改|下单|下單|补货|補貨|发送|發送|支付|打款|到账|到帳|通过|通過|批准"
)
_DONE_EN = r"refunded|processed|completed|cancell?ed|approved|issued|placed|updated|changed|sent|paid|done"
#: "We have done it", which no result of a read can back up.
_OWN_DEED = re.compile(
    rf"(?:已[经經]?(?:成功)?[为為帮幫给給替][您你](?:成功|原路|全额|全額)?|我[们們]?已[经經]?)(?:{_DONE_ZH})"
    rf"|[帮幫给給替][您你](?:{_DONE_ZH}).?了"
    rf"|\b(?:I|we)(?: have|'ve|’ve)? (?:(?:just|now|also|already|\w+ly|(?:gone|went) ahead and) )?(?:{_DONE_EN})\b",
    re.IGNORECASE,
)
_DEED = re.compile(
    rf"已[经經]?(?:成功|原路|全额|全額)?(?:{_DONE_ZH})(?!.?的)|(?:{_DONE_ZH}).?(?:成功|好了|完毕)(?!的)"
    rf"|\b(?:(?:has|have) been|was|were|is now|is(?= done| completed))(?: successfully| already)? (?:{_DONE_EN})\b"
    r"|\bsuccessful(?:ly)?\b|\bon its way\b|\b(?:went|has gone) through\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(?:[^,.;!?，。；！？\n]|[.,](?=\d))+[?？]?")
#: Before a deed and after it: what makes it a denial, a condition or a question.
_DOUBT_BEFORE = re.compile(
    r"\b(?:if|once|when|whether|until|unless|nothing|not|never|no(?! problem| worries))\b|n['’]t\b"
    r"|如果|一旦|是否|若|未|[没沒](?!问题|問題)|不$|无法|無法",
    re.IGNORECASE,
)
_DOUBT_AFTER = re.compile(r"^.{0,2}[后後]|[吗嗎]|[?？]$")
#: What a sentence, a tool or a result is about. A claim about none of these may be about any write.
_TOPICS = {
    "refund": re.compile(r"refund|reimburs|money|退|打款|到[账帳]|款项", re.IGNORECASE),
    "cancel": re.compile(r"cancel|取消|撤[销銷]", re.IGNORECASE),
    "change": re.compile(r"change|update|modif|修改|更改|更新", re.IGNORECASE),
    "order": re.compile(r"place|restock|purchase|create|下[单單]|[补補][货貨]|采购", re.IGNORECASE),
    "pay": re.compile(r"pay|paid|支付|付款", re.IGNORECASE),
    "send": re.compile(r"sen[dt]|ship|parcel|package|[发發][送货貨]|包裹", re.IGNORECASE),
}
_NOTICES: dict[str, Notice] = {"held": "still_pending", "ready": "still_pending", "unknown": "still_unknown"}


class _Claim(NamedTuple):
    is_own: bool
    topics: set[str]

    def may_be_about(self, topics: set[str]) -> bool:
        return not self.topics or not topics or bool(self.topics & topics)


def unfinished(state: AgentState, task: Task) -> list[Call]:
    """The writes that are pending or unknown, and the latest of each tool if it did not run."""
    writes = [call for call in state.calls() if call.writes and not call.undoes]
    latest = {call.tool: call for call in reversed(writes)}
    open_ones = [call for call in writes if call.status in ("held", "ready") or call.unsettled]
    stopped = [call for call in latest.values() if call.status in ("declined", "failed")]
    # Once this task has made a write, that is what its answer is about, and not what an earlier task could not do.
    if any(call.status == "done" and root_of(call.task) == task.id for call in writes):
        stopped = [call for call in stopped if root_of(call.task) == task.id]
    return open_ones + stopped


def sounds_done(text: str) -> bool:
    return bool(_DEED.search(text) or _OWN_DEED.search(text))


class Claims:
    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._topics = {
            name: _topics(f"{name} {tool.contract.title} {tool.contract.description}")
            for name, tool in tools.items()
            if tool.writes
        }
        self._writable = set[str]().union(*self._topics.values())

    def truthful(self, journal: Journal, task: Task, text: str, memories: list[str]) -> str:
        """The model's answer, with the gateway's own sentence beside it or in its place."""
        state, claims = journal.state, list(_claims_in(text))
        calls = unfinished(state, task)
        if any(claim.may_be_about(self._topics_of(call)) for claim in claims for call in calls):
            return "\n".join([*_told(journal, _standing(state.calls_of(task))), *_told(journal, calls)])
        if not all(self._is_backed(claim, state, memories) for claim in claims):
            done = _told(journal, _standing(list(state.calls())))
            ending = journal.sentence("nothing_else_done" if done or calls else "nothing_done")
            return "\n".join([*done, *_told(journal, calls), ending])
        # What was declined has been said already.
        untold = [c for c in calls if c.status in _NOTICES or (c.status == "failed" and c in state.calls_of(task))]
        return "\n".join([text, *_told(journal, untold)])

    def _topics_of(self, call: Call) -> set[str]:
        return self._topics.get(call.tool, set())

    def _is_backed(self, claim: _Claim, state: AgentState, memories: list[str]) -> bool:
        calls = list(state.calls())
        if any(claim.may_be_about(self._topics_of(call)) for call in _standing(calls)):
            return True
        if claim.topics <= {"send"} and any(call.tool in TO_COLLEAGUES for call in calls):
            return True
        reports = [*memories, *(e.text for e in state.transcript if isinstance(e, Said) and e.speaker == "staff")]
        if claim.is_own:
            return bool(claim.topics & _topics(" ".join(reports)))
        # "It has been refunded" can also be a result that was read. "It has been shipped" is no claim of a write.
        reports += [str(call.result) for call in calls if not call.writes and not call.delegates]
        return claim.topics & self._writable <= _topics(" ".join(reports))


def _standing(calls: list[Call]) -> list[Call]:
    """The writes that are done, and not undone."""
    done = [call for call in calls if call.writes and call.status == "done"]
    undone = {call.undoes for call in done}
    return [call for call in done if call.id not in undone]


def _told(journal: Journal, calls: list[Call]) -> list[str]:
    return [
        journal.sentence("write_done" if call.status == "done" else _NOTICES.get(call.status, "not_done"), call)
        for call in calls
    ]


def _claims_in(text: str) -> Iterator[_Claim]:
    for clause in _CLAUSE.findall(text) if sounds_done(text) else ():
        own = _OWN_DEED.search(clause)
        deed = own or _DEED.search(clause)
        if deed and not (_DOUBT_BEFORE.search(clause[: deed.start()]) or _DOUBT_AFTER.search(clause[deed.end() :])):
            yield _Claim(bool(own), _topics(clause))


def _topics(text: str) -> set[str]:
    return {topic for topic, pattern in _TOPICS.items() if pattern.search(text)}
