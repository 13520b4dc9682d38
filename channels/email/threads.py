"""Where a channel_message_id travels in a mail, and which of those in a reply name the message that it answers.

Providers rewrite Message-ID and clients drop headers, so the id also ends References, the body and the subject.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from channels.email.headers import Headers

_TOKEN = r"rl-([a-z2-7]{26}(?:_[0-9]{1,6})?)(?![a-z2-7])"
_IN_ID = re.compile(_TOKEN)
_IN_TEXT = re.compile(rf" ?\[?{_TOKEN}\]?")
#: Amazon SES's id. Other servers' queue ids can be guessed, so they must never stand for one of ours.
_PROVIDER_ID = re.compile(r"\b[0-9a-f]{16}-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}-[0-9]{6}\b")
_MESSAGE_ID = re.compile(r"<([!-;=?-~]{1,900})>")
_BARE_ID = re.compile(r"[!-;=?-~]{1,900}")
_KEPT_REFERENCES = 30


def tag(message_id: str) -> str:
    """As the subject and the body carry it."""
    return f"[rl-{message_id}]"


def header_ids(message_id: str, domain: str) -> tuple[str, str]:
    """For Message-ID, and for the end of References. They differ, since clients drop a reference to oneself."""
    return f"rl-{message_id}@{domain}", f"rl-{message_id}.ref@{domain}"


def token_in(text: str) -> str:
    return found[1] if (found := _IN_ID.search(text)) else ""


def tokens_in(text: str) -> list[str]:
    return _IN_ID.findall(text)


def own_references(text: str) -> list[str]:
    """The tokens that have ended the References of our mails."""
    return re.findall(rf"{_TOKEN}\.ref@", text)


def tags_in(text: str) -> list[str]:
    return re.findall(rf"\[{_TOKEN}\]", text)


def without_tokens(text: str) -> str:
    """They prove a mail's origin, so neither the model nor staff may see them."""
    return _IN_TEXT.sub("", text)


def provider_ids(text: str) -> tuple[str, ...]:
    return tuple(_PROVIDER_ID.findall(text)[:1])


def ids_in(value: str) -> list[str]:
    """The message ids in a header, without their brackets. None of them can break a header that repeats it."""
    found: list[str] = _MESSAGE_ID.findall(value) or [word for word in value.replace(",", " ").split() if "@" in word]
    return [each for each in found if _BARE_ID.fullmatch(each)]


class Lineage(NamedTuple):
    own: str
    replied_to: list[str]
    references: list[str]

    @classmethod
    def of(cls, headers: Headers) -> "Lineage":
        own, replied_to, references = (
            ids_in(" ".join(headers.all(name))) for name in ("message-id", "in-reply-to", "references")
        )
        return cls(own[0] if own else "", replied_to, references)

    @property
    def chain(self) -> list[str]:
        """Oldest first, and ending in the parent."""
        parent = self.replied_to[:1] or self.references[-1:]
        return [each for each in dict.fromkeys(self.references) if each not in (*parent, self.own)] + parent

    @property
    def root(self) -> str:
        first = next(iter(self.chain), self.own)
        return token_in(first) or first

    def for_answer(self) -> list[str]:
        """The References of an answer to this mail."""
        chain = [*self.chain, self.own] if self.own else self.chain
        return chain[:1] + chain[1:][-_KEPT_REFERENCES:]


def named(
    lineage: Lineage, subject: str, quoted: Sequence[str], quoted_deeper: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The ids of the very message that is answered, and those of its ancestors, nearest first.

    `quoted` are the tokens in the quoted parent's own text, and `quoted_deeper` those in what it quotes in turn.
    """
    echoes = _echoed_in_headers(lineage)
    older = _our_ids_in(reversed(lineage.chain))
    older += [*quoted[1:], *quoted_deeper]
    in_references = {token_in(each) for each in lineage.chain}
    echoes += [token for token in quoted[:1] if token not in in_references]
    # A subject is handed down a whole thread, so it counts only for a token that nothing shows to be older.
    seen = {*older, *quoted}
    echoes += [token for token in tokens_in(subject) if token not in seen]
    unique = dict.fromkeys(echoes)
    return tuple(unique), tuple(each for each in dict.fromkeys(older) if each not in unique)


def _echoed_in_headers(lineage: Lineage) -> list[str]:
    chain = lineage.chain
    tokens = [token_in(each) for each in chain]
    echoes = _our_ids_in(lineage.replied_to or chain[-1:])
    if chain and tokens[-1]:
        echoes += tokens_in(" ".join(lineage.references[-1:]))
    elif len(chain) > 1 and tokens[-2] and tokens.count(tokens[-2]) == 1:
        # The parent's id was rewritten, and this ended its References. Seen twice, our Message-ID has survived,
        # and the parent is somebody's later mail.
        echoes.append(tokens[-2])
    return echoes


def _our_ids_in(message_ids: Iterable[str]) -> list[str]:
    return [found for each in message_ids for found in (*tokens_in(each), *provider_ids(each))]
