"""Pulls an account's messages. Its cursor moves only once they are stored."""

import asyncio
import itertools

import aiohttp
import msgspec
import structlog
from msgspec.structs import replace

from channels.base import Host, Unavailable
from channels.fields import Fields, parts, string
from channels.messages import Arrival, Bounce, Inbound, Takeover
from channels.pauses import doubling_pause
from channels.tokens import TokenUnavailable
from channels.wecom.api import Api
from channels.wecom.errors import explain
from channels.wecom_kf.items import read_item
from channels.wecom_kf.msgids import retire_msgid

_BAD_SIGNAL_TOKEN = 95007
#: Seconds. Without a cursor WeCom replays three days, which others have answered.
_BEFORE_FIRST_START = 600.0
_LONGEST_PAUSE = 60.0
#: By `service_state`: new, with the bot, queued, with a servicer. An ended chat tells nothing.
_WITH_SERVICER = {0: False, 1: False, 2: True, 3: True}
log = structlog.get_logger()


class Puller:
    def __init__(self, api: Api, host: Host, only: str) -> None:
        self._api = api
        self._host = host
        self._only = only
        self._tokens: dict[str, str] = {}
        #: Set when a pull that began after the signal has ended.
        self._wanted: dict[str, asyncio.Event] = {}
        self._pulling: dict[str, asyncio.Task[None]] = {}

    async def accounts(self) -> list[str]:
        return [self._only] if self._only else (await self._host.recall("accounts") or "").split()

    async def first_account(self) -> str:
        """The one whose conversations an address such as kf:<user> names. Empty until one has called back."""
        return next(iter(await self.accounts()), "")

    async def signal(self, account: str, token: str = "") -> asyncio.Event:
        """Have an account pulled. The event is set when its messages so far are stored."""
        await self._host.update("accounts", lambda known: " ".join(dict.fromkeys([*(known or "").split(), account])))
        self._tokens[account] = token or self._tokens.get(account, "")
        pulled = self._wanted.setdefault(account, asyncio.Event())
        if account not in self._pulling or self._pulling[account].done():
            self._pulling[account] = asyncio.create_task(self._pull_while_wanted(account))
        return pulled

    async def close(self) -> None:
        for task in self._pulling.values():
            task.cancel()
        await asyncio.gather(*self._pulling.values(), return_exceptions=True)

    async def first_start(self) -> float:
        return float(await self._host.update("first_start", lambda at: at or str(self._host.clock.now())))

    async def _pull_while_wanted(self, account: str) -> None:
        while pulled := self._wanted.pop(account, None):
            await self._pull_until_it_works(account)
            pulled.set()

    async def _pull_until_it_works(self, account: str) -> None:
        for failures in itertools.count():
            try:
                async with self._host.exclusive(f"cursor/{account}"):
                    await self._pull(account)
                break
            except (Unavailable, TokenUnavailable) as error:
                reason = str(error)
            except (aiohttp.ClientError, OSError, msgspec.DecodeError) as error:
                reason = type(error).__name__  # its own text can hold the URL, and so the token
            log.warning("kf.pull_failed", channel=self._host.name, reason=reason)
            self._host.report("sync", reason)
            await self._host.clock.sleep(doubling_pause(failures, _LONGEST_PAUSE))
        self._host.report("sync", "")

    async def _pull(self, account: str) -> None:
        cursor = await self._host.recall(f"cursor/{account}") or ""
        earliest = await self.first_start() - _BEFORE_FIRST_START
        while True:
            asked = {"open_kfid": account, "cursor": cursor, "token": self._tokens.get(account), "limit": 1000}
            page = await self._api.post("kf/sync_msg", {name: value for name, value in asked.items() if value})
            if page.get("errcode") == _BAD_SIGNAL_TOKEN and self._tokens.pop(account, ""):
                continue
            if page.get("errcode"):
                raise Unavailable(explain(page["errcode"]))
            await self._store(account, parts(page, "msg_list"), earliest)
            if (following := string(page, "next_cursor")) not in ("", cursor):
                cursor = following
                await self._host.remember(f"cursor/{account}", cursor)
            if not page.get("has_more"):
                return

    async def _store(self, account: str, items: list[Fields], earliest: float) -> None:
        arrivals = [arrival for item in items if (arrival := read_item(item, account, earliest))]
        takeovers = await self._takeovers(account, arrivals)
        further = "" if account == await self.first_account() else account
        for arrival in arrivals:
            if takeover := takeovers.get(arrival.id):
                await self._host.accept(replace(takeover, account=further))
            if isinstance(arrival, Bounce):
                await self._host.accept(await retire_msgid(self._host, arrival))
            else:
                await self._host.accept(replace(arrival, account=further))

    async def _takeovers(self, account: str, arrivals: list[Arrival]) -> dict[str, Takeover | None]:
        """Who holds each customer's chat, by the id of their latest message. WeCom's state is surer than its events."""
        latest: dict[str, Inbound] = {}
        for arrival in arrivals:
            if isinstance(arrival, Inbound):
                latest[arrival.sender] = arrival
            elif isinstance(arrival, Takeover):  # the state may have changed since their message
                latest.pop(arrival.user, None)
        found = await asyncio.gather(*(self._takeover(account, message) for message in latest.values()))
        return {message.id: takeover for message, takeover in zip(latest.values(), found, strict=True)}

    async def _takeover(self, account: str, message: Inbound) -> Takeover | None:
        try:
            answer = await self._api.post(
                "kf/service_state/get", {"open_kfid": account, "external_userid": message.sender}
            )
        except aiohttp.ClientResponseError:
            return None
        active = _WITH_SERVICER.get(answer.get("service_state", -1))
        return None if active is None else Takeover(id=f"{message.id}/state", user=message.sender, active=active)
