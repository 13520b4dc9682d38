"""The backup format, which is the same for every store: gzipped JSON lines between a header and a count."""

import asyncio
import gzip
import itertools
import os
import tempfile
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing
from pathlib import Path

import msgspec
from msgspec import Struct

from gateway.store.protocol import Entry, Part, Store, StoredEntry, StoreRefused

#: Raise it with any change to the parts, or to what their bodies mean.
FORMAT = 1
#: Bytes of one line, which is one conversation or one file.
LONGEST_LINE = 512 << 20
_BATCH_BYTES, _BATCH_PARTS = 4 << 20, 500
_UNFINISHED = "restore/unfinished"
#: Is given the number of parts so far.
Progress = Callable[[int], None]


class _Header(Struct):
    replyline_backup: int


class _End(Struct, tag="end", tag_field="t"):
    parts: int


_decode = msgspec.json.Decoder(Part | _End).decode


async def write(store: Store, path: Path, progress: Progress) -> int:
    """The file appears only once it is whole, and only its owner can read it."""
    await refuse_if_unfinished(store)  # restoring such a copy would pass half a store off as whole
    count, lines = 0, bytearray(_line(_Header(FORMAT)))
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        draft = Path(folder, path.name)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:  # noqa: ASYNC230 - a command's loop
            with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=3) as packed:
                async with aclosing(store.dump()) as parts:
                    async for part in parts:
                        if isinstance(part, StoredEntry) and part.entry.key.startswith("lease/"):
                            continue
                        lines += _line(part)
                        progress(count := count + 1)
                        if len(lines) > _BATCH_BYTES:
                            await asyncio.to_thread(packed.write, lines)
                            lines.clear()
                packed.write(lines + _line(_End(count)))
            file.flush()
            os.fsync(file.fileno())
        await asyncio.to_thread(draft.replace, path)
    return count


def verify(path: Path, progress: Progress) -> int:
    """Read all of it, and return the number of its parts."""
    count = 0
    for batch in _batches(path):
        progress(count := count + len(batch))
    return count


async def restore(store: Store, path: Path, progress: Progress) -> None:
    """`verify` it first, so that a bad file leaves the store untouched."""
    await refuse_if_unfinished(store)
    async with aclosing(store.dump()) as parts:
        if await anext(parts, None):
            raise StoreRefused("the store is not empty; point `store` at a new file or an empty Redis")
    await store.put(Entry(_UNFINISHED, "1"))
    count = 0
    async for batch in _in_thread(_batches(path)):
        await store.adopt(batch)
        progress(count := count + len(batch))
    await store.put(Entry(_UNFINISHED, None))


async def refuse_if_unfinished(store: Store) -> None:
    if await store.get(_UNFINISHED):
        raise StoreRefused("a restore into this store has not finished; if it was cut short, restore into an empty one")


def _line(value: Struct) -> bytes:
    if len(line := msgspec.json.encode(value) + b"\n") > LONGEST_LINE:
        raise StoreRefused(f"a conversation is larger than {LONGEST_LINE >> 20} MB, which a backup cannot hold")
    return line


async def _in_thread(batches: Iterator[list[Part]]) -> AsyncIterator[list[Part]]:
    while batch := await asyncio.to_thread(next, batches, None):
        yield batch


def _batches(path: Path) -> Iterator[list[Part]]:
    batch: list[Part] = []
    size = 0
    try:
        with gzip.open(path) as file:
            _check_header(path, file.readline(1000))
            for count in itertools.count():
                part = _decode(line := file.readline(LONGEST_LINE))
                if isinstance(part, _End):
                    if part.parts != count or file.read(1):  # reading to the end checks gzip's CRC
                        raise EOFError
                    break
                batch.append(part)
                if (size := size + len(line)) > _BATCH_BYTES or len(batch) >= _BATCH_PARTS:
                    yield batch
                    batch, size = [], 0
    except (EOFError, zlib.error, gzip.BadGzipFile, msgspec.DecodeError, UnicodeError, RecursionError):
        raise StoreRefused(f"{path} is cut off, damaged or not a Replyline backup") from None
    if batch:
        yield batch


def _check_header(path: Path, line: bytes) -> None:
    if (found := msgspec.json.decode(line, type=_Header).replyline_backup) > FORMAT:
        raise StoreRefused(f"{path} has format {found}, and this Replyline knows up to {FORMAT}; upgrade it")
