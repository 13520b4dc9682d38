"""Follows a mailbox by UID. The cursor passes a mail only once that is stored, or is listed to be tried again."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from email.parser import BytesHeaderParser
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import msgspec
import structlog
from msgspec import Struct
from msgspec.structs import replace

from channels.base import Host, Malformed
from channels.email.imap import Connection, ImapError, SignInRefused, Stored
from channels.email.reading import digest
from channels.fields import to_json
from channels.pauses import doubling_pause

#: Seconds between looks without IDLE.
POLL_EVERY = 10.0
#: Seconds before IDLE is renewed, which also finds a dead connection.
_LONGEST_IDLE = 30.0
#: Seconds before connecting again, at most.
_LONGEST_PAUSE, _LONGEST_PAUSE_IF_REFUSED = 30.0, 300.0
#: Seconds before an owed mail is read again. Each wait is four times the last.
_FIRST_RETRY, _LONGEST_RETRY = 0.5, 3600.0
_DAY = 86_400.0
#: A rescan stays within the 30 days for which the gateway knows a mail again.
_FURTHEST_RESCAN = 27 * _DAY
#: How many of the newest mails the first start looks at, to learn where old mail ends.
_NEWEST_OLD = 50
log = structlog.get_logger()


class Cursor(Struct, frozen=True, omit_defaults=True):
    #: When it last moved.
    moved_at: float
    #: Mail that arrived before this was there before the first start.
    start: float
    #: Fingerprints of the mail that was there too, though its time of arrival is no earlier.
    old: tuple[str, ...] = ()
    #: 0 until the mailbox has been opened.
    validity: int = 0
    uid: int = 0
    #: Passed, but not yet read.
    owed: tuple[int, ...] = ()
    #: After the UIDs were voided: up to this one, mail from before `rescan_from` has been dealt with.
    rescan_to: int = 0
    rescan_from: float = 0.0


class _Retry(NamedTuple):
    at: float
    wait: float


class Mailbox:
    _cursor: Cursor

    def __init__(
        self,
        connect: Callable[[], Connection],
        username: str,
        host: Host,
        receive: Callable[[bytes, bool], Awaitable[None]],
    ) -> None:
        self._connect = connect
        self._host = host
        self._receive = receive
        # Not by host: a mailbox that moves keeps its cursor, and is rescanned for its new UIDVALIDITY.
        self._key = f"cursor/{digest(username.lower(), 'INBOX')}"
        self._failures = 0
        #: By UID. An owed mail that is not here, as after a restart, is due at once.
        self._retries: dict[int, _Retry] = {}

    async def follow(self) -> None:
        stored, now = await self._host.recall(self._key), self._host.clock.now()
        if stored:
            self._cursor = msgspec.json.decode(stored, type=Cursor)
        else:
            # Should the server be out of reach at first, what arrives from now on is still new.
            await self._save(Cursor(moved_at=now, start=int(now)))
        first_start = not stored
        while True:
            try:
                with self._connect() as connection:
                    await connection.open()
                    if first_start:
                        await self._skip_old(connection)
                    await self._watch(connection)
            except ImapError as error:
                longest = _LONGEST_PAUSE_IF_REFUSED if isinstance(error, SignInRefused) else _LONGEST_PAUSE
                pause = doubling_pause(self._failures, longest)
                log.warning("imap.failed", channel=self._host.name, reason=str(error), retry_after=pause)
                self._host.report("mailbox", str(error))
                first_start, self._failures = False, self._failures + 1
                await self._host.clock.sleep(pause)

    async def _watch(self, connection: Connection) -> None:
        log.info("imap.connected", channel=self._host.name, idle=connection.can_idle)
        patience = 0.5
        while True:
            busy = await self._catch_up(connection)
            self._host.report("mailbox", "")
            # IDLE can miss what arrived just before it began. That is likeliest in a burst, so look again soon.
            patience = 1.0 if busy else min(patience * 2, _LONGEST_IDLE)
            await (connection.idle(patience) if connection.can_idle else self._host.clock.sleep(POLL_EVERY))
            self._failures = 0

    async def _catch_up(self, connection: Connection) -> bool:
        validity, next_uid = await connection.examine()
        if validity != self._cursor.validity:
            await self._rescan(connection, validity, next_uid)
        new = await connection.after(self._cursor.uid)
        for uid in new:
            await self._take(connection, uid)
        for uid in self._cursor.owed:
            if uid not in self._retries or self._retries[uid].at <= self._host.clock.now():
                await self._take(connection, uid)
        return bool(new)

    async def _take(self, connection: Connection, uid: int) -> None:
        try:
            stored = (await connection.describe([uid])).get(uid)
            if stored and not self._is_dealt_with(uid, stored):
                await self._receive(*await connection.fetch(uid, stored.size))
        except Malformed as error:
            log.error("mail.unreadable", channel=self._host.name, uid=uid, reason=str(error))
        except ImapError:
            await self._pass(uid, owed=True)
            raise
        except OSError:  # the store is down, and the next mail would fare no better
            raise
        except Exception:
            log.exception("mail.crashed", channel=self._host.name, uid=uid)
            await self._pass(uid, owed=True)
            return
        await self._pass(uid, owed=False)

    async def _pass(self, uid: int, *, owed: bool) -> None:
        cursor, now = self._cursor, self._host.clock.now()
        last = self._retries.pop(uid, None)
        still_owed = [each for each in cursor.owed if each != uid]
        if owed:
            wait = min(last.wait * 4, _LONGEST_RETRY) if last else _FIRST_RETRY
            log.warning("mail.postponed", channel=self._host.name, uid=uid, retry_after=wait)
            self._retries[uid] = _Retry(now + wait, wait)
            still_owed.append(uid)
        moved_at = cursor.moved_at if still_owed else now  # a rescan must reach back to what is owed
        await self._save(replace(cursor, uid=max(cursor.uid, uid), owed=tuple(still_owed), moved_at=moved_at))

    async def _skip_old(self, connection: Connection) -> None:
        validity, next_uid = await connection.examine()
        last = await _last_uid(connection, next_uid)
        uids = [uid for uid in await connection.after(max(last - _NEWEST_OLD, 0)) if uid <= last]
        newest = (await connection.describe(uids)).values()
        start = min(max((mail.arrived_at for mail in newest), default=0.0), self._cursor.start)
        old = tuple(_fingerprint(mail) for mail in newest if mail.arrived_at >= start)
        await self._save(replace(self._cursor, validity=validity, uid=last, start=start, old=old))

    async def _rescan(self, connection: Connection, validity: int, next_uid: int | None) -> None:
        """The UIDs mean nothing any more. Recent mail is read again, and the gateway drops what it has."""
        cursor = self._cursor
        earliest = max(cursor.start, cursor.moved_at - _DAY, self._host.clock.now() - _FURTHEST_RESCAN)
        last = await _last_uid(connection, next_uid)
        uid = min([last + 1, *await connection.since(earliest)]) - 1
        log.warning("imap.rescanning", channel=self._host.name, mails=last - uid)
        self._retries.clear()
        await self._save(replace(cursor, validity=validity, uid=uid, owed=(), rescan_to=last, rescan_from=earliest))

    def _is_dealt_with(self, uid: int, mail: Stored) -> bool:
        cursor = self._cursor
        if uid > cursor.rescan_to:
            return False
        if mail.arrived_at < cursor.rescan_from or _fingerprint(mail) in cursor.old:
            return True
        with suppress(ValueError, OverflowError):  # a move between servers can stamp years of mail as new
            return parsedate_to_datetime(_header(mail, "Date")).timestamp() < cursor.rescan_from - 2 * _DAY
        return False

    async def _save(self, cursor: Cursor) -> None:
        await self._host.remember(self._key, to_json(cursor))
        self._cursor = cursor


async def _last_uid(connection: Connection, next_uid: int | None) -> int:
    return next_uid - 1 if next_uid else max(await connection.after(0), default=0)


def _header(mail: Stored, name: str) -> str:
    return str(BytesHeaderParser().parsebytes(mail.head[:65_536]).get(name, ""))


def _fingerprint(mail: Stored) -> str:
    return digest(*(_header(mail, name) for name in ("Message-ID", "Date", "From", "Subject")))[:16]
