"""Puts requests and tickets before people, by posting to their own conversations."""

from collections.abc import Collection

from msgspec.structs import replace

from agents.events import File
from gateway.conversation import events
from gateway.conversation.inputs import OUTSIDE, Bulletin, Decision, Offer, StaffAction, Update
from gateway.conversation.log import Conversation
from gateway.people import Person
from gateway.places import Place
from gateway.services import Services

#: Seconds of failed sends after which a person's next address is tried.
NEXT_ADDRESS_AFTER = 60.0


def offer(conversation: Conversation, post: Offer, person: Person, *, afresh: bool = True) -> None:
    """Offer it at the person's first address, or unless `afresh`, at the first that has not failed."""
    holders = conversation.state.holders(post.item)
    assert holders
    desks = [place.key for place in person.places if afresh or place.key not in holders.unreachable]
    if desks and person.key not in holders.desks.values():
        patience = NEXT_ADDRESS_AFTER if len(desks) > 1 else post.patience
        offer_at(conversation, replace(post, patience=patience), desks[0], person.key)


def offer_at(conversation: Conversation, post: Offer, desk: str, person: str = "") -> None:
    conversation.record(events.Offered(post.item, desk, person))
    conversation.post(desk, post)


def offer_to_group(conversation: Conversation, post: Offer, team: str, *, afresh: bool = True) -> bool:
    """True if the team has it there. A group where nobody can answer only hears of it."""
    config, holders = conversation.services.config, conversation.state.holders(post.item)
    if not (chat := config.team_settings(team).chat) or not holders:
        return False
    if (group := config.locate_group(chat)) not in config.staff_groups:
        if afresh:
            phrase = "ticket_bulletin" if post.kind == "ticket" else "approval_bulletin"
            text = conversation.phrases(phrase, summary=post.summary)
            conversation.post(group.key, Bulletin(conversation.key, post.item, text))
    elif group.key not in holders.desks and (afresh or group.key not in holders.unreachable):
        offer_at(conversation, replace(post, patience=NEXT_ADDRESS_AFTER), group.key)
    return group.key in holders.desks


def places_of(services: Services, team_or_person: str) -> list[Place]:
    """A team's group, if it has one. Otherwise each member's first address."""
    if chat := services.config.team_settings(team_or_person).chat:
        return [services.config.locate_group(chat)]
    return [person.places[0] for person in services.people.members(team_or_person)]


def notify(conversation: Conversation, team_or_person: str, text: str) -> None:
    for place in places_of(conversation.services, team_or_person):
        conversation.post(place.key, Bulletin(conversation.key, "", text))


def answer(conversation: Conversation, post: Decision | StaffAction, text: str, *, closes: bool = False) -> None:
    if post.source != OUTSIDE:
        conversation.post(post.source, Update(conversation.key, post.item, text, closes))


def update(conversation: Conversation, item: str, text: str, *, but: str = "", files: tuple[File, ...] = ()) -> None:
    for desk in _desks(conversation, item):
        if desk != but:
            conversation.post(desk, Update(conversation.key, item, text, files=files))


def recall(conversation: Conversation, item: str, text: str, *, but: Collection[str] = ()) -> None:
    """`but` holds desks or people."""
    for desk, person in _desks(conversation, item).items():
        if desk not in but and person not in but:
            conversation.record(events.Recalled(item, desk))
            conversation.post(desk, Update(conversation.key, item, text, closes=True))


def _desks(conversation: Conversation, item: str) -> dict[str, str]:
    holders = conversation.state.holders(item)
    return dict(holders.desks) if holders else {}
