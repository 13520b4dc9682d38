"""The requester takes a request back, with no model."""

import re

from agents.events import Problem
from agents.tools.shapes import is_id
from agents.work import Call, Said
from agents.workflows.triggers import cancels, fold
from gateway.approvals import flow
from gateway.approvals.rendering import summary
from gateway.approvals.state import Approval
from gateway.conversation.log import Conversation
from gateway.replies.state import ASKS

_WITHDRAWS = re.compile(
    r"(?:撤回|撤销|撤銷|取消).{0,16}?(?:申请|申請|退款|请求|請求|审批|審批)|(?:申请|申請|退款).{0,4}(?:撤回|撤销|撤銷|取消)"
    r"|不(?:想|用|要|需要)?退(?:款|钱|錢)?了|^\W*(?:撤回|撤销|撤銷|withdraw)\b"
    r"|\b(?:withdraw|cancel|take back)\b[\w ]{0,24}\b(?:request|refund)\b"
    r"|\b(?:no longer|don't) (?:want|need) (?:the|a|my) refund"
)
_NOT_MEANT = re.compile(
    r"[?吗嗎]|(?:不要|不用|别|別|不想|不是|没有?|沒有?|怎么|怎麼|如何|为什么|為什麼|被|如果).{0,3}(?:撤|取消)|(?:取消|撤销).{0,12}(?:订单|訂單).*退款"
    r"|\b(?:not|don't|never|how|why|if)\b[\w ]{0,12}\b(?:withdraw|cancel)|cancel[\w ]*\border\b"
)
_CORRECTS = re.compile(r"改|换成|換成|错了|錯了|\b(?:instead|change|actually|make it|meant)\b")
_WORD = re.compile(r"[a-z0-9]+(?:[-_./][a-z0-9]+)*")
_DECIMAL = re.compile(r"[0-9]+\.[0-9]+")


def is_asked(conversation: Conversation, text: str) -> bool:
    state = conversation.state
    if not state.approvals or state.silenced or len(text) > 100 or not _open(conversation):
        return False
    if state.agent.awaits_answer:
        return False  # it may be the answer to that task's question
    if _WITHDRAWS.search(fold(text)) and not _NOT_MEANT.search(fold(text)):
        return True
    # 不用了 after "anything else?" is no withdrawal.
    ours = [entry.text for entry in state.agent.transcript if isinstance(entry, Said) and entry.speaker != "user"]
    return cancels(text) and not (ours and ASKS.search(ours[-1]))


def withdraw_named(conversation: Conversation, text: str) -> None:
    """If it is not plain which one is meant, they are asked."""
    typed = _numbers_in(text)
    named = [approval for approval, call in _open(conversation) if typed <= _numbers_of(call)]
    if len(named) == 1:
        _withdraw(conversation, named[0])
    else:
        listed = "\n".join(f"· {summary(conversation, call)}" for _, call in _open(conversation))
        conversation.tell("withdraw_which", listed=listed)


def supersede(conversation: Conversation, call: Call) -> None:
    """A correction to 200 must not leave the request for 300 waiting too."""
    if _CORRECTS.search(fold(" ".join(conversation.state.agent.tasks[call.task].heard))):
        ids = [name for name in call.arguments if is_id(name)]
        for approval, earlier in _open(conversation):
            same_thing = all(call.arguments[name] == earlier.arguments.get(name) for name in ids)
            if earlier.tool == call.tool and earlier.task != call.task and same_thing:
                _withdraw(conversation, approval)


def _numbers_in(text: str) -> set[str]:
    """Order numbers and amounts, with 99.50 as 99.5 and 300.0 as 300."""
    words = [word for word in _WORD.findall(fold(text)) if any(map(str.isdigit, word))]
    return {word.rstrip("0").rstrip(".") if _DECIMAL.fullmatch(word) else word for word in words}


def _numbers_of(call: Call) -> set[str]:
    return _numbers_in(" ".join(map(str, call.arguments.values())))


def _open(conversation: Conversation) -> list[tuple[Approval, Call]]:
    state = conversation.state
    pairs = [(approval, state.agent.call(approval.call)) for approval in state.approvals.values()]
    return [(approval, call) for approval, call in pairs if call.writes and call.status in ("held", "ready")]


def _withdraw(conversation: Conversation, approval: Approval) -> None:
    flow.recall(conversation, approval, "approval_withdrawn")
    flow.decline(conversation, approval, Problem("withdrawn"))
