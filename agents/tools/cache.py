"""One read tool's latest results, for every conversation of this process."""

from typing import Any, NamedTuple

import msgspec

from agents.tools.shapes import is_id, plain_values

_MOST_BYTES = 4 << 20
#: Roughly what Python needs to hold one, beside its data.
_BYTES_AN_ENTRY = 500


class Reading(NamedTuple):
    result: Any
    #: When it was true: when it was read, or the data's own time.
    as_of: float
    confidence: float = 1.0
    source: str = ""


class _Kept(NamedTuple):
    arguments: dict[str, Any]
    reading: Reading
    size: int


class Cache:
    def __init__(self) -> None:
        #: Rises with each write, so that a read which a write has overtaken is not kept.
        self.generation = 0
        self._kept: dict[bytes, _Kept] = {}
        self._size = 0

    def get(self, scope: str, arguments: dict[str, Any]) -> Reading | None:
        kept = self._kept.get(_key(scope, arguments))
        return kept.reading._replace(source="cache") if kept else None

    def put(self, scope: str, arguments: dict[str, Any], reading: Reading) -> None:
        self.drop(scope, arguments)
        key = _key(scope, arguments)
        size = _BYTES_AN_ENTRY + len(key) + len(msgspec.json.encode(reading.result))
        self._kept[key] = _Kept(arguments, reading, size)
        self._size += size
        while self._size > _MOST_BYTES:
            self._drop(next(iter(self._kept)))

    def drop(self, scope: str, arguments: dict[str, Any]) -> None:
        self._drop(_key(scope, arguments))

    def outdate(self, written: dict[str, Any]) -> None:
        """Forget all but what is plainly about something else: under the same id, a value that the write lacks."""
        self.generation += 1
        ids = [name for name, value in written.items() if is_id(name) and value is not None]
        named = {str(value).casefold() for _, value in plain_values(written)}
        for key, kept in list(self._kept.items()):
            own = [kept.arguments[name] for name in ids if name in kept.arguments]
            if all(str(value).casefold() in named for _, value in plain_values(own)):
                self._drop(key)

    def _drop(self, key: bytes) -> None:
        if kept := self._kept.pop(key, None):
            self._size -= kept.size


def _key(scope: str, arguments: dict[str, Any]) -> bytes:
    return msgspec.json.encode([scope, arguments], order="sorted")
