"""An agent's Markdown in a platform's own dialect. Lists, tables and line breaks stay as they were written."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_FORMATTED = re.compile(r"\*\*|`|\]\(|^#{1,6} ", re.MULTILINE)
_INLINE_MARK = re.compile(r"[*`\r\0]|\]\(")
_HEADING = re.compile(r"#{1,6} +(.*)")
_FENCE = re.compile(r"\s*```[\w+-]*\s*")
#: Stars that mask or multiply, which CommonMark would pair: 138****1234, li***@shop.example, 2**8, 20*30*40.
_LITERAL_STARS = re.compile(
    r"(?<!\*)(?:\*{4,}|(?<=[0-9A-Za-z])\*{3}(?=[0-9A-Za-z@])|(?<=[0-9])\*\*(?=[0-9])|(?<=[\w)])\*(?=[\w(@]))(?!\*)"
)
_CODE_OR_LITERAL_STARS = re.compile(rf"(```.*?```|`[^`\n]*`)|{_LITERAL_STARS.pattern}", re.DOTALL)
#: Beside Chinese punctuation, CommonMark leaves a ** unpaired that every reader pairs. Not so in 张**，李**.
_UNPAIRED_BOLD = re.compile(r"(?<!\*)\*\*(?![\s，。、；：）,;:)@])([^*]+)(?<!\s)\*\*(?!\*)")
#: Each [ is scanned once for every level of brackets that the parser allows.
_DEEPEST_BRACKETS = 5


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
    return bool(_FORMATTED.search(text) and _FORMATTED.search(_LITERAL_STARS.sub(" ", text)))


def literal_stars(text: str) -> list[str]:
    """The runs of * outside code that a client's own Markdown might swallow."""
    return [found[0] for found in _CODE_OR_LITERAL_STARS.finditer(text) if not found[1]]


def with_stars_escaped(text: str) -> str:
    return _CODE_OR_LITERAL_STARS.sub(lambda found: found[1] or r"\*" * len(found[0]), text)


def translate(text: str, dialect: Dialect = PLAIN) -> str:
    return "\n".join(_lines(text, dialect)) if is_formatted(text) else dialect.escape(text)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero", {"maxNesting": _DEEPEST_BRACKETS}).enable(["emphasis", "backticks", "link", "image"])
    parser.inline.ruler.before("emphasis", "stars", _take_literal_stars)
    return parser


def _take_literal_stars(state: "StateInline", silent: bool) -> bool:
    if found := _LITERAL_STARS.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("stars", "", 0).content = found[0]
        state.pos = found.end()
    return bool(found)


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
    if not _INLINE_MARK.search(line):
        return dialect.escape(line)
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
            case "stars":
                pieces.append(token.content)
            case "text":
                pieces.append(_UNPAIRED_BOLD.sub(rf"{dialect.bold}\1{dialect.bold}", dialect.escape(token.content)))
            case _:
                pieces.append(marks.get(token.markup, token.markup))
    return "".join(pieces)


def _link(label: str, url: str, dialect: Dialect) -> str:
    """Only a link to a web page is live: other schemes can type or dial for whoever taps them."""
    is_page = url.startswith(("http://", "https://"))
    url = dialect.escape(url)
    if label in ("", url):
        return url
    return (dialect if is_page else PLAIN).link.format(label=label, url=url)
