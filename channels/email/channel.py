import asyncio
import hmac
from functools import partial

import structlog
from aiohttp import web
from msgspec.structs import replace

from channels.base import Channel, Forbidden, Host, Malformed, Rate, Unavailable
from channels.email import subjects
from channels.email.addresses import is_address
from channels.email.attachments import files_in
from channels.email.authentication import may_decide
from channels.email.composing import compose
from channels.email.imap import Connection, ImapError
from channels.email.loops import LoopGuard
from channels.email.mailbox import Mailbox
from channels.email.reading import LARGEST, Mail, digest, read_mail
from channels.email.settings import EmailSettings
from channels.email.smtp import Smtp
from channels.messages import Bounce, Inbound, Media, Outbound, Refused, SendResult
from channels.oauth import oauth_keeper

_MOST_IDS = 50
log = structlog.get_logger()


class Email(Channel[EmailSettings]):
    settings_model = EmailSettings
    max_size = 100_000
    max_body = LARGEST
    rates = (Rate(120, 60, "channel"),)
    ids_ignore_case = True
    verifies_senders = False
    files = "attached"
    notices = "never"
    listeners = "one"

    def __init__(self, settings: EmailSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._tokens = oauth_keeper(settings.oauth, host.http, host) if settings.oauth else None
        self._smtp = Smtp(settings.smtp, settings.address, self._tokens)
        self._loops = LoopGuard(host)

    def screen(self, request: web.Request) -> None:
        if not self.settings.webhook_token:
            raise Forbidden("this channel has no `webhook_token`")
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        expected = self.settings.webhook_token.get_secret_value().encode()
        if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(errors="replace"), expected):
            raise Forbidden("send Authorization: Bearer <webhook_token>")

    async def webhook(self, request: web.Request, body: bytes) -> web.StreamResponse:
        if request.method != "POST":
            raise web.HTTPMethodNotAllowed(request.method, ["POST"])
        if request.content_type in ("multipart/form-data", "application/json"):
            raise Malformed("post the mail's raw bytes, not a form or JSON")
        await self._receive(body)
        return web.Response()

    async def listen(self) -> None:
        if imap := self.settings.imap:
            connect = partial(Connection, imap, self.settings.address, self._tokens)
            await Mailbox(connect, imap.username or self.settings.address, self.host, self._receive).follow()

    async def check(self) -> None:
        faults = [await self._smtp.fault()]
        if imap := self.settings.imap:
            try:
                with Connection(imap, self.settings.address, self._tokens) as connection:
                    await connection.open()
                    await connection.examine()
            except ImapError as error:
                faults.append(str(error))
        if any(faults):
            raise Unavailable(". ".join(filter(None, dict.fromkeys(faults))))

    async def send(self, message: Outbound) -> SendResult:
        if not is_address(message.user):
            return Refused("the recipient is not one bare mail address")
        if self.settings.rate_limit and (refusal := await self._loops.refusal(message)):
            return refusal
        mail = await asyncio.to_thread(compose, message, self.settings.address, self.host.clock.now())
        return await self._smtp.send(message.user, mail)

    async def _receive(self, raw: bytes, is_whole: bool = True) -> None:
        arrival = await asyncio.to_thread(self._arrival, raw)
        if isinstance(arrival, Inbound) and not arrival.machine:
            files = await asyncio.to_thread(files_in, raw, is_whole=is_whole)
            if files and not await self.host.wants_files(arrival):
                return
            kept = [await self.host.keep(file) if isinstance(file, Media) else file for file in files]
            arrival = replace(arrival, attachments=tuple(kept))
        if arrival:
            await self.host.accept(arrival)

    def _arrival(self, raw: bytes) -> Inbound | Bounce | None:
        mail = read_mail(raw)
        if mail.failure:
            return Bounce(id=digest(mail.id, mail.failure.echo), echo=mail.failure.echo, reason=mail.failure.reason)
        if not mail.sender and mail.kind == "human":
            raise Malformed("the mail needs exactly one From, with one ASCII address")
        if mail.sender in ("", self.settings.address.lower()):
            log.info("mail.dropped", channel=self.host.name, reason="our own" if mail.sender else mail.kind)
            return None
        echoes, ancestors = mail.echoes, mail.ancestors
        if echoes and not may_decide(mail.headers, mail.sender, self.settings):
            log.warning("mail.unauthenticated", channel=self.host.name, effect="it decides nothing")
            echoes, ancestors = (), echoes + ancestors
        return Inbound(
            id=mail.id,
            sender=mail.sender,
            sender_name=mail.sender_name,
            text=_with_subject(mail),
            thread=digest(mail.lineage.root or mail.id)[:16],
            echoes=echoes[:_MOST_IDS],
            ancestors=ancestors[:_MOST_IDS],
            quote=mail.quote,
            machine=mail.kind != "human",
            context={
                "mail": mail.id[:16],
                "subject": subjects.topic(mail.subject),
                "parent": f"<{mail.lineage.own}>" if mail.lineage.own else "",
                "references": " ".join(f"<{each}>" for each in mail.lineage.for_answer()),
            },
        )


def _with_subject(mail: Mail) -> str:
    """A new mail's subject may hold the order number, or the whole request over a body of "thanks"."""
    is_new = mail.kind == "human" and not (mail.lineage.chain or mail.echoes or mail.ancestors)
    subject = subjects.typed(mail.subject) if is_new else ""
    return mail.text if subject in mail.text else f"{subject}\n{mail.text}"
