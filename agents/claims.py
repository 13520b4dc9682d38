"""The user is never told that a write happened unless it did."""

import re

from agents.builtins import TO_COLLEAGUES
from agents.journal import Journal, Notice
from agents.state import AgentState, Call, Task

_DONE_ZH = (
    r"退|办|辦|处理|處理|完成|执行|執行|取消|修改|更改|下单|下單|补货|補貨|发送|發送|支付|打款|到账|到帳|通过|通過|批准"
)
_DONE_EN = r"refunded|processed|completed|cancell?ed|approved|issued|placed|updated|changed|sent|paid|done"
#: "We have done it", which no result of a read can back up.
_OWN_DEED = re.compile(
    rf"已经?(?:成功)?[为為帮幫给給替][您你](?:成功)?(?:{_DONE_ZH})"
    rf"|\b(?:I|we)(?: have|'ve|’ve)? (?:\w+ )?(?<!not )(?<!never )(?:{_DONE_EN})\b",
    re.IGNORECASE,
)
_DEED = re.compile(
    rf"已[经經]?(?:成功|原路|全额|全額)?(?:{_DONE_ZH})(?!.?的)|(?<![未没不])(?:{_DONE_ZH}).?(?:成功|好了|完毕)(?![后後的])"
    rf"|\b(?:(?:has|have) been|was|were|is now|is)(?: successfully| already)? (?:{_DONE_EN})\b"
    r"|\bsuccessfully\b|\bon its way\b",
    re.IGNORECASE,
)
_NOTICES: dict[str, Notice] = {"held": "still_pending", "ready": "still_pending", "unknown": "still_unknown"}


def unfinished(state: AgentState, task: Task) -> list[Call]:
    """The writes that are pending or unknown, and the latest of each tool if it did not run."""
    writes = [call for call in state.calls() if call.writes and not call.undoes]
    latest = {call.tool: call for call in reversed(writes)}
    open_ones = [call for call in writes if call.status in ("held", "ready") or call.unsettled]
    did_something = any(call.status == "done" and call.task == task.id for call in writes)
    return open_ones + [
        call
        for call in latest.values()
        if call.status in ("declined", "failed") and (call.task == task.id or not did_something)
    ]


def sounds_done(text: str) -> bool:
    return bool(_DEED.search(text) or _OWN_DEED.search(text))


def truthful(journal: Journal, task: Task, text: str) -> str:
    """The model's answer, with the gateway's own sentence beside it or in its place."""
    calls = unfinished(journal.state, task)
    own = journal.state.calls_of(task)
    if calls and sounds_done(text):
        done = [journal.sentence("write_done", call) for call in own if call.writes and call.status == "done"]
        return "\n".join([*done, *(journal.sentence(_NOTICES.get(call.status, "not_done"), call) for call in calls)])
    if _OWN_DEED.search(text) and not any(call.writes or call.tool in TO_COLLEAGUES for call in journal.state.calls()):
        return journal.sentence("nothing_done")
    # What was declined has been said already.
    untold = [call for call in calls if call.status in _NOTICES or (call.status == "failed" and call.task == task.id)]
    return "\n".join([text, *(journal.sentence(_NOTICES.get(call.status, "not_done"), call) for call in untold)])
