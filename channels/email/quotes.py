"""Separates what a person newly typed from the history that their mail program added."""

import html
import re
from typing import NamedTuple

from channels.email import markers
from channels.email.signatures import DELIMITER, more_of_the_answer, unsigned
from channels.email.threads import token_in

_ENTITY = re.compile(r"&(?:nbsp|gt|lt|amp|quot|#39);")
_LEFT_ESCAPED = re.compile(r"&nbsp;|^&gt;|@[\w.-]{3,100}&gt;", re.MULTILINE)
_INVISIBLE = str.maketrans("\xa0\u202f", "  ", "\ufeff\u200b\ufffc\0")
#: The Bat! quotes with the writer's initials, and some editors with a bar or a colon.
_RARE_MARK = re.compile(r" ?(?:[A-Z]{1,3}>|[|:](?= |$))")
_QUOTE_MARK = re.compile(r"^\s*> ?")
_REFERENCE = re.compile(r"#[0-9A-Z]{4} ")
_BLANK_LINES = re.compile(r"\n{3,}")


class Body(NamedTuple):
    typed: str
    #: The quoted mail's own text, or None without one.
    parent: str | None
    #: All of the history, with what that mail quoted in turn.
    history: str


def split(text: str, sender: str = "") -> Body:
    if _LEFT_ESCAPED.search(text):  # QQ and Coremail leave HTML's entities in the plain text
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = markers.RUN_ON.sub(_on_its_own_line, text.translate(_INVISIBLE)).lstrip("\n")
    lines = [line if line == DELIMITER else line.rstrip() for line in text.splitlines()]
    if lines and markers.REPLY_ABOVE.fullmatch(lines[0]):
        del lines[0]
    typed, history = _separate(_with_usual_marks(lines))
    typed = unsigned(typed, sender)
    if not history:
        return Body(_joined(typed), None, "")
    own = history[_after_heading(history) :]
    parent, deeper = _separate(own, find_ours=False)
    if not deeper and (end := _end_of_ours(parent)):
        below = unsigned(parent[end:], sender)
        parent, typed = parent[:end], typed + (more_of_the_answer(below) if typed else below)
    return Body(_joined(typed), _joined(parent), "\n".join(history))


def _end_of_ours(lines: list[str]) -> int:
    """Our mail ends in its token, so with no other mark, that shows where an answer below it begins."""
    ends = [index for index, line in enumerate(lines) if token_in(line)]
    return ends[-1] + 1 if ends and lines[ends[-1]].strip().startswith("[rl-") else 0


def _on_its_own_line(divider: re.Match[str]) -> str:
    before = divider.string[max(divider.start() - markers.LONGEST, 0) : divider.start()].rpartition("\n")[2]
    return divider[0] if markers.is_quoted(before) else f"\n{divider[0]}\n"


def _with_usual_marks(lines: list[str]) -> list[str]:
    """A rare mark counts only where an attribution has introduced it: elsewhere it is a table or a prompt."""
    usual: list[str] = []
    mark, above = None, ""
    for line in lines:
        found = _RARE_MARK.match(line)
        if found and not mark and markers.is_dated_attribution(above):
            mark = found[0]
        usual.append(f">{line[found.end() :]}" if found and found[0] == mark else line)
        above = line or above
    return usual


def _separate(lines: list[str], *, find_ours: bool = True) -> tuple[list[str], list[str]]:
    """The typed lines, from above, between and below marked quotes; and the history, less one level of marks."""
    typed: list[str] = []
    history: list[str] = []
    index = 0
    while index < len(lines):
        line = lines[index]
        if markers.is_quoted(line) and _is_quote(lines, index, bool(history)):
            history.append(_QUOTE_MARK.sub("", line))
        elif history and _is_wrapped_quote(lines, index):
            history.append(line)
        elif end := markers.heading_end(lines, index):
            below = markers.next_filled(lines, end)
            if below >= len(lines) or not markers.is_quoted(lines[below]) or markers.DIVIDER.match(line):
                marked = all(markers.is_quoted(each) for each in lines[below : below + 1])
                history += lines[index:end] + [_QUOTE_MARK.sub("", each) if marked else each for each in lines[end:]]
                break
            history += lines[index:end]
            index = end - 1
        else:
            typed.append(line)
        index += 1
    return _without_ours(typed) if find_ours and not history else (typed, history)


def _is_quote(lines: list[str], index: int, in_history: bool) -> bool:
    """Alone, ">300 元" or ">_<" is typed."""
    near = lines[max(index - 1, 0) : index + 2]
    return in_history or lines[index].lstrip()[1:2] in ("", " ", ">", "#") or sum(map(markers.is_quoted, near)) > 1


def _is_wrapped_quote(lines: list[str], index: int) -> bool:
    before, line, after = lines[index - 1], lines[index], lines[index + 1 : index + 2]
    if not (line.strip() and markers.is_quoted(before) and after and markers.is_quoted(after[0])):
        return False
    return markers.may_be_wrapped(before, line)


def _without_ours(lines: list[str]) -> tuple[list[str], list[str]]:
    """A request or a ticket, quoted in a form that we do not know, still runs from its reference to its token."""
    start = None
    for index, line in enumerate(lines):
        if _REFERENCE.match(line.lstrip()):
            start = index
        elif start is not None and token_in(line):
            return lines[:start], lines[start:]
    return lines, []


def _after_heading(history: list[str]) -> int:
    start = markers.next_filled(history, 0)
    end = markers.heading_end(history, start)
    if end and (below := markers.next_filled(history, end)) < len(history) and markers.DIVIDER.match(history[start]):
        return markers.heading_end(history, below) if history[below].startswith("|") else end
    return end


def _joined(lines: list[str]) -> str:
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()
