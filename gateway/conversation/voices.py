"""Who speaks in an outbound message."""

from typing import Literal

#: "agent" and "staff" speak to the user; a "notice" is the gateway's own sentence about the user's request.
#: The rest is desk work: "item" is about a request or ticket, and a "question" asks what a reply meant.
#: An "aside" is no part of the conversation: a bulletin, a card of buttons, or "working on it".
Voice = Literal["agent", "staff", "notice", "item", "question", "aside"]
TO_THE_USER: tuple[Voice, ...] = ("agent", "staff", "notice")
