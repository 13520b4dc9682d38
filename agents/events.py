"""What an agent writes to a conversation's log. Events are stored: a tag or a field is never renamed or reused."""

from typing import Any, Literal

from msgspec import Struct

#: What a call can wait for: the requester's "are you sure?", an approver's yes, or a colleague's answer.
Gate = Literal["confirm", "approval", "answer"]
#: "declined" calls never ran: they were rejected, expired, or stopped because a fact had changed.
Outcome = Literal["done", "failed", "unknown", "declined"]


class AgentEvent(Struct, tag=True, tag_field="t", omit_defaults=True):
    pass


class File(Struct, frozen=True, omit_defaults=True):
    """A file in the store."""

    id: str
    name: str
    type: str
    size: int


class Heard(AgentEvent):
    """The user said something. It waits, unread, until a task takes it."""

    text: str
    #: The platform's id of the message.
    key: str = ""
    #: Staff are dealing with it, so it is only context for the agent.
    for_staff: bool = False
    files: tuple[File, ...] = ()
    frustration: float = 0.0
    reasons: tuple[str, ...] = ()


class TaskEvent(AgentEvent):
    task: str


class TaskStarted(TaskEvent):
    """A new task takes everything unread."""

    #: It is one call that was asked for from outside, and ends with it.
    direct: bool = False
    #: For delegated work: the agent that does it, the call that waits for it, and the message that it was given.
    agent: str = ""
    for_call: str = ""
    brief: str = ""


class TaskJoined(TaskEvent):
    """A task takes everything unread: the answer to its question, or the rest of a burst."""


class TaskAsked(TaskEvent):
    """The task has asked the user something, and waits."""

    #: Set when it asks for one parameter of a call that failed.
    call: str = ""
    field: str = ""
    suggestions: tuple[Any, ...] = ()


class Unwinding(TaskEvent):
    """Its writes are undone, the latest first. Then it goes to a person, if there is a reason."""

    reason: str = ""
    detail: str = ""


class TaskEnded(TaskEvent):
    how: Literal["answered", "handed_over", "cancelled", "dropped"]
    #: What a delegate answers.
    answer: str = ""


class Fact(Struct, frozen=True, array_like=True):
    tag: str
    value: str
    #: "user", or a tool.
    source: str
    confidence: float = 1.0


class Noted(TaskEvent):
    """Values that are kept after the turns that held them have been summed up."""

    facts: list[Fact]


class Consulted(TaskEvent):
    """The knowledge base was searched. Only the ids of the paragraphs are kept."""

    paragraphs: list[str]


class DomainLoaded(TaskEvent):
    domain: str


class PlanStep(Struct, frozen=True, omit_defaults=True):
    id: str
    tool: str
    arguments: dict[str, Any] = {}
    after: list[str] = []


class Planned(TaskEvent):
    steps: list[PlanStep]


class PlanAdvanced(TaskEvent):
    """The calls just proposed are these steps."""

    steps: list[str]


class PlanDropped(TaskEvent):
    why: Literal["timeout", "invalid", "failed", "interrupted"]


class WorkflowStarted(TaskEvent):
    workflow: str
    #: A digest of the definition, so that a waiting task notices when it has changed.
    version: str
    step: str


class WorkflowRevised(TaskEvent):
    """The workflow has changed, but not in the steps that this task has reached."""

    version: str


class TimerSet(TaskEvent):
    """The task waits this long, or until its question is answered."""

    seconds: float


class TimerFired(TaskEvent):
    pass


class StepResult(Struct, omit_defaults=True):
    output: Any = None
    error: str = ""
    #: Of a call that failed: its id, values that might be meant, and the last result that was cached for it.
    call: str = ""
    suggestions: tuple[Any, ...] = ()
    cache: Any = None


class StepFinished(TaskEvent):
    #: None ends the workflow.
    next: str | None
    output: Any = None
    error: str = ""
    #: Of its calls, by the id of the step or of its branch.
    results: dict[str, StepResult] = {}
    #: A write that is done, and that the user has yet to hear of.
    untold: str = ""


class Problem(Struct, frozen=True, omit_defaults=True):
    """Why a call did not succeed. `kind` is for code; `detail` is for the model and staff, never for the user."""

    kind: str
    detail: str = ""
    #: The source's own name for it, such as 404.
    status: str = ""
    #: The parameter at fault, and values that might be meant.
    field: str = ""
    suggestions: tuple[Any, ...] = ()


class Proposal(Struct, frozen=True, omit_defaults=True):
    #: Also the idempotency key of a write.
    id: str
    tool: str
    #: Checked, with bound parameters filled in, and frozen from here on.
    arguments: dict[str, Any]
    writes: bool = False
    #: Set when the checks refused the call.
    problem: Problem | None = None
    #: The call that this one reverses.
    undoes: str = ""


class Proposed(TaskEvent):
    calls: list[Proposal]
    #: The assistant message as it came, whose `tool_calls` match `calls` one for one. None from a workflow.
    message: dict[str, Any] | None = None


class ModelUsed(TaskEvent):
    prompt_tokens: int
    completion_tokens: int
    model: str = ""
    cost: float = 0.0
    #: Seconds.
    took: float = 0.0


class CallEvent(TaskEvent):
    call: str


class Basis(Struct, frozen=True, omit_defaults=True):
    """A read that a held call rests on."""

    tool: str
    arguments: dict[str, Any]
    read_at: float
    facts: dict[str, Any]
    confidence: float = 1.0


class CallHeld(CallEvent):
    gate: Gate
    basis: list[Basis] = []


class CallCleared(CallEvent):
    gate: Gate


class FactsReread(CallEvent):
    tool: str
    arguments: dict[str, Any]
    result: Any


class WriteStarted(CallEvent):
    """Committed before the call is made. Found without a CallFinished, it means that nobody knows."""

    #: The tool that reverses it, and that tool's parameters, which may refer to the result.
    undo: tuple[str, dict[str, Any]] | None = None


#: The levels of recovery from a failed call, in the order in which they are tried.
RETRY, REPAIR, FALL_BACK, ASK_USER, HAND_OVER = range(5)


class Recovering(CallEvent):
    level: int
    detail: str = ""
    #: What a read is tried with next.
    arguments: dict[str, Any] | None = None


class StaleDataUsed(CallEvent, tag="STALE_DATA_USED"):
    pass


class CallFinished(CallEvent):
    outcome: Outcome
    result: Any = None
    problem: Problem | None = None
    #: When the result was true, if not just now; 0 for a configured default. And for how many seconds it holds.
    as_of: float | None = None
    holds: float = 0.0
    confidence: float = 1.0
    #: Where it came from, if not from the call itself: "cache", "default", another tool, or "repeat" for a write.
    source: str = ""
    #: Seconds.
    took: float = 0.0


class WriteSettled(CallEvent):
    """A person has dealt with an unknown outcome."""
