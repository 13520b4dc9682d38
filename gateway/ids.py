"""Unguessable ids."""

import os

_BASE32 = b"abcdefghijklmnopqrstuvwxyz234567" * 8


def new_id() -> str:
    """128 random bits as 26 lower-case base32 characters."""
    random = os.urandom(26)
    # Five bits from each byte and three from the last, at a tenth of b32encode's cost.
    return (random[:25] + bytes([random[25] & 0b11100])).translate(_BASE32).decode()


def shown(message_id: str) -> str:
    """A whole channel_message_id proves a mail's origin, so only this much of it is ever displayed."""
    return message_id[:8]
