"""What the outside world saw. Times are of one monotonic clock."""

import re
from dataclasses import dataclass, field

#: Each customer's message holds one mark: a question's number or an order's.
MARK = re.compile(r"\bq\d+x\d+\b|\bE\d{9}\b")
APPROVERS = {"refund": ("li", "zhao"), "credit": ("chen", "sun")}
STAFF = "wang"


@dataclass
class Asked:
    user: str
    #: Its place among that customer's messages.
    number: int
    tool: str = ""
    amount: int = 0
    acknowledged: bool = False


@dataclass
class Sent:
    at: float
    user: str
    text: str
    #: The gateway asked WeCom to show it even if it has shown these words before.
    said_again: bool = False
    #: The platform took it, and the gateway never learned so.
    unconfirmed: bool = False

    @property
    def is_answer(self):
        """The model wrote it, and never writes the same twice."""
        return self.text.startswith("Answer ")

    @property
    def settles(self):
        """The marks that it answers, gives the outcome of, or puts before staff."""
        if self.is_answer:  # below the first line, the gateway may recall what is still open
            return MARK.findall(self.text.partition("\n")[0])
        is_rejection = self.text.startswith("Sorry") and "was not approved" in self.text
        return MARK.findall(self.text) if is_rejection or self.user == STAFF else []


@dataclass
class Write:
    at: float
    tool: str
    order: str
    amount: float
    customer: str


@dataclass
class Fault:
    kind: str
    began: float
    ended: float = float("inf")
    #: Seconds until a turn that the node had in hand was answered.
    takeover: float | None = None


@dataclass
class Seen:
    asked: dict[str, Asked] = field(default_factory=dict)
    sent: list[Sent] = field(default_factory=list)
    #: When an approver first said yes, by (tool, order, amount) as they were shown.
    yeses: dict[tuple[str, str, float], float] = field(default_factory=dict)
    writes: list[Write] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
