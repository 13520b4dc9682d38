"""What an agent's state is made of: tasks, their calls, and what was said."""

from typing import Any, Literal

from msgspec import Struct

from agents import events
from agents.events import Basis, Gate, Outcome, Problem

Speaker = Literal["user", "agent", "staff"]
#: A call to a tool whose name starts with this gives work to another agent.
DELEGATE_TO = "delegate_to_"
#: The result of such a call, if the delegate has spoken to the user itself.
USER_WAS_TOLD = {"answer": "the user was told"}


def root_of(task: str) -> str:
    """A delegate's task id is its caller's, a dot and a suffix. The root is the task that the user started."""
    return task.partition(".")[0]


def parent_of(task: str) -> str:
    """Empty for a root."""
    return task.rpartition(".")[0]


def depth_of(task: str) -> int:
    """0 for a root."""
    return task.count(".")


def is_within(task: str, other: str) -> bool:
    """Whether it is the other, or was delegated from it at any depth."""
    return f"{task}.".startswith(f"{other}.")


class Call(Struct, omit_defaults=True):
    id: str
    task: str
    tool: str
    arguments: dict[str, Any]
    writes: bool
    status: Literal["ready", "held", "started"] | Outcome
    at: float
    cleared: tuple[Gate, ...] = ()
    basis: list[Basis] = []
    result: Any = None
    problem: Problem | None = None
    #: It has waited for someone's yes, so the user expects to hear how it ended.
    was_held: bool = False
    settled: bool = False
    as_of: float = 0.0
    holds: float = 0.0
    confidence: float = 1.0
    stale: bool = False
    undo: tuple[str, dict[str, Any]] | None = None
    undoes: str = ""
    #: The levels of recovery that it has been through.
    recoveries: tuple[int, ...] = ()

    @property
    def delegates(self) -> bool:
        """Its result is another model's word, which proves nothing."""
        return self.tool.startswith(DELEGATE_TO)

    @property
    def delegate_task(self) -> str:
        """The id of the task that does the work, if it delegates."""
        return f"{self.task}.{self.id[:4]}"

    @property
    def unsettled(self) -> bool:
        return self.status == "unknown" and not self.settled


class Said(Struct, tag=True):
    speaker: Speaker
    text: str
    task: str = ""


class Round(Struct, tag=True):
    """The calls of one model answer, or the one call of a workflow step."""

    task: str
    calls: list[Call]
    message: dict[str, Any] | None = None


class Task(Struct, omit_defaults=True):
    id: str
    #: The number of its latest event, which causes its next one.
    seq: int
    #: The user's messages, oldest first.
    heard: list[str] = []
    #: The calls of the current round or step.
    current: list[str] = []
    #: Rounds of the model's calls in this turn. It starts again from 0 after each wait.
    rounds: int = 0
    restarts: int = 0
    #: Something was sent or written, so newer messages no longer start it over.
    acted: bool = False
    asked_at: float | None = None
    #: How many of `heard` came before its latest question.
    heard_before_asking: int = 0
    #: How often the current step has asked.
    asks: int = 0
    workflow: str = ""
    version: str = ""
    step: str | None = None
    steps: dict[str, events.StepResult] = {}
    steps_taken: int = 0
    wake_at: float | None = None
    time_is_up: bool = False
    #: A workflow's write that is done, and that the user has yet to hear of.
    untold: str = ""
    question: events.TaskAsked | None = None
    unwinding: events.Unwinding | None = None
    #: It has used stale data, so what it says from here on carries a warning.
    used_stale: bool = False
    direct: bool = False
    agent: str = ""
    for_call: str = ""
    brief: str = ""
    tokens: int = 0
    cost: float = 0.0
    paragraphs: list[str] | None = None
    #: It has had its one chance to make a plan.
    planned: bool = False
    #: The steps still to take, and the call of each that was taken.
    plan: list[events.PlanStep] = []
    plan_calls: dict[str, str] = {}

    @property
    def text(self) -> str:
        return "\n".join(self.heard)

    @property
    def answer(self) -> list[str]:
        """What the user has written since its latest question. A burst makes it several messages."""
        return self.heard[self.heard_before_asking :]
