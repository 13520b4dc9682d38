"""A mail provider: a real aiosmtpd takes what the gateway sends, and people's mail arrives by webhook or by IMAP."""

import asyncio
import base64
import itertools
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import formatdate

from aiohttp import web
from aiosmtpd.smtp import SMTP, AuthResult

from tests.fakes.platform import FakePlatform, Received

ADDRESS, PASSWORD, TOKEN = "support@shop.example", "mail-password-1", "mail-token-1"
_WIRE = policy.SMTP.clone(max_line_length=998)
_numbers = itertools.count(1)


def mail(sender, text, *, quote=None, message_id=None, subject="Hello", headers=(), files=()):
    """A person's mail. With `quote`, a reply as most programs write one."""
    message = EmailMessage(_WIRE)
    fields = {
        "From": sender,
        "To": ADDRESS,
        "Subject": subject,
        "Date": formatdate(1_800_000_000),
        "Message-ID": f"<{message_id or f'n{next(_numbers)}'}@client.example>",
    }
    if quote:
        parent = quote.raw
        references = f"{parent['References'] or ''} {parent['Message-ID']}".strip()
        fields |= {"Subject": f"Re: {parent['Subject']}", "In-Reply-To": parent["Message-ID"], "References": references}
        history = "\n".join(f"> {line}" for line in parent.get_body(("plain",)).get_content().splitlines())
        text = f"{text}\n\nOn Mon, 4 Jan 2027 at 10:00, Support <{ADDRESS}> wrote:\n{history}\n"
    for name, value in (fields | dict(headers)).items():
        if value is not None:
            message[name] = value
    message.set_content(text)
    for name, data in files:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def bounce(sent, action="failed", status="5.1.1"):
    """A delivery report (RFC 3464) about a Received."""
    returned = sent.raw.as_bytes().partition(b"\r\n\r\n")[0].decode()
    return (
        f"From: MAILER-DAEMON@mx.test\nTo: {ADDRESS}\nSubject: Report\nMessage-ID: <d{next(_numbers)}@mx.test>\n"
        "Content-Type: multipart/report; report-type=delivery-status; boundary=b\n\n"
        "--b\nContent-Type: text/plain\n\nThis is the mail system.\n"
        "--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; mx.test\n\n"
        f"Final-Recipient: rfc822; {sent.user}\nAction: {action}\nStatus: {status}\n"
        f"--b\nContent-Type: text/rfc822-headers\n\n{returned}\n\n--b--\n"
    ).encode()


class FakeMail(FakePlatform):
    def __init__(self, mailbox=None, *, oauth=False):
        """`mailbox` is a Dovecot or a FakeImap. Without one, mail is posted to the webhook."""
        super().__init__()
        self.mailbox = mailbox
        if mailbox:
            mailbox.provider = self
        #: SMTP replies for the next mails, which are then not delivered.
        self.failures = []
        #: Give each mail a Message-ID of the provider's own, as QQ and SES do.
        self.rewrites_ids = False
        self.secrets = {PASSWORD}
        self.oauth = oauth
        #: The access tokens that work, how many were issued, and the one refresh token that works.
        self.tokens, self.issued, self.refresh_token = set(), 0, "mail-refresh-0"
        self.takes_tokens = True

    def routes(self):
        return [web.post("/token", self._issue)]

    async def _issue(self, request):
        if (await request.post()).get("refresh_token") != self.refresh_token:
            return web.json_response({"error": "invalid_grant"}, status=400)
        self.issued += 1
        token, self.refresh_token = f"mail-access-{self.issued}", f"mail-refresh-{self.issued}"
        self.tokens.add(token)
        return web.json_response({"access_token": token, "refresh_token": self.refresh_token, "expires_in": 3600})

    def accepts(self, xoauth2):
        valid = {f"user=support\1auth=Bearer {token}\1\1".encode() for token in self.tokens}
        return self.takes_tokens and base64.b64decode(xoauth2) in valid

    async def auth_XOAUTH2(self, _server, arguments):
        return AuthResult(success=self.accepts(arguments[1]), handled=False)

    async def start(self):
        def session():
            return SMTP(self, hostname="mx.test", authenticator=self._sign_in, auth_require_tls=False)

        self._server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0)
        return await super().start()

    async def stop(self):
        self._server.close()
        await super().stop()

    def config(self):
        login = {"host": "127.0.0.1", "security": "none", "username": "support"}
        oauth = {"token_url": f"{self.url}/token", "client_id": "replyline", "refresh_token": "mail-refresh-0"}
        login |= {} if self.oauth else {"password": PASSWORD}
        smtp = {**login, "port": self._server.sockets[0].getsockname()[1]}
        way_in = {"imap": {**login, "port": self.mailbox.port}} if self.mailbox else {"webhook_token": TOKEN}
        return {"type": "email", "address": ADDRESS, "smtp": smtp, **way_in} | ({"oauth": oauth} if self.oauth else {})

    def user(self, name):
        return f"{name}@shop.example"

    async def deliver(self, user, text, **details):
        return await self.hand_over(mail(user, text, **details)) == 200

    async def hand_over(self, message, token=TOKEN):
        raw = message if isinstance(message, bytes) else message.as_bytes()
        if self.mailbox:
            await self.mailbox.append(raw)
            return 200
        headers = {"Authorization": f"Bearer {token}"}
        async with self.world.http.post(self.webhook, data=raw, headers=headers) as response:
            return response.status

    def _sign_in(self, _server, _session, _envelope, _mechanism, login):
        return AuthResult(success=login.password.decode() in self.secrets, handled=False)

    async def handle_RCPT(self, _server, session, envelope, address, _options):
        if not session.authenticated:
            return "530 5.7.0 Authentication required"
        if self.down or address in self.unknown_users:
            return "451 4.3.0 Try again later" if self.down else "550 5.1.1 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        if self.failures:
            return self.failures.pop(0)
        message = message_from_bytes(envelope.content, policy=_WIRE)
        if self.rewrites_ids:
            message.replace_header("Message-ID", f"<tencent_{next(_numbers):032X}@qq.example>")
        body = message.get_body(("plain",)).get_content().replace("\r\n", "\n")
        text = body.rpartition("\n\n[rl-")[0]
        files = tuple(
            (part.get_filename(), part.get_payload(decode=True)) for part in message.walk() if part.is_attachment()
        )
        self.received += [
            Received(to, text, message["Message-ID"], raw=message, files=files) for to in envelope.rcpt_tos
        ]
        return "250 OK"
