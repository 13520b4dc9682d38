"""Lists in order of age, so that finding what has expired scans nothing."""

from collections.abc import AsyncIterator

from gateway.store.protocol import LISTED, Entry, Store

#: Conversations, by when their oldest words were stored, and files.
TEXT, MEDIA = f"{LISTED}age/text/", f"{LISTED}age/media/"


def entry(prefix: str, since: float, subject: str) -> Entry:
    return Entry(f"{prefix}{since:015.3f}-{subject}", subject)


async def older(store: Store, prefix: str, before: float) -> AsyncIterator[tuple[str, str]]:
    """Keys and values, oldest first."""
    after, end = "", entry(prefix, before, "").key
    while rows := await store.page(prefix, after):
        for after, value in rows:
            if after >= end:
                return
            yield after, value
