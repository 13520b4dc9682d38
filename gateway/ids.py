"""Unguessable ids."""

import os

_BASE32 = b"abcdefghijklmnopqrstuvwxyz234567" * 8
_unused: list[str] = []


def new_id() -> str:
    """128 random bits as 26 lower-case base32 characters."""
    if not _unused:  # many from one system call
        random = bytearray(os.urandom(26 * 128))
        random[25::26] = bytes(
            last & 0b11100 for last in random[25::26]
        )  # five bits a character, and three in the last
        text = random.translate(_BASE32).decode()
        _unused.extend(text[start : start + 26] for start in range(0, len(text), 26))
    return _unused.pop()


def shown(message_id: str) -> str:
    """A whole channel_message_id proves a mail's origin, so only this much of it is ever displayed."""
    return message_id[:8]
