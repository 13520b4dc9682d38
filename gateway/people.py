"""The approvers and staff that the configuration lists."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from pydantic import Field

from channels import Settings
from gateway.places import Place
from gateway.teams import Days, TeamSettings


class PersonSettings(Settings):
    name: str = Field("", description="Defaults to the key.")
    teams: list[str] = []
    addresses: list[str] = Field(min_length=1, description="<channel name>:<user id>. The first is tried first.")
    deputy: str | None = Field(None, description="The person who approves in their place.")
    leave: list[Days] = Field([], description="Dates, or ranges such as 2027-02-05..2027-02-12.")


class Person(NamedTuple):
    key: str
    name: str
    teams: list[str]
    places: list[Place]
    deputy: str | None = None
    leave: Sequence[Days] = ()

    def is_away(self, today: date) -> bool:
        return any(first <= today <= last for first, last in self.leave)


class People:
    def __init__(
        self, listed: dict[str, PersonSettings], teams: dict[str, TeamSettings], locate: Callable[[str], Place]
    ) -> None:
        self._by_key = {
            key: Person(
                key,
                person.name or key,
                list(dict.fromkeys([*person.teams, *(name for name, team in teams.items() if key in team.members)])),
                [locate(address) for address in person.addresses],
                person.deputy,
                person.leave,
            )
            for key, person in listed.items()
        }
        self._by_address = {place.address: person for person in self._by_key.values() for place in person.places}

    def get(self, key: str) -> Person | None:
        return self._by_key.get(key)

    def at(self, place: Place) -> Person | None:
        return self._by_address.get(place.address)

    def members(self, team_or_person: str) -> list[Person]:
        return [person for person in self._by_key.values() if team_or_person in (person.key, *person.teams)]

    def name(self, key: str) -> str:
        return self._by_key[key].name if key in self._by_key else key

    def names(self, but: Person | None = None) -> list[str]:
        """Every team and person."""
        others = [person for person in self._by_key.values() if person != but]
        return list(dict.fromkeys([*(team for person in others for team in person.teams), *(p.key for p in others)]))

    def named_in(self, text: str) -> tuple[str | None, str]:
        """The one team or person that the text starts with, by key or by name, and the rest of the text."""
        spellings = [(name, name) for name in self.names()] + [(p.name, p.key) for p in self._by_key.values()]
        text = text.strip().removeprefix("@")
        found = [
            (len(spelling), key)
            for spelling, key in spellings
            if text.lower().startswith(spelling.lower()) and not text[len(spelling) : len(spelling) + 1].isalnum()
        ]
        longest = max((length for length, _ in found), default=0)
        keys = {key for length, key in found if length == longest}
        return (keys.pop(), text[longest:].lstrip(" ,，:：")) if len(keys) == 1 else (None, text)
