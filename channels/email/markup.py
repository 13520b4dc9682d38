"""HTML mail as plain text, with its quoted parts marked as a plain-text client would have marked them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from lxml import etree  # type: ignore[import-untyped]

from channels.email.signatures import DELIMITER

_BLOCK = re.compile(r"p|div|h[1-6]|li|[uod]l|d[dt]|tr|table|blockquote|pre|hr|section|article|header|footer|center")
_UNSEEN = ("title", "style", "script", "template", "xml")
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_KEEPS_LINES = re.compile(r"white-space\s*:\s*pre", re.IGNORECASE)
# Gmail indents typed text with a borderless blockquote.
_INDENT = re.compile(r"border\s*:\s*none", re.IGNORECASE)
#: By id or class: elements that hold the history, and elements that it follows.
_HOLDS_HISTORY = {
    "gmail_attr",
    "yahoo_quoted",
    "protonmail_quote",
    "isreplycontent",
    "origbody",
    "ntes-mailmaster-quote",
    "olk_src_body_section",
    "zmail_extra",
    "history-quote-wrapper",
}
_PRECEDES_HISTORY = {"divrplyfwdmsg", "appendonsend", "mail-editor-reference-message-container"}
_DIVIDER = "-----Original Message-----"
_SPACES = re.compile(r"[ \t\r\n\f]+")
_DEEPEST_QUOTE = 3


class _Style(NamedTuple):
    depth: int = 0
    hidden: bool = False
    keeps_lines: bool = False


class _Writer:
    """Takes the parser's events. With no tree and no layout, time and memory follow the input's length."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._pieces: list[str] = []
        self._styles = [_Style()]
        self._in_history = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        outer, css = self._styles[-1], attributes.get("style", "")
        names = set(f"{attributes.get('id', '')} {attributes.get('class', '')}".lower().split())
        indents = _INDENT.search(css) and "border-left" not in css.lower() and attributes.get("type") != "cite"
        quotes = bool(names & _HOLDS_HISTORY) or (tag == "blockquote" and not indents)
        if tag == "br" or quotes or _BLOCK.fullmatch(tag):
            self._end_line(even_if_empty=tag == "br")
        if names & _PRECEDES_HISTORY and not self._in_history and not outer.depth:
            self._end_line()
            self._lines.append(_DIVIDER)
            self._in_history = True
        elif tag == "hr" and self._lines[-1:] != [_DIVIDER]:  # a second divider would read as an older quote
            self._pieces.append("_" * 32)
        elif tag in ("td", "th") and "".join(self._pieces[-2:]).strip():
            self._pieces.append(" | ")
        hidden = outer.hidden or tag in _UNSEEN or bool(_HIDDEN.search(css))
        keeps_lines = outer.keeps_lines or tag == "pre" or bool(_KEEPS_LINES.search(css))
        self._styles.append(_Style(outer.depth + quotes, hidden, keeps_lines))

    def end(self, tag: str) -> None:
        if len(self._styles) > 1:
            if _BLOCK.fullmatch(tag) or self._styles[-1].depth != self._styles[-2].depth:
                self._end_line()
            self._styles.pop()

    def data(self, text: str) -> None:
        style = self._styles[-1]
        if not style.hidden:
            first, *others = text.split("\n") if style.keeps_lines else [text]
            self._pieces.append(first)
            for line in others:
                self._end_line(even_if_empty=True)
                self._pieces.append(line)

    def close(self) -> str:
        self._end_line()
        return "\n".join(self._lines)

    def _end_line(self, *, even_if_empty: bool = False) -> None:
        written = _SPACES.sub(" ", "".join(self._pieces)).lstrip(" ")
        line = written if written == DELIMITER else written.rstrip(" ")
        self._pieces.clear()
        if line or even_if_empty:
            self._lines.append("> " * min(self._styles[-1].depth, _DEEPEST_QUOTE) + line)


def text_of(html: str) -> str:
    # The MIME charset has been applied, and overrides any that the page declares.
    parser = etree.HTMLParser(target=_Writer(), encoding="utf-8")
    parser.feed(html.encode() or b" ")
    text: str = parser.close()
    return text
