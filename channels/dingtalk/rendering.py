"""Text as DingTalk takes it."""

import re
from typing import Literal, NamedTuple

from channels import markdown

_TITLE_LENGTH = 40
_FENCE = re.compile(r"\s*(?:```|~~~)")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|[0-9]{1,9}[.)])\s")
# A link that is not to a web page, a link defined elsewhere, HTML, or a picture.
# A dtmd:// link types for whoever taps it.
_ACTIVE = re.compile(r"\]\((?!https?://)|\]:|<[A-Za-z]|!\[")


class Rendered(NamedTuple):
    kind: Literal["text", "markdown"]
    fields: dict[str, str]


def render(text: str, style: str) -> Rendered:
    """DingTalk documents no escapes for its markdown, so whatever must arrive letter for letter goes as text."""
    if style == "plain" or _ACTIVE.search(text) or markdown.literal_stars(text):
        return Rendered("text", {"content": text})
    return Rendered("markdown", {"title": _title(text), "text": _with_line_breaks(text)})


def _title(text: str) -> str:
    """The notification's preview, and at times all that a quote brings back. It keeps a leading reference."""
    line = text.lstrip().partition("\n")[0][: _TITLE_LENGTH * 4]
    return re.sub(r"^(?:#+ |[>*\s-])+|\*\*|`", "", line)[:_TITLE_LENGTH].strip() or "…"


def _with_line_breaks(text: str) -> str:
    """A single line break is shown as a space, except in code, a table or a list."""
    lines: list[str] = []
    in_code = False
    for line in text.replace("\r\n", "\n").split("\n"):
        if lines and not in_code and lines[-1].strip() and line.strip() and not _belong_together(lines[-1], line):
            lines.append("")
        lines.append(line)
        if _FENCE.match(line) and line.count("```") < 2:  # two open and close on the same line
            in_code = not in_code
    return "\n".join(lines)


def _belong_together(above: str, line: str) -> bool:
    return ("|" in above and "|" in line) or bool(_LIST_ITEM.match(above) and _LIST_ITEM.match(line))
