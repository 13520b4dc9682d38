"""Puts requests and tickets before people, by posting to their own conversations."""

from msgspec.structs import replace

from agents.events import File
from gateway.conversation import events
from gateway.conversation.inputs import Bulletin, Offer, Update
from gateway.conversation.log import Conversation
from gateway.people import Person

#: Seconds of failed sends after which a person's next address is tried.
NEXT_ADDRESS_AFTER = 60.0


def offer(conversation: Conversation, post: Offer, person: Person, *, afresh: bool = True) -> None:
    """Offer it at the person's first address, or unless `afresh`, at the first that has not failed."""
    holders = conversation.state.holders(post.item)
    assert holders
    desks = [place.key for place in person.places if afresh or place.key not in holders.unreachable]
    if desks and person.key not in holders.desks.values():
        conversation.record(events.Offered(post.item, desks[0], person.key))
        conversation.post(desks[0], replace(post, patience=NEXT_ADDRESS_AFTER) if desks[1:] else post)


def announce(conversation: Conversation, post: Offer, team: str) -> None:
    """Let the team's group know."""
    config = conversation.services.config
    if (settings := config.settings.teams.get(team)) and settings.chat:
        text = conversation.phrases(f"{post.kind}_bulletin", summary=post.summary)
        conversation.post(config.locate_group(settings.chat).key, Bulletin(conversation.key, post.item, text))


def offer_elsewhere(conversation: Conversation, post: Offer, desk: str) -> None:
    """`desk` cannot be reached, so go on to its person's next address."""
    holders = conversation.state.holders(post.item)
    if holders and desk in holders.desks:
        person = conversation.services.people.get(holders.desks[desk])
        conversation.record(events.Recalled(post.item, desk, unreachable=True))
        if person:
            offer(conversation, post, person, afresh=False)


def update(conversation: Conversation, item: str, text: str, *, but: str = "", files: tuple[File, ...] = ()) -> None:
    for desk in _desks(conversation, item, but):
        conversation.post(desk, Update(conversation.key, item, text, files=files))


def recall(conversation: Conversation, item: str, text: str, *, but: str = "") -> None:
    for desk in _desks(conversation, item, but):
        conversation.record(events.Recalled(item, desk))
        conversation.post(desk, Update(conversation.key, item, text, closes=True))


def _desks(conversation: Conversation, item: str, but: str) -> list[str]:
    holders = conversation.state.holders(item)
    return [desk for desk in holders.desks if desk != but] if holders else []
