"""One read-only IMAP connection. IMAPClient blocks, so it lives in a thread of its own."""

import asyncio
import imaplib
import queue
import socket
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self, TypeVar

from imapclient import IMAPClient  # type: ignore[import-untyped]
from imapclient.exceptions import LoginError  # type: ignore[import-untyped]

from channels.email.reading import LARGEST
from channels.email.settings import ImapSettings
from channels.email.signin import password_fix, tls_context, with_token
from channels.tokens import DeadToken, TokenKeeper, TokenUnavailable

_TIMEOUT = 30.0
#: Bytes read of a mail that is too large. Its text comes before its attachments.
_START_OF_LARGE = 4 << 20
T = TypeVar("T")


class ImapError(Exception):
    """The server refused or went away. The text is for the operator, and repeats nothing that the server said."""


class SignInRefused(ImapError):
    pass


class Stored(NamedTuple):
    #: When the server took it in, in whole seconds on the server's clock.
    arrived_at: float
    size: int
    head: bytes


class Connection:
    """Leaving the block never waits: the socket is shut down, and the thread is a daemon."""

    def __init__(self, settings: ImapSettings, address: str, tokens: TokenKeeper | None) -> None:
        self._tokens = None if settings.password else tokens
        self.can_idle = False
        self._settings = settings
        self._username = settings.username or address
        self._client: Any = None
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()

    def __enter__(self) -> Self:
        threading.Thread(target=self._serve, name="imap", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._calls.put(None)
        if self._client:
            with suppress(OSError):
                # Not the TLS socket's own method, which would let the thread write on in the clear.
                socket.socket.shutdown(self._client.socket(), socket.SHUT_RDWR)

    async def open(self) -> None:
        async def attempt(token: str) -> None:
            await self._call("connect; check `imap.host`, `imap.port` and `imap.security`", lambda: self._open(token))

        try:
            await (with_token(self._tokens, "imap", attempt) if self._tokens else attempt(""))
        except TokenUnavailable as error:
            raise SignInRefused(str(error)) from None

    async def examine(self) -> tuple[int, int | None]:
        """Open INBOX so that no flag can change. Gives UIDVALIDITY, and UIDNEXT where the server does."""
        found = await self._call(
            "open INBOX; check that IMAP is on for the mailbox",
            lambda: self._client.select_folder("INBOX", readonly=True),
        )
        return found.get(b"UIDVALIDITY", 1), found.get(b"UIDNEXT")

    async def after(self, uid: int) -> list[int]:
        # n:* holds the last mail even when its UID is below n.
        return [found for found in await self._search("UID", f"{uid + 1}:*") if found > uid]

    async def since(self, moment: float) -> list[int]:
        """At least those. The server compares days, in a time zone of its own."""
        return await self._search("SINCE", datetime.fromtimestamp(moment - 86_400, UTC).date())

    async def describe(self, uids: Sequence[int]) -> dict[int, Stored]:
        """Those that are still there."""
        wanted = ["INTERNALDATE", "RFC822.SIZE", "BODY.PEEK[HEADER]"]
        found = await self._call("fetch a mail", lambda: self._client.fetch(uids, wanted))
        return {
            uid: Stored(_moment(items.get(b"INTERNALDATE")), items[b"RFC822.SIZE"], _section(items))
            for uid, items in found.items()
            if b"RFC822.SIZE" in items  # else it is news of a flag
        }

    async def fetch(self, uid: int, size: int) -> tuple[bytes, bool]:
        """The mail, and whether that is all of it."""
        section = "BODY.PEEK[]" if size <= LARGEST else f"BODY.PEEK[]<0.{_START_OF_LARGE}>"
        found = await self._call("fetch a mail", lambda: self._client.fetch([uid], [section]))
        if not (raw := _section(found.get(uid, {}))):
            raise ImapError("the server gave an empty mail")
        if max(size, len(raw)) <= LARGEST:  # some servers only estimate the size
            return raw, True
        return raw[: raw.rfind(b"\n", 0, _START_OF_LARGE) + 1], False  # whole lines keep base64 readable

    async def idle(self, seconds: float) -> None:
        """Return when the mailbox may have changed, or after so long."""

        def wait() -> None:
            self._client.idle()
            self._client.idle_check(seconds)
            self._client.idle_done()

        await self._call("wait for mail", wait)

    def _open(self, token: str) -> None:
        self._hang_up()
        settings = self._settings
        context = None if settings.security == "none" else tls_context()
        self._client = client = IMAPClient(
            *settings.endpoint, ssl=settings.security == "tls", ssl_context=context, timeout=_TIMEOUT
        )
        client.normalise_times = False
        if settings.security == "starttls":
            client.starttls(context)
        if settings.password:
            password = settings.password.get_secret_value()
            sign_in = client.login if (self._username + password).isascii() else client.plain_login
            sign_in(self._username, password)
        else:
            client.oauth2_login(self._username, token)
        if client.has_capability("ID"):  # NetEase opens no folder without it
            client.id_({"name": "Replyline", "version": "1"})
        self.can_idle = client.has_capability("IDLE")

    async def _search(self, *criteria: object) -> list[int]:
        return sorted(await self._call("search INBOX", lambda: self._client.search(list(criteria))))

    async def _call(self, purpose: str, work: Callable[[], T]) -> T:
        future: Future[T] = Future()
        self._calls.put((work, future))
        try:
            return await asyncio.wrap_future(future)
        except LoginError:
            if self._tokens:
                raise DeadToken from None
            raise SignInRefused(f"cannot sign in; {password_fix('imap')}") from None
        except (imaplib.IMAP4.error, OSError, ValueError) as error:
            raise ImapError(f"{type(error).__name__}: cannot {purpose}") from None

    def _serve(self) -> None:
        while call := self._calls.get():
            work, future = call
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:  # noqa: BLE001 - raised again where it is awaited
                    future.set_exception(error)
        self._hang_up()

    def _hang_up(self) -> None:
        if self._client:
            with suppress(OSError):
                self._client.shutdown()


def _section(items: dict[bytes, Any]) -> bytes:
    return next((value for name, value in items.items() if name.startswith(b"BODY[") and value), b"")


def _moment(stamp: datetime | None) -> float:
    return stamp.timestamp() if stamp else 0.0
