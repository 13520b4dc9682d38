"""The people who have one of this conversation's requests or tickets before them."""

from msgspec import Struct

from gateway.conversation.events import Offered, Recalled


class Holders(Struct, omit_defaults=True):
    #: Their conversation, and their key in `people`. A group, and the requester of a confirm, have none.
    desks: dict[str, str] = {}
    #: The desks that have failed in this round of offers. Offering it at one of them starts a new round.
    unreachable: list[str] = []

    @property
    def groups(self) -> list[str]:
        return [desk for desk, person in self.desks.items() if not person]

    def apply(self, event: Offered | Recalled) -> None:
        if isinstance(event, Offered):
            self.desks[event.desk] = event.person
            if event.desk in self.unreachable:
                self.unreachable.clear()
            return
        del self.desks[event.desk]
        if event.unreachable:
            self.unreachable.append(event.desk)
