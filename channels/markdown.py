"""An agent's Markdown in a platform's own dialect. Lists, tables and line breaks stay as they were written."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FORMATTED = re.compile(r"\*\*|`|\]\(|^#{1,6} ", re.MULTILINE)
_HEADING = re.compile(r"#{1,6} +(.*)")
_FENCE = re.compile(r"\s*```[\w+-]*\s*")


class Dialect(NamedTuple):
    #: Makes text inert.
    escape: Callable[[str], str] = str
    bold: str = ""
    #: Stands for a single *, which may also be a multiplication.
    italic: str = "*"
    code: str = ""
    #: Empty where there are no code blocks.
    fence: str = ""
    link: str = "{label} ({url})"


PLAIN = Dialect()


def is_formatted(text: str) -> bool:
    return bool(_FORMATTED.search(text))


def translate(text: str, dialect: Dialect = PLAIN) -> str:
    return "\n".join(_lines(text, dialect)) if is_formatted(text) else dialect.escape(text)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["emphasis", "backticks", "link", "image"])


def _lines(text: str, dialect: Dialect) -> Iterator[str]:
    in_code = False
    for line in text.split("\n"):
        if _FENCE.fullmatch(line):
            in_code = not in_code
            if dialect.fence:
                yield dialect.fence
        elif in_code:
            yield dialect.escape(line)
        elif heading := _HEADING.fullmatch(line):
            yield dialect.bold + _inline(heading[1], dialect._replace(bold="")) + dialect.bold
        else:
            yield _inline(line, dialect)


def _inline(line: str, dialect: Dialect) -> str:
    pieces: list[str] = []
    start, url = 0, ""
    marks = {"**": dialect.bold, "*": dialect.italic}
    for token in _parser().parseInline(line)[0].children or ():
        match token.type:
            case "link_open":
                start, url = len(pieces), str(token.attrs["href"])
            case "link_close":
                pieces[start:] = [_link("".join(pieces[start:]), url, dialect)]
            case "image":
                pieces.append(_link(dialect.escape(token.content), str(token.attrs["src"]), dialect))
            case "code_inline":
                pieces.append(dialect.code + dialect.escape(token.content) + dialect.code)
            case "text":
                # Beside Chinese punctuation, CommonMark leaves a ** unpaired that every reader pairs.
                pieces.append(
                    re.sub(r"\*\*([^*]+)\*\*", rf"{dialect.bold}\1{dialect.bold}", dialect.escape(token.content))
                )
            case _:
                pieces.append(marks.get(token.markup, token.markup))
    return "".join(pieces)


def _link(label: str, url: str, dialect: Dialect) -> str:
    """Only a link to a web page is live: other schemes can type or dial for whoever taps them."""
    is_page, url = url.startswith(("http://", "https://")), dialect.escape(url)
    if label in ("", url):
        return url
    return (dialect if is_page else PLAIN).link.format(label=label, url=url)
