"""Sign-in links and sessions. They are in the store, under a hash of their secret, so that any node serves them."""

import hashlib
import hmac
import re
from typing import Literal

import msgspec
from msgspec import Struct

from agents.events import Heard
from gateway import ids
from gateway.conversation import events
from gateway.conversation.log import Conversation
from gateway.people import Person
from gateway.phrases import Phrases
from gateway.places import Place
from gateway.services import Services
from gateway.store import Entry, locks

Kind = Literal["link", "session"]
LASTS: dict[Kind, float] = {"link": 600.0, "session": 12 * 3600.0}
_LINKS_IN_WINDOW, _WINDOW = 3, 600.0
_LINK = re.compile(r"/console/enter/([a-z2-7]{26})")
_MOST_VOIDED = 20


class Pass(Struct):
    #: A key of `people`, and the address that the link went to. Both are empty for an operator.
    person: str = ""
    address: str = ""
    #: The page to go on to.
    then: str = ""
    until: float = 0.0
    #: Ties an operator's session to the API token that opened it.
    seal: str = ""


async def issue(services: Services, kind: Kind, granted: Pass) -> str:
    """Gives its secret."""
    secret, until = ids.new_id(), services.clock.now() + LASTS[kind]
    stored = msgspec.structs.replace(granted, until=until, seal="" if granted.person else _seal(services, secret))
    await services.store.put(Entry(_key(kind, secret), msgspec.json.encode(stored).decode(), until))
    return secret


async def find(services: Services, kind: Kind, secret: str, *, use_up: bool = False) -> Pass | None:
    """None once it has expired, or the configuration no longer has what it was issued for."""
    key = _key(kind, secret)
    if not (stored := await services.store.get(key)):
        return None
    if use_up and not await services.store.swap(Entry(key, None), stored):
        return None
    found = msgspec.json.decode(stored, type=Pass)
    if person := services.people.get(found.person):
        holds = any(place.address == found.address for place in person.places)
    else:
        holds = hmac.compare_digest(found.seal, _seal(services, secret))
    return found if holds and services.clock.now() < found.until else None


async def invitation(
    services: Services,
    phrases: Phrases,
    person: Person,
    place: Place,
    asked_in: Literal["chat", "page"],
    then: str = "",
) -> str | None:
    """The text that carries a link. None past the limit, which strangers on the page cannot use up for the chat."""
    if not (base := services.config.settings.server.public_url):
        return phrases("console_no_public_url")
    if not await within_limit(services, f"{asked_in}/{person.key}", _LINKS_IN_WINDOW):
        return None
    secret = await issue(services, "link", Pass(person.key, place.address, then))
    return phrases("console_invitation", link=f"{base}/console/enter/{secret}")


def void_repeated_links(conversation: Conversation, event: events.Event) -> None:
    """A link that someone quotes or pastes goes on to a model, a fact pack or a colleague, so it stops working."""
    if isinstance(event, Heard | events.Wrote | events.TicketNoted):
        for secret in _LINK.findall(event.text)[:_MOST_VOIDED]:
            conversation.put(Entry(_key("link", secret), None))
            conversation.urgent = True  # otherwise the commit waits for the model's answer


async def within_limit(services: Services, name: str, most: int) -> bool:
    """Counts one more try, over all nodes."""
    ends_at = (services.clock.now() // _WINDOW + 1) * _WINDOW
    key = f"console/tries/{name}/{ends_at:.0f}"
    count = await locks.update(services.store, key, lambda old: str(min(int(old or 0), most) + 1), ends_at)
    return int(count or 0) <= most


def digest(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _key(kind: Kind, secret: str) -> str:
    return f"console/{kind}/{digest(secret)}"


def _seal(services: Services, secret: str) -> str:
    return digest(secret, services.config.settings.server.api_token.get_secret_value())
