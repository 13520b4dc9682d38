"""How far a rollout has come. It is one key in the store, so all nodes agree."""

import hashlib
from collections.abc import Callable
from typing import Annotated

import msgspec
from msgspec import Struct
from pydantic import AfterValidator, Field

from channels import Settings
from gateway.store import Store, locks

#: The canary rolls back when fewer than this share of the latest comparisons agree.
_LEAST_AGREEMENT, _LATEST = 0.8, 100
_KEPT_DIFFERENCES = 20


def _rising(shares: list[float]) -> list[float]:
    if shares != sorted(set(shares)) or not 0 <= shares[0] <= shares[-1] <= 1:
        raise ValueError("write rising shares from 0 to 1, such as [0, 0.05, 0.25, 1]")
    return shares


class RolloutSettings(Settings):
    candidate: str = Field(description="The agent that is to replace this one.")
    shadow: float = Field(0.1, ge=0, le=1, description="The share of other conversations that it answers unseen.")
    canary: Annotated[list[float], Field(min_length=1), AfterValidator(_rising)] = Field(
        [0, 0.05, 0.25, 0.5, 1], description="The shares of conversations that it really answers, in turn."
    )
    agreeing: int = Field(1000, ge=1, description="Answers in a row that must agree before the next share.")
    auto: bool = Field(False, description="Take the next share, instead of proposing it.")
    embeddings: str | None = Field(
        None, description="A key of `models` that embeds text. With it, texts are compared too."
    )
    similarity: float = Field(0.92, gt=0, le=1)


class Comparison(Struct, frozen=True):
    """It holds nobody's words. `replyline replay` shows those."""

    channel: str
    task: str
    #: What the candidate was compared with: "agent" or "staff".
    against: str
    in_canary: bool
    agree: bool
    #: What the candidate got badly wrong, if anything.
    severe: str
    expected_calls: list[str]
    candidate_calls: list[str]
    similarity: float | None


class Tally(Struct):
    compared: int = 0
    agreed: int = 0
    severe: int = 0


class Standing(Struct):
    share: float = 0.0
    in_a_row: int = 0
    #: The next share, once it has been earned.
    proposed: float | None = None
    #: Why, if it was.
    rolled_back: str = ""
    rollbacks: int = 0
    #: By "<channel>/<shadow, canary or staff>".
    tallies: dict[str, Tally] = {}
    latest_in_canary: list[bool] = []
    differences: list[Comparison] = []


class Rollout:
    def __init__(self, agent: str, settings: RolloutSettings, version: str, store: Store) -> None:
        """Another `version` of the candidate starts from the beginning."""
        self.settings = settings
        self.version = version
        self.standing = Standing(settings.canary[0])
        self._store = store
        self._key = f"rollout/{agent}/{version}"

    @property
    def attempt(self) -> str:
        """A rollback ends one, and with it the candidate's hold on every conversation."""
        return f"{self.version}/{self.standing.rollbacks}"

    def honours(self, attempt: str) -> bool:
        return attempt == self.attempt and not self.standing.rolled_back

    def is_canary(self, conversation: str) -> bool:
        return not self.standing.rolled_back and self._lot("canary", conversation) < self.standing.share

    def is_shadowed(self, conversation: str) -> bool:
        return self._lot("shadow", conversation) < self.settings.shadow

    async def refresh(self) -> Standing:
        self.standing = self._decoded(await self._store.get(self._key))
        return self.standing

    async def advance(self) -> Standing:
        return await self._change(self._advance)

    async def roll_back(self, why: str) -> Standing:
        return await self._change(lambda standing: _roll_back(standing, why))

    async def count(self, comparison: Comparison, *, is_held: bool) -> Standing:
        """While an alert is firing, it `is_held`: no further share is proposed or taken."""

        def change(standing: Standing) -> None:
            _tally(standing, comparison)
            if comparison.against == "staff":  # people word things their own way, so this moves nothing
                return
            standing.in_a_row = standing.in_a_row + 1 if comparison.agree else 0
            latest = standing.latest_in_canary
            if comparison.in_canary and comparison.severe:
                _roll_back(standing, comparison.severe)
            elif len(latest) == _LATEST and sum(latest) < _LEAST_AGREEMENT * _LATEST:
                _roll_back(standing, f"only {sum(latest)} of the last {_LATEST} answers agreed")
            is_earned = standing.in_a_row >= self.settings.agreeing and not (is_held or standing.rolled_back)
            standing.proposed = self._next_share(standing) if is_earned else None
            if standing.proposed and self.settings.auto:
                self._advance(standing)

        return await self._change(change)

    def _advance(self, standing: Standing) -> None:
        standing.share = self._next_share(standing) or standing.share
        standing.in_a_row, standing.proposed, standing.rolled_back = 0, None, ""

    def _next_share(self, standing: Standing) -> float | None:
        return next((share for share in self.settings.canary if share > standing.share), None)

    async def _change(self, change: Callable[[Standing], None]) -> Standing:
        def changed(stored: str | None) -> str:
            change(standing := self._decoded(stored))
            return msgspec.json.encode(standing).decode()

        self.standing = self._decoded(await locks.update(self._store, self._key, changed))
        return self.standing

    def _decoded(self, stored: str | None) -> Standing:
        return msgspec.json.decode(stored, type=Standing) if stored else Standing(self.settings.canary[0])

    def _lot(self, purpose: str, conversation: str) -> float:
        return int.from_bytes(hashlib.sha256(f"{purpose} {conversation}".encode()).digest()[:4]) / 2**32


def _tally(standing: Standing, comparison: Comparison) -> None:
    mode = "staff" if comparison.against == "staff" else "canary" if comparison.in_canary else "shadow"
    tally = standing.tallies.setdefault(f"{comparison.channel}/{mode}", Tally())
    tally.compared, tally.agreed = tally.compared + 1, tally.agreed + comparison.agree
    tally.severe += bool(comparison.severe)
    if comparison.in_canary:
        standing.latest_in_canary = [*standing.latest_in_canary, comparison.agree][-_LATEST:]
    if not comparison.agree:
        standing.differences = [*standing.differences, comparison][-_KEPT_DIFFERENCES:]


def _roll_back(standing: Standing, why: str) -> None:
    standing.rollbacks += not standing.rolled_back
    standing.share, standing.in_a_row, standing.proposed = 0.0, 0, None
    standing.rolled_back, standing.latest_in_canary = why, []
