"""Unguessable ids."""

import base64
import os


def new_id() -> str:
    """128 random bits as 26 lower-case base32 characters."""
    return base64.b32encode(os.urandom(16))[:26].decode().lower()


def shown(message_id: str) -> str:
    """A whole channel_message_id proves a mail's origin, so only this much of it is ever displayed."""
    return message_id[:8]
