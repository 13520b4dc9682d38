"""The store's contract. It holds no business rule: bodies are JSON text that it never looks into.

Every atomic operation touches one conversation or one key, so a sharded back end can implement it.
"""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

#: A timer that never fires. It marks a conversation as open, which keeps its dedupe keys and entries from `prune`.
NEVER = 1e18
#: Entries whose keys start with this can be read in order.
LISTED = "list/"
#: Sorts behind any character of a key.
LAST = chr(0x10FFFF)
Page = list[tuple[str, str]]


def page_bounds(prefix: str, after: str, *, descending: bool) -> tuple[str, str]:
    """The keys of a `page` lie strictly between these."""
    low, high = prefix, prefix + LAST
    return (low, min(after or high, high)) if descending else (max(after, low), high)


class StoreUnavailable(OSError):
    """The operation failed, and may or may not have taken effect. It is safe to try again."""


class StoreRefused(Exception):
    """This store must not be used. The text says why, and what to do."""


class Conflict(Exception):
    """The log has moved past this commit's version, or another node has the claim. Nothing of it was stored."""


class Input(NamedTuple):
    #: Rises with each input of a conversation.
    position: int
    key: str
    body: str


class Entry(NamedTuple):
    """A value under a global key: a reply link, a token, a cursor. A value of None removes the key."""

    key: str
    value: str | None
    expires_at: float | None = None
    #: The entry outlives `expires_at` for as long as this conversation has a timer.
    conversation: str | None = None


class Loaded(Struct):
    snapshot: str | None
    #: The events after the snapshot.
    events: list[str]
    version: int
    inputs: list[Input]
    #: No input so far has a higher position. Only a shared store gives it.
    last_position: int = 0


class Commit(Struct, kw_only=True):
    """One atomic step of one conversation."""

    conversation: str
    #: How many events the log holds before this commit.
    version: int
    #: At least one.
    events: Sequence[str]
    #: The positions of the inputs that this step has dealt with.
    consumed: Sequence[int] = ()
    #: When the conversation next has work: 0 for at once, None for no timer at all.
    wake_at: float | None = None
    #: The state after these events.
    snapshot: str | None = None
    #: Stored no later than the rest. They are idempotent, and may be stored even if the commit is not.
    entries: Sequence[Entry] = ()
    #: New bodies for earlier events, by their number. They must come with a snapshot, to replace the old one.
    rewrites: Sequence[tuple[int, str]] = ()


class StoredConversation(Struct, tag="conversation", tag_field="t"):
    conversation: str
    events: list[str]
    #: The key and body of each, in order.
    inputs: list[tuple[str, str]]
    wake_at: float | None


class StoredKey(Struct, tag="key", tag_field="t"):
    """A dedupe key."""

    conversation: str
    key: str
    at: float


class StoredEntry(Struct, tag="entry", tag_field="t"):
    entry: Entry


class StoredFile(Struct, tag="file", tag_field="t"):
    key: str
    data: bytes


#: What a store consists of, and a backup too. Snapshots are left out, since they are only a cache.
Part = StoredConversation | StoredKey | StoredEntry | StoredFile


class Store(Protocol):
    """When a write returns, it is on disk. Any method may raise StoreUnavailable."""

    #: Several nodes may serve from it. A conversation's positions then rise by exactly one.
    shared: bool
    #: Called with what another node has accepted for a conversation that this node has claimed. It can be missed.
    on_input: Callable[[str, Input], None]

    @property
    def nodes(self) -> int:
        """How many are serving."""

    async def accept(self, conversation: str, key: str, body: str, now: float, *, urgent: bool = False) -> Input | None:
        """Add an input to the conversation's inbox. None if it has had this key, or another node has the claim."""

    async def claim(self, conversation: str) -> bool:
        """Become the one node that commits to it, unless another that is alive already is."""

    async def holds(self, conversation: str) -> bool:
        """Whether the claim has been this node's all along. It is free of cost while the node's lease is in order."""

    async def release(self, conversation: str) -> None: ...

    async def inputs(self, conversation: str) -> list[Input]: ...

    async def backlog(self) -> int:
        """About how many inputs wait in all inboxes."""

    async def load(self, conversation: str, *, use_snapshot: bool = True) -> Loaded: ...

    async def commit(self, commit: Commit) -> None:
        """Store all of it, or raise Conflict."""

    async def due(self, now: float, limit: int = 1000) -> list[str]:
        """Up to `limit` conversations with a timer that has run out or an urgent input, then as many with any input.

        Those that have waited longest come first, and those that another node has claimed are left out.
        """

    async def get(self, key: str) -> str | None:
        """An entry's value. An expired one is returned until `prune` removes it."""

    async def put(self, entry: Entry) -> None: ...

    async def swap(self, entry: Entry, expected: str | None) -> bool:
        """Store the entry only if its key holds `expected` now."""

    async def page(self, prefix: str, after: str = "", limit: int = 100, *, descending: bool = False) -> Page:
        """Keys and values in the order of the keys, from behind the key `after`. `prefix` starts with LISTED."""

    async def put_file(self, key: str, data: bytes | None) -> None:
        """None removes it."""

    async def get_file(self, key: str) -> bytes | None: ...

    async def prune(self, now: float, seen_before: float) -> None:
        """Forget what has expired, and old dedupe keys. A conversation with a timer keeps its keys and entries."""

    def conversations(self, prefix: str) -> AsyncIterator[str]:
        """The keys that start with this, in no order. Like `entries`, it may scan the whole store."""

    def entries(self, prefix: str) -> AsyncIterator[Entry]: ...

    def dump(self) -> AsyncGenerator[Part, None]:
        """Everything, also while it is being written to. Each conversation is as it was at one moment."""

    async def adopt(self, parts: Sequence[Part]) -> None:
        """Store parts of a dump, whose conversations must be new here."""

    async def scrub(self, *, thorough: bool = False) -> None:
        """Clear what was removed or rewritten out of the store's files, where those are ours to manage.

        If it is `thorough`, not a fragment stays, and writes wait for as long as copying the store takes.
        """

    async def close(self) -> None: ...
