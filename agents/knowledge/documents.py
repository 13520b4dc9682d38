"""Reads a folder into paragraphs."""

import hashlib
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt

from agents.knowledge.paragraph import Paragraph
from agents.knowledge.tables import csv_entries, xlsx_entries

MOST_MEGABYTES = 20
MOST_PARAGRAPHS = 100_000
LONGEST_PARAGRAPH = 2_000
_UNREADABLE = {".xls", ".doc", ".docx", ".pdf"}
_READABLE = {".md", ".markdown", ".txt", ".csv", ".tsv", ".xlsx"}
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:.*\n){0,50}?---\n")
_QUESTION = re.compile(r"^(?:Q|问|问题)[0-9]*[:：] *(.+)\n+(?:A|答|答案)[0-9]*[:：] *", re.M)


def read_folder(folder: Path) -> list[Paragraph]:
    if not folder.is_dir():
        raise ValueError(f"{folder}: there is no such folder")
    found: dict[str, Paragraph] = {}
    for file in sorted(folder.rglob("*")):
        relative = file.relative_to(folder)
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)
        if hidden or file.suffix.lower() not in _READABLE | _UNREADABLE or not file.is_file():
            continue
        try:
            for title, body in _entries(file):
                found |= {one.id: one for one in _paragraphs(relative.as_posix(), _tidy(title), _tidy(body))}
                if len(found) > MOST_PARAGRAPHS:
                    raise ValueError(f"the folder has more than {MOST_PARAGRAPHS:,} paragraphs")
        except (ValueError, OSError) as error:
            raise ValueError(f"{file}: {getattr(error, 'strerror', None) or error}") from None
    if not found:
        raise ValueError(f"{folder}: no Markdown, text, CSV or xlsx file here has any content")
    return list(found.values())


def _entries(file: Path) -> Iterator[tuple[str, str]]:
    kind = file.suffix.lower()
    if kind in _UNREADABLE:
        raise ValueError("this format is not read; save it as Markdown, text, CSV or xlsx")
    if file.stat().st_size > MOST_MEGABYTES * 2**20:
        raise ValueError(f"larger than {MOST_MEGABYTES} MB; split it")
    if kind == ".xlsx":
        return xlsx_entries(file)
    try:
        text = file.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f'line {line}: not UTF-8; save it as UTF-8 (in Excel, "CSV UTF-8" or xlsx)') from None
    if "\0" in text:
        raise ValueError("not UTF-8 text; save it as UTF-8")
    if kind in (".csv", ".tsv"):
        return csv_entries(text)
    text = _tidy(text) + "\n"
    return _plain(text) if kind == ".txt" else _markdown(text)


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u200b", "").replace("\ufeff", "")
    return "\n".join(line.rstrip() for line in text.splitlines()).strip()


def _plain(text: str) -> Iterator[tuple[str, str]]:
    opening, *pairs = _QUESTION.split(text)
    for block in opening.split("\n\n"):
        first, _, rest = block.strip().partition("\n")
        yield (first, rest) if rest and first.endswith(("?", "？")) else ("", block)
    yield from zip(pairs[::2], pairs[1::2], strict=True)


def _markdown(text: str) -> Iterator[tuple[str, str]]:
    """A section is kept whole, so that a list stays with the line that introduces it."""
    lines = re.sub(r"<!--(?:(?!<!--).)*?-->", "", _FRONT_MATTER.sub("", text), flags=re.S).split("\n")
    tokens = MarkdownIt().disable("inline").parse("\n".join(lines))
    title, start = "", 0
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.map:
            yield from _section(title, "\n".join(lines[start : token.map[0]]))
            title, start = tokens[at + 1].content, token.map[1]
    yield from _section(title, "\n".join(lines[start:]))


def _section(title: str, body: str) -> Iterator[tuple[str, str]]:
    if title and not _QUESTION.search(body):
        yield title, body
    else:
        yield from ((question or title, answer) for question, answer in _plain(body))


def _paragraphs(document: str, title: str, body: str) -> Iterator[Paragraph]:
    title = title[:LONGEST_PARAGRAPH]
    source = " › ".join([document, *title.splitlines()[:1]])
    for answer in _pieces(body):
        text = f"{title}\n{answer}".strip()
        yield Paragraph(f"{document}#{hashlib.sha256(text.encode()).hexdigest()[:10]}", source, text, answer, title)


def _pieces(body: str) -> list[str]:
    pieces: list[str] = []
    for block in filter(None, re.split(r"\n{2,}", body)):
        if len(block) > LONGEST_PARAGRAPH:
            pieces += textwrap.wrap(block, LONGEST_PARAGRAPH, replace_whitespace=False)
        elif pieces and len(pieces[-1]) + len(block) + 2 <= LONGEST_PARAGRAPH:
            pieces[-1] += f"\n\n{block}"
        else:
            pieces.append(block)
    return pieces
