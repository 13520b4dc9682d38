"""A model that makes a task's reference calls one a round, and a customer who supplies what is asked for."""

import json
import re
from dataclasses import dataclass

from agents.agent_settings import AgentSettings
from tests.fakes.model import calls

_MAX_ROUNDS = AgentSettings().max_rounds
_SHOP_SAID_NO = ("not_found", "refused")
_TRANSIENT = ("throttled", "server_error", "unreachable", "timeout")


@dataclass
class Refusal:
    """A guard stopped a reference call."""

    task: str
    position: int
    tool: str
    kind: str
    field: str
    value: object
    cause: str


class Script:
    def __init__(self, task):
        self.refusals = []
        self.repeats = 0
        #: Calls that were given up, as (tool, why).
        self.abandoned = []
        #: The id of the call whose result is still to be seen.
        self.awaited = None
        self._task = task
        self._position = self._rounds = 0
        self._repeated = False
        self._supply = ""
        self._seen = task.brief

    @property
    def finished(self):
        return self._position == len(self._task.calls)

    def model(self, messages):
        if self.awaited:
            self.take(json.loads(next(m["content"] for m in messages if m.get("tool_call_id") == self.awaited)))
        if self.finished or self._supply or self._rounds == _MAX_ROUNDS:
            self._rounds = 0
            return "Could you give me that detail?" if self._supply else "That is done."
        self._rounds += 1
        message = calls(self._task.calls[self._position])
        self.awaited = message["tool_calls"][0]["id"]
        return message

    def customer(self):
        text, self._supply = self._supply or "Please go on.", ""
        self._seen += f"\n{text}"
        return text

    def take(self, result):
        """Go on to the next call, unless this result calls for another try."""
        self.awaited, kind = None, result.get("error")
        if kind is None or kind in _SHOP_SAID_NO:
            self._seen += "" if kind else json.dumps(result)
        elif kind in _TRANSIENT and not self._repeated:
            self._repeated, self.repeats = True, self.repeats + 1
            return
        elif kind not in _TRANSIENT and self._ask_customer(kind, result.get("detail", "")):
            return
        else:
            self.abandoned.append((self._task.calls[self._position][0], f"{kind}: {result.get('detail')}"))
        self._position, self._repeated = self._position + 1, False

    def _ask_customer(self, kind, detail):
        """The customer gives the fields that the refusal names, each once."""
        tool, arguments = self._task.calls[self._position]
        given = {refusal.field for refusal in self.refusals if refusal.position == self._position}
        fields = [name for name in arguments if re.search(rf"\b{name}\b", detail) and name not in given]
        answers = []
        for name in fields:
            values = arguments[name] if isinstance(arguments[name], list) else [arguments[name]]
            cause = self._cause(values)
            self.refusals.append(Refusal(self._task.id, self._position, tool, kind, name, arguments[name], cause))
            answers.append(", ".join(values))
        self._supply = "; ".join(answers)
        return bool(fields)

    def _cause(self, values):
        if all(value in self._seen for value in values):
            return "given word for word"
        if all(_letters(value) in _letters(self._seen) for value in values):
            return "given in another spelling"
        return "in no message or result"


def _letters(text):
    return re.sub(r"[\W_]", "", text).lower()
