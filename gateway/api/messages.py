"""Messages that need no answer."""

from typing import Annotated

from msgspec import Meta, Struct

from gateway.api import channel
from gateway.api.operation import Call, Given, Name, Operation, Text, address, one_of
from gateway.conversation.offers import places_of


class NewMessage(Given):
    to: Annotated[Name, Meta(description="A team, a person, or <channel name>:<user id>.")]
    text: Text


class Accepted(Struct):
    id: str
    #: The addresses and groups for which it is stored.
    to: list[str]


async def send_message(call: Call, given: NewMessage) -> Accepted:
    """Put a text into the outbox. It is sent letter for letter."""
    services = call.services
    if ":" in given.to:
        places = [address(call, "to", given.to)]
    else:
        places = places_of(services, one_of("to", given.to, services.people.names()))
    await channel.notify(services, call.scheduler, places, given.text, call.id)
    return Accepted(call.id, [f"{place.channel}:{place.chat or place.user}" for place in places])


OPERATIONS = [Operation("POST", "/messages", send_message, 202)]
