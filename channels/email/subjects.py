"""Subjects: what a person typed into one, and what an answer keeps of it."""

import re

from channels.email.threads import token_in, without_tokens

LONGEST = 200
_REPLY = r"re|aw|sv|vs|antw|odp|res|rif|r|ynt|vá|отв|ответ|回[复覆復]|答[复覆復]|返信|회신|답장"
_FORWARD = r"fwd?|wg|tr|rv|enc|转发|轉[寄發]|転送|전달"
# Mail gateways put a tag such as [EXTERNAL] first.
_PREFIXES = re.compile(
    rf"(?:(?:[\[【][^\]】]{{0,30}}[\]】] ?)?(?:{_REPLY}|{_FORWARD}) ?(?:\[\d+\]|\(\d+\))? ?[:：] ?)+", re.IGNORECASE
)
_PLACEHOLDER = re.compile(r"[(（\[<]?(?:no subject|[无無]主[题題旨])[)）\]>]?|来自.{1,64}的邮件", re.IGNORECASE)


def one_line(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def typed(subject: str) -> str:
    """Empty if a program wrote it: ours, a reply's, a forward's, or a stand-in for none."""
    written_by_program = token_in(subject) or _PREFIXES.match(subject) or _PLACEHOLDER.fullmatch(subject)
    return "" if written_by_program else subject


def topic(subject: str) -> str:
    """Without "Re:" and our token."""
    prefixes = _PREFIXES.match(subject)
    return without_tokens(subject[prefixes.end() if prefixes else 0 :]).strip()[:LONGEST]
