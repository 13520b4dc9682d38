"""Short references such as #7K3Q."""

import html
import re
import secrets
import unicodedata
from collections.abc import Container
from typing import NamedTuple

from channels import markdown

#: Without 0, 1, I, L, O and U, which are misread.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
_CHARACTER = "0-9A-Za-z０-９Ａ-Ｚａ-ｚ"
#: Four characters that stand alone, with or without a # before them.
_WRITTEN = re.compile(rf"(?:([#＃]) ?|(?<![{_CHARACTER}./=_-]))([{_CHARACTER}]{{4}})(?![{_CHARACTER}])")
_HEADING = re.compile(r"[\s>*_\\]*#([0-9A-Z]{4})(?![0-9A-Za-z])")
#: What a client may hide when it shows or quotes a line.
_MARKUP = re.compile(r"^[-+>#\s]*\s|^-+|[*_~`\\]")


class Typed(NamedTuple):
    known: set[str]
    #: Something written like a reference that is none of ours, anywhere or at the very start.
    unknown: bool
    unknown_first: bool
    #: The text without the known references.
    rest: str


def new_reference(taken: Container[str]) -> str:
    while True:
        reference = "".join(secrets.choice(_ALPHABET) for _ in range(4))
        if _mixed(reference) and reference not in taken:
            return reference


def typed_in(text: str, known: Container[str]) -> Typed:
    found: set[str] = set()
    strangers: list[int] = []

    def take(match: re.Match[str]) -> str:
        reference = unicodedata.normalize("NFKC", match[2]).upper()
        at_an_end = match.start() == 0 or match.end() == len(text)
        has_hash = bool(match[1])
        if reference in known and (has_hash or at_an_end):
            found.add(reference)
            return " "
        if has_hash and (match.start() == 0 or _mixed(reference)):
            strangers.append(match.start())
        return match[0]

    text = text.strip()
    rest = _WRITTEN.sub(take, text).strip()
    return Typed(found, bool(strangers), 0 in strangers, rest.lstrip(" :：,，") if found else rest)


def without_any(text: str) -> str:
    return _WRITTEN.sub(lambda match: " " if match[1] else match[0], text)


def heading(quote: str) -> str | None:
    """The reference that a quoted message starts with. One further in may be a customer's own words."""
    found = _HEADING.match(quote)
    return found[1] if found else None


def defused(text: str) -> str:
    """For a message with no reference of its own: quoting a line that starts with one would answer the real request."""
    return "".join(f"· {line}" if _passes_for_heading(line) else line for line in text.splitlines(keepends=True))


def _passes_for_heading(line: str) -> bool:
    if "#" not in (folded := unicodedata.normalize("NFKC", html.unescape(line))):
        return False
    forms = (line, folded.upper(), markdown.translate(line))
    return any(_mixed(found) for form in forms for shown in (form, _MARKUP.sub("", form)) if (found := heading(shown)))


def _mixed(reference: str) -> bool:
    """So that it is neither a word nor a number."""
    return not reference.isalpha() and not reference.isdigit()
