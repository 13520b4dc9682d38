"""Where everything is kept."""

from pathlib import Path

from gateway.store.protocol import Commit, Conflict, Entry, Input, Loaded, Store, StoreRefused, StoreUnavailable

__all__ = [
    "Commit",
    "Conflict",
    "Entry",
    "Input",
    "Loaded",
    "Store",
    "StoreRefused",
    "StoreUnavailable",
    "checked_url",
    "open_store",
]

SQLITE = "sqlite:///"


def checked_url(url: str) -> str:
    if not url.startswith(SQLITE) or url.removeprefix(SQLITE) in ("", ":memory:"):
        raise ValueError("write sqlite:///relative/file.db or sqlite:////absolute/file.db")
    return url


async def open_store(url: str, folder: Path, *, serving: bool = True) -> Store:
    """A relative path is relative to `folder`. A command that is not `serving` may run beside the gateway."""
    from gateway.store.sqlite import SqliteStore

    return await SqliteStore.open(folder / url.removeprefix(SQLITE), serving=serving)
