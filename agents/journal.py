"""What an agent needs from the gateway."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from agents.escalation import EscalationSettings
from agents.events import AgentEvent, File, Gate, Problem
from agents.state import AgentState
from agents.work import Call, Task

#: A sentence of the gateway's own, by its key in templates/phrases.
Notice = Literal[
    "already_pending",
    "cancelled",
    "cannot_help",
    "no_answer",
    "write_blocked",
    "write_done",
    "write_one_to_one",
    "read_only",
    "undone",
    "nothing_done",
    "nothing_else_done",
    "still_pending",
    "still_unknown",
    "not_done",
    "cut_off",
    "sources",
]
#: Why a person is needed.
Reason = Literal[
    "asked_for_person",
    "clarifications",
    "failures",
    "model_down",
    "no_progress",
    "low_confidence",
    "undo_failed",
    "unknown_customer",
    "facts",
    "budget",
    "workflow",
    "workflow_changed",
]


class Sender(NamedTuple):
    id: str
    address: str
    #: The linked customer. Empty if the look-up knows none; without a look-up, the address stands for one.
    customer: str
    in_group: bool
    #: False where anyone could have written under this name, as in mail.
    verified: bool
    channel: str


class Clock(Protocol):
    def now(self) -> float: ...

    async def sleep(self, seconds: float) -> None: ...


class Journal(Protocol):
    """One conversation. Everything but `commit` only stages, and `state` shows what is staged at once.

    Others may commit what is staged, and add to it, whenever the agent awaits. So it stages whole steps only.
    """

    @property
    def state(self) -> AgentState: ...

    @property
    def sender(self) -> Sender: ...

    @property
    def silenced(self) -> bool:
        """Staff hold the conversation: the agent says nothing and starts nothing."""

    @property
    def draft(self) -> Callable[[str], None] | None:
        """Shows the whole text so far of an answer in the making, where the platform can."""

    async def read_file(self, file: File) -> bytes | None: ...

    def new_id(self) -> str: ...

    def record(self, event: AgentEvent) -> None:
        """Append an event. The gateway tells people how a held or unknown call has ended."""

    async def commit(self) -> None:
        """Return once all that is staged is on disk."""

    async def taking_up(self, task: Task) -> bool:
        """Called before a task runs. False when it keeps crashing, and has been given to a person instead."""

    def say(self, task: Task, text: str) -> None: ...

    def show_progress(self, task: Task, text: str) -> None:
        """A sign of life that is no answer, and may be left out."""

    @property
    def folder(self) -> Path:
        """Where the configuration's relative paths start."""

    def announce(self, task: Task, notice: Notice, call: Call | None = None) -> None: ...

    def ask_for(self, task: Task, label: str, form: str, suggestions: tuple[object, ...]) -> None:
        """Ask the user for one value. `form` is an example or a description."""

    @property
    def escalation(self) -> EscalationSettings: ...

    def rule_on_facts(self, task: Task) -> str | None:
        """The condition of a rule that the task's latest results meet."""

    @property
    def is_upset(self) -> bool: ...

    @property
    def name(self) -> str:
        """How the platform names the user, if it does."""

    def today(self) -> datetime:
        """Now, in the configured time zone."""

    def sentence(self, notice: Notice, call: Call | None = None, **values: object) -> str: ...

    async def memories(self) -> list[str]:
        """The notes on this customer, oldest first. None in a group."""

    async def remember(self, note: str) -> None: ...

    async def spent_today(self, agent: str, tokens: int = 0, cost: float = 0.0) -> tuple[int, float]:
        """Add to the agent's totals for the day, and give them."""

    def reach_colleague(self, call: Call) -> None:
        """Carry out a built-in call to a colleague, or hold it for their answer."""

    async def reserve(self, call: Call) -> Problem | float | None:
        """Count a write that needs approval towards its totals, and give the highest, if its policy has any."""

    def request(self, call: Call, gate: Gate, total: float | None = None) -> None:
        """Ask for the yes that a held call waits for. The answer comes as CallCleared or CallFinished."""

    def hand_over(self, task: Task, reason: Reason, detail: str = "") -> None:
        """Open a ticket, tell the user, and end the task."""

    async def bars_write(self, call: Call) -> Problem | None:
        """Writes are switched off, or the same write, from any conversation, has an unknown outcome."""
