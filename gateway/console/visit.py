"""One request to the console: who makes it, what is theirs, and how a page is drawn for them."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

import jinja2
from aiohttp import web

from gateway import display, ids
from gateway.api.operation import Call
from gateway.console.passes import digest
from gateway.conversation import events
from gateway.conversation.decoding import decode
from gateway.people import Person
from gateway.phrases import Locale, phrases_in
from gateway.records import ApprovalRecord, TicketRecord
from gateway.scheduler import Scheduler
from gateway.services import Services
from gateway.tickets.state import HELP_DESK
from gateway.tracing.telling import masked

LANGUAGE_COOKIE = "replyline_language"
#: These cannot carry a script. Every other file is a download.
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
# A text can quote a channel_message_id or a sign-in link, and either would let its reader pass for someone else.
_PAGES.filters["cut"] = masked
_PAGES.filters["exact"] = display.exact


@dataclass
class Visit:
    request: web.Request
    services: Services
    scheduler: Scheduler
    #: The cookie's value. A browser that has not signed in has one too, for its forms.
    secret: str
    #: The {id} in the path.
    target: str = ""
    signed_in: bool = False
    #: None for an operator.
    person: Person | None = None
    form: dict[str, str] = field(default_factory=dict)

    @property
    def is_operator(self) -> bool:
        return self.signed_in and self.person is None

    def sees_ticket(self, ticket: TicketRecord) -> bool:
        me = self.person
        return (ticket.owner == me.key or ticket.team in (me.key, *me.teams)) if me else self.is_operator

    def sees_approval(self, approval: ApprovalRecord) -> bool:
        involved = [
            *approval.approvers,
            *(key for made in approval.decisions for key in (made.person, made.stands_for)),
        ]
        return self.person.key in involved if self.person else self.is_operator

    @property
    def root(self) -> str:
        """Behind a proxy, the public URL may have a path of its own."""
        return f"{urlsplit(self.services.config.settings.server.public_url or '').path}/console"

    @property
    def csrf(self) -> str:
        return digest("csrf", self.secret)

    @property
    def locale(self) -> Locale:
        config, request = self.services.config, self.request
        of_teams = (config.team_settings(team).locale for team in (self.person.teams if self.person else ()))
        wanted: list[Any] = [request.query.get("lang"), request.cookies.get(LANGUAGE_COOKIE), *of_teams]
        return next((each for each in wanted if each in get_args(Locale)), config.settings.locale)

    def call(self, target: str) -> Call:
        """A form that is sent twice, as by a double click, is carried out once."""
        same_form = digest(self.secret, target, *self.form.values())
        return Call(self.services, self.scheduler, f"console-{same_form[:24]}", target)

    def go(self, path: str) -> web.Response:
        return web.Response(status=303, headers={"Location": self.root + path})

    def say(self, key: str, /, **values: object) -> str:
        return phrases_in(self.locale)(f"console_{key}", **values)

    def page(self, name: str, /, *, status: int = 200, problem: str = "", **values: object) -> web.Response:
        html = _PAGES.get_template(f"{name}.html").render(
            visit=self,
            t=self.say,
            phrases=phrases_in(self.locale),
            root=self.root,
            pictures=PICTURES,
            problem=problem,
            # After a 503 it is still queued, so the same form must count as the same act.
            once=self.form.get("once", "") if status == 503 else ids.new_id(),
            **values,
        )
        return web.Response(
            status=status, body=html.encode(errors="replace"), content_type="text/html", charset="utf-8"
        )

    async def history(self, conversation: str) -> list[events.Record]:
        """Also of a channel that has left the configuration."""
        stored = await self.services.store.load(conversation, use_snapshot=False)
        return await asyncio.to_thread(list, map(decode, stored.events))

    def name_of(self, *keys: str) -> str:
        return ", ".join(self.say("operator") if key == HELP_DESK else self.services.people.name(key) for key in keys)

    def when(self, moment: float, pattern: str = "%m-%d %H:%M") -> str:
        return self.services.local(moment).strftime(pattern)

    def age(self, moment: float) -> str:
        minutes = max(int(self.services.clock.now() - moment) // 60, 0)
        if minutes < 120:
            return self.say("minutes", count=minutes)
        return self.say("hours", count=minutes // 60) if minutes < 2880 else self.say("days", count=minutes // 1440)
