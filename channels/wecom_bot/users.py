"""A robot that no super admin created sees encrypted user ids. An app's token turns them into real ones."""

import aiohttp
import msgspec
import structlog

from channels.base import Host
from channels.fields import parts, string
from channels.tokens import TokenUnavailable
from channels.wecom.api import Api
from channels.wecom.errors import explain

#: Seconds before each try at a conversion.
_PAUSES = (0.0, 0.25, 0.5)
log = structlog.get_logger()


class Users:
    def __init__(self, api: Api | None, host: Host) -> None:
        self._api = api
        self._host = host

    async def real(self, seen: str) -> str:
        """If WeCom will not say, the id stays as it is: a stranger, who can chat and cannot approve."""
        if self._api is None:
            # The gateway folds the case of ids, and an encrypted one must go back as it came.
            if seen != seen.lower() and await self.seen(seen.lower()) != seen:
                await self._host.remember(f"seen/{seen.lower()}", seen)
            return seen
        if known := await self._host.recall(f"real/{seen}"):
            return known
        for pause in _PAUSES:
            await self._host.clock.sleep(pause)
            try:
                answer = await self._api.post("batch/openuserid_to_userid", {"open_userid_list": [seen]})
                if not answer.get("errcode"):
                    found = parts(answer, "userid_list")  # empty for an id that is not encrypted
                    return await self._learn(seen, string(found[0], "userid") if found else seen)
                reason = explain(answer["errcode"])
            except (TokenUnavailable, aiohttp.ClientError, TimeoutError, msgspec.DecodeError) as error:
                reason = type(error).__name__
        log.error("wecom.user_unknown", channel=self._host.name, reason=reason)
        return seen

    async def seen(self, real: str) -> str:
        """The id as the robot sees it, which a send needs."""
        return await self._host.recall(f"seen/{real.lower()}") or real

    async def _learn(self, seen: str, real: str) -> str:
        await self._host.remember(f"seen/{real.lower()}", seen)
        await self._host.remember(f"real/{seen}", real)
        return real
