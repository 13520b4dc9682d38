"""Where a conversation takes place, and the key that it is stored under."""

from typing import NamedTuple, Self
from urllib.parse import quote, unquote

#: The channel of tasks that programs and schedules start.
API = "api"


class Place(NamedTuple):
    channel: str
    #: In lower case, where the platform ignores case.
    user: str
    chat: str = ""
    thread: str = ""

    @property
    def address(self) -> str:
        return f"{self.channel}:{self.user}"

    @property
    def group(self) -> "Place":
        """The group chat's own conversation."""
        return Place(self.channel, "", self.chat)

    @property
    def is_group(self) -> bool:
        """It is a group chat's own conversation, and not one member's in it."""
        return not self.user

    @property
    def key(self) -> str:
        parts = self[1:] if self.chat or self.thread else (self.user,)
        return f"{self.channel}:{'|'.join(quote(part, safe='@+=$:') for part in parts)}"

    @classmethod
    def of(cls, key: str) -> Self:
        channel, _, rest = key.partition(":")
        return cls(channel, *map(unquote, rest.split("|")))
