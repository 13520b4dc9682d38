"""Writes a mail's bytes. `EmailMessage` would encode long ids, and decode a subject into new header lines."""

import base64
import html
import re
from email.header import Header
from email.utils import formatdate
from itertools import groupby
from urllib.parse import quote

from channels.email import subjects, threads
from channels.email.addresses import domain_of
from channels.markdown import translate
from channels.messages import Media, Outbound

_FIRST_LINE = 80
_BULLET = "· "
#: Characters of a file's name that, once encoded, still fit one header line.
_LONGEST_NAME = 75
# A message/* or multipart/* part may not be in base64.
_FILE_TYPE = re.compile(r"(?!message/|multipart/)[a-z]{1,20}/[a-z0-9.+_-]{1,120}")


def compose(message: Outbound, address: str, now: float) -> bytes:
    """`message.user` and `address` have passed `is_address`."""
    text = translate(message.text) if message.style == "markdown" else message.text
    own_id, own_reference = threads.header_ids(message.id, domain_of(address))
    parent = threads.ids_in(message.context.get("parent", ""))[:1]
    references = [*threads.ids_in(message.context.get("references", "")), own_reference]
    headers = {
        "From": address,
        "To": message.user,
        "Subject": _encoded(_subject(message, text)),
        "Date": formatdate(now, usegmt=True).replace("GMT", "+0000"),
        "Message-ID": f"<{own_id}>",
        "In-Reply-To": "".join(f"<{each}>" for each in parent),
        "References": "\r\n ".join(f"<{each}>" for each in references),
        "Auto-Submitted": "auto-replied" if message.context else "auto-generated",
        "X-Auto-Response-Suppress": "All",
        "MIME-Version": "1.0",
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value)
    # No "-- " above the token: clients leave a signature out of their quote.
    text = f"{text}\n\n{threads.tag(message.id)}\n".replace("\r\n", "\n")
    body = _text_part("plain", text)
    if message.reference:
        body = _multipart("alternative", [body, _text_part("html", _page(text))])
    if message.files:
        body = _multipart("mixed", [body, *map(_file_part, message.files)])
    return head.encode("ascii") + body


def _page(text: str) -> str:
    """A request or a ticket: its first line is the heading, and lines that start with a dot are a list."""
    heading, *lines = html.escape(text).split("\n")
    blocks = [f"<h3>{heading}</h3>"]
    for is_list, run in groupby(lines, lambda line: line.startswith(_BULLET)):
        if is_list:
            items = "".join(f"<li>{line.removeprefix(_BULLET)}</li>" for line in run)
            blocks.append(f'<ul style="margin:0 0 .5em">{items}</ul>')
        else:
            blocks.append(f'<div style="white-space:pre-wrap">{"<br>".join(run)}</div>')
    return f"<!DOCTYPE html>\n<html><body>{''.join(blocks)}</body></html>\n"


def _text_part(subtype: str, text: str) -> bytes:
    return _part(f"Content-Type: text/{subtype}; charset=utf-8", text.replace("\n", "\r\n").encode())


def _file_part(file: Media) -> bytes:
    name = subjects.one_line(file.name)[-_LONGEST_NAME:] or "file"
    kind = file.type if _FILE_TYPE.fullmatch(file.type) else "application/octet-stream"
    disposition = f"Content-Disposition: attachment;\r\n filename*=utf-8''{quote(name, safe='')}"
    return _part(f"Content-Type: {kind}\r\n{disposition}", file.data)


def _part(head: str, data: bytes) -> bytes:
    encoded = base64.encodebytes(data).replace(b"\n", b"\r\n")
    return f"{head}\r\nContent-Transfer-Encoding: base64\r\n\r\n".encode("ascii") + encoded


def _multipart(subtype: str, parts: list[bytes]) -> bytes:
    """Every part is in base64, where no line starts with a dash, so a fixed boundary is safe."""
    divider = f"--=_{subtype}".encode()
    head = f'Content-Type: multipart/{subtype}; boundary="=_{subtype}"\r\n\r\n'.encode()
    return head + b"".join(b"%s\r\n%s\r\n" % (divider, part) for part in parts) + divider + b"--\r\n"


def _subject(message: Outbound, text: str) -> str:
    if topic := message.context.get("subject"):
        subject = f"Re: {topic[: subjects.LONGEST]}"
    else:
        first_line = text.strip().partition("\n")[0]
        subject = first_line if len(first_line) <= _FIRST_LINE else f"{first_line[:_FIRST_LINE]}…"
    subject = subjects.one_line(subject)
    return f"{subject} {threads.tag(message.id)}" if message.reference else subject


def _encoded(subject: str) -> str:
    if subject.isascii() and "=?" not in subject:
        return subject
    return Header(subject, "utf-8", header_name="Subject").encode(linesep="\r\n")
