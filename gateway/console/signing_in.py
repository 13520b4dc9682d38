"""Staff sign in by a link to their own address, and operators by the API token."""

import re

from aiohttp import web

from gateway import ids
from gateway.api import auth, channel
from gateway.console import passes
from gateway.console.passes import Pass
from gateway.console.visit import Visit
from gateway.phrases import phrases_in

_TOKEN_TRIES = 10
_OWN_PAGE = re.compile(r"(/[a-z0-9]{1,40}){1,2}")


async def show_sign_in(visit: Visit) -> web.Response:
    return visit.go(_then(visit)) if visit.signed_in else visit.page("sign_in", sent=False)


async def sign_in(visit: Visit) -> web.Response:
    if "token" not in visit.form:
        await _send_link(visit, visit.form.get("who", "").strip())
        return visit.page("sign_in", sent=True)  # whatever happened, so that it tells nobody who works here
    if not await passes.within_limit(visit.services, f"token/{visit.request.remote}", _TOKEN_TRIES):
        return visit.page("sign_in", status=429, problem=visit.say("too_many"), sent=False)
    if not auth.is_token(visit.services, visit.form["token"]):
        return visit.page("sign_in", status=403, problem=visit.say("wrong_token"), sent=False)
    return await _admit(visit, Pass(then=_then(visit)))


async def show_link(visit: Visit) -> web.Response:
    """Mail scanners and chat previews open links, so this changes nothing."""
    link = await passes.find(visit.services, "link", visit.target)
    return visit.page("enter", person=link.person) if link else _dead_link(visit)


async def use_link(visit: Visit) -> web.Response:
    link = await passes.find(visit.services, "link", visit.target, use_up=True)
    return await _admit(visit, link) if link else _dead_link(visit)


async def sign_out(visit: Visit) -> web.Response:
    await passes.find(visit.services, "session", visit.secret, use_up=True)
    return visit.go("/sign-in")


async def _send_link(visit: Visit, who: str) -> None:
    services = visit.services
    is_address = ":" in who and who.partition(":")[0] in services.config.channels
    named = services.config.locate(who) if is_address else None
    person = services.people.at(named) if named else services.people.get(who)
    if not person or not services.config.settings.server.public_url:
        return
    # A channel that only sends is a group's robot or a webhook, which others read.
    own = [place for place in ([named] if named else person.places) if services.channels[place.channel].receives]
    if own and (
        text := await passes.invitation(services, phrases_in(visit.locale), person, own[0], "page", _then(visit))
    ):
        await channel.notify(services, visit.scheduler, own[:1], text, ids.new_id())


async def _admit(visit: Visit, granted: Pass) -> web.Response:
    await passes.find(visit.services, "session", visit.secret, use_up=True)
    visit.secret = await passes.issue(visit.services, "session", granted)
    return visit.go(granted.then)


def _dead_link(visit: Visit) -> web.Response:
    return visit.page("sign_in", status=410, problem=visit.say("dead_link"), sent=False)


def _then(visit: Visit) -> str:
    then = visit.form.get("then") or visit.request.query.get("then", "")
    return then if _OWN_PAGE.fullmatch(then) else ""
