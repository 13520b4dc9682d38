"""Unguessable ids."""

import os

_BASE32 = b"abcdefghijklmnopqrstuvwxyz234567" * 8  # one character for each value of a byte
_LENGTH, _IDS_PER_SYSTEM_CALL = 26, 128
_unused: list[str] = []


def new_id() -> str:
    """128 random bits as 26 lower-case base32 characters."""
    if not _unused:
        random = bytearray(os.urandom(_LENGTH * _IDS_PER_SYSTEM_CALL))
        # A character holds five bits, so the last of each id holds only the three that are left.
        last_of_each = slice(_LENGTH - 1, None, _LENGTH)
        random[last_of_each] = bytes(byte & 0b11100 for byte in random[last_of_each])
        text = random.translate(_BASE32).decode()
        _unused.extend(text[start : start + _LENGTH] for start in range(0, len(text), _LENGTH))
    return _unused.pop()


def short_id() -> str:
    """For what must be unique but proves nothing, such as a ticket or a node."""
    return new_id()[:12]


def shown(message_id: str) -> str:
    """A whole channel_message_id proves a mail's origin, so only this much of it is ever displayed."""
    return message_id[:8]
