"""Connecting and signing in, for SMTP and IMAP alike."""

import ssl
from collections.abc import Awaitable, Callable
from functools import cache
from typing import TypeVar

from channels.tokens import DeadToken, TokenKeeper, TokenUnavailable

#: Seconds. Providers lock a mailbox that keeps failing to sign in, or keeps pushing.
COOL_OFF = 60.0
T = TypeVar("T")


@cache
def tls_context() -> ssl.SSLContext:
    """Reads the system's certificates from disk, so it is not called on the event loop."""
    return ssl.create_default_context()


def password_fix(server: str) -> str:
    return (
        f"check `{server}.username` and `{server}.password` "
        "(QQ and NetEase take an authorisation code, and Microsoft needs `oauth`)"
    )


async def with_token(tokens: TokenKeeper, server: str, attempt: Callable[[str], Awaitable[T]]) -> T:
    """A server that refuses a new token too is set up wrongly, and more tokens would not help."""
    refused = False

    async def counted(token: str) -> T:
        nonlocal refused
        try:
            return await attempt(token)
        except DeadToken:
            if refused:
                fix = f"check `{server}.username` and `oauth.scope`, and that {server.upper()} is on for the mailbox"
                raise TokenUnavailable(f"the {server.upper()} server refuses a new token; {fix}", COOL_OFF) from None
            refused = True
            raise

    return await tokens.call(counted)
