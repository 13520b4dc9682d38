"""Where everything is kept."""

from pathlib import Path
from urllib.parse import urlsplit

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

SQLITE, REDIS = "sqlite:///", ("redis://", "rediss://")


def checked_url(url: str) -> str:
    if url.startswith(REDIS):
        try:
            parts = urlsplit(url)
            if parts.hostname and parts.port != 0 and (parts.path.strip("/") or "0").isdecimal():
                return url
        except ValueError:
            pass
        raise ValueError("write redis://HOST:PORT/DATABASE; in a password, write @ : / # as %40 %3A %2F %23")
    if not url.startswith(SQLITE) or url.removeprefix(SQLITE) in ("", ":memory:"):
        raise ValueError("write sqlite:///relative/file.db, sqlite:////absolute/file.db or redis://HOST:PORT/0")
    return url


async def open_store(url: str, folder: Path, *, serving: bool = True) -> Store:
    """A relative path is relative to `folder`. A command that is not `serving` may run beside the gateway."""
    if url.startswith(REDIS):
        from gateway.store.redis import RedisStore

        return await RedisStore.open(url, serving=serving)
    from gateway.store.sqlite import SqliteStore

    return await SqliteStore.open(folder / url.removeprefix(SQLITE), serving=serving)
