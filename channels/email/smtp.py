"""Hands one mail to the SMTP server, and says how that ended."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress

import aiosmtplib

from channels.email import threads
from channels.email.addresses import domain_of
from channels.email.settings import SmtpSettings
from channels.email.signin import COOL_OFF, password_fix, tls_context, with_token
from channels.messages import Refused, RetryLater, SendResult, Sent, Unknown
from channels.tokens import DeadToken, TokenKeeper, TokenUnavailable

Job = Callable[[aiosmtplib.SMTP], Awaitable[SendResult]]

_TIMEOUT = 30.0
#: Exchange Online allows a mailbox no more.
_CONNECTIONS = 3
_STATUS = re.compile(r"[245]\.\d{1,3}\.\d{1,3}\b")
# Tencent, Gmail and Microsoft throttle under a permanent code.
_THROTTLED = re.compile(
    r"frequency limit|rate limit|sending (?:limit|quota)|SubmissionQuotaExceeded"
    r"|too many (?:messages|mails|connections|login attempts)",
    re.IGNORECASE,
)
_NOT_SIGNED_IN = re.compile(r"\brelay(?:ing)?\b|authentication (?:is )?required", re.IGNORECASE)


class Smtp:
    def __init__(self, settings: SmtpSettings, address: str, tokens: TokenKeeper | None) -> None:
        self._tokens = None if settings.password else tokens
        self._settings = settings
        self._address = address
        self._connections = asyncio.Semaphore(_CONNECTIONS)

    async def send(self, recipient: str, mail: bytes) -> SendResult:
        return await self._signed_in(lambda client: _transfer(client, recipient, mail))

    async def fault(self) -> str:
        """Go as far as naming the sender. Empty if that works."""

        async def nothing(_: aiosmtplib.SMTP) -> SendResult:
            return Sent()

        result = await self._signed_in(nothing)
        return "" if isinstance(result, Sent) else result.reason

    async def _signed_in(self, job: Job) -> SendResult:
        if not self._tokens:
            return await self._session(job, "")
        try:
            return await with_token(self._tokens, "smtp", lambda token: self._session(job, token))
        except TokenUnavailable as error:
            return RetryLater(str(error), error.retry_after)

    async def _session(self, job: Job, token: str) -> SendResult:
        settings = self._settings
        async with self._connections:
            host, port = settings.endpoint
            client = aiosmtplib.SMTP(
                hostname=host,
                port=port,
                local_hostname=domain_of(self._address),
                use_tls=settings.security == "tls",
                start_tls=settings.security == "starttls",
                tls_context=None if settings.security == "none" else await asyncio.to_thread(tls_context),
                timeout=_TIMEOUT,
            )
            try:
                result = await self._open(client, token) or await job(client)
                with suppress(aiosmtplib.SMTPException, OSError):
                    await client.quit(timeout=1)
                return result
            finally:
                client.close()

    async def _open(self, client: aiosmtplib.SMTP, token: str) -> RetryLater | None:
        """A failure here is the server's or the set-up's, whatever its code, and says nothing of this mail."""
        settings = self._settings
        try:
            await client.connect()
            if token:
                await client.auth_xoauth2(settings.username or self._address, token)
            elif settings.password:
                await client.ehlo()
                if client.supports_extension("auth"):
                    await client.login(settings.username or self._address, settings.password.get_secret_value())
            await client.mail(self._address)
        except aiosmtplib.SMTPResponseException as error:
            if _THROTTLED.search(error.message):
                return RetryLater(f"{_code(error)}: throttled", COOL_OFF)
            if error.code < 500:
                return RetryLater(_code(error))
            if not isinstance(error, aiosmtplib.SMTPAuthenticationError):
                return RetryLater(f"{_code(error)}; check `address` and `smtp`", COOL_OFF)
            if token:
                raise DeadToken from None
            return RetryLater(f"{_code(error)}; {password_fix('smtp')}", COOL_OFF)
        except (aiosmtplib.SMTPException, OSError) as error:
            cause = type(error.__cause__ or error).__name__
            return RetryLater(f"cannot connect ({cause}); check `smtp.host`, `smtp.port` and `smtp.security`")
        return None


async def _transfer(client: aiosmtplib.SMTP, recipient: str, mail: bytes) -> SendResult:
    lost: SendResult = RetryLater("the SMTP connection was lost before the mail was sent")
    try:
        await client.rcpt(recipient)
        lost = Unknown("the SMTP connection was lost before the server answered")
        return Sent(threads.provider_ids((await client.data(mail)).message))
    except aiosmtplib.SMTPResponseException as error:
        if _THROTTLED.search(error.message):
            return RetryLater(f"{_code(error)}: throttled", COOL_OFF)
        if error.code == 530 or _NOT_SIGNED_IN.search(error.message):
            return RetryLater(f"{_code(error)}: not signed in; check `smtp.password` and `smtp.security`", COOL_OFF)
        if 400 <= error.code < 500:
            return RetryLater(_code(error))
        return Refused(_code(error)) if error.code >= 500 else lost
    except (aiosmtplib.SMTPException, OSError):
        return lost


def _code(error: aiosmtplib.SMTPResponseException) -> str:
    """The rest of the server's answer can repeat an address, or the mail's text."""
    status = _STATUS.match(error.message)
    return f"SMTP {error.code} {status[0]}" if status else f"SMTP {error.code}"
