"""From a mail's bytes to who wrote it, and what they newly typed. Pure: no settings, clock or network."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from fast_mail_parser import ParseError, PyMimePartMetadata, parse_email, parse_email_tree

from channels.base import Malformed
from channels.email import bounces, markup, quotes, subjects, threads
from channels.email.addresses import is_address
from channels.email.headers import Headers
from channels.email.machines import Kind, kind_by_headers, kind_by_words

#: Bytes of a whole mail and of its headers; then how much is read of its text and of its HTML.
LARGEST, LARGEST_HEAD = 40 << 20, 256 << 10
LONGEST_TEXT, MOST_LINES, LONGEST_HTML = 200_000, 5000, 2_000_000
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FROM = re.compile(rb"^from[ \t]*:(.*(?:\n[ \t].*)*)", re.IGNORECASE | re.MULTILINE)
_NAME_WITH_COMMA = re.compile(r"([^<>@]*)<([^<>]+)>")
_DELETES_SPACE = re.compile(r'text/plain.*delsp="?yes', re.DOTALL)
_INLINE_DATA = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=\s]+")


class Mail(NamedTuple):
    kind: Kind
    #: What the person newly typed in the body or, failing that, as a subject. Empty for a machine.
    text: str
    #: The same for every copy of this mail, by whichever way it came.
    id: str
    #: In lower case. Empty unless there is exactly one.
    sender: str
    sender_name: str
    subject: str
    lineage: threads.Lineage
    headers: Headers
    quote: str | None
    echoes: tuple[str, ...]
    ancestors: tuple[str, ...]
    #: Set for a final bounce of one of our mails.
    failure: bounces.Failure | None


def read_mail(raw: bytes) -> Mail:
    """Raises Malformed, with the cause, for what is not a readable mail."""
    if len(raw) > LARGEST:
        raise Malformed(f"the mail is larger than {LARGEST >> 20} MiB")
    raw = from_first_header(raw)
    end = _END_OF_HEAD.search(raw, 0, LARGEST_HEAD)
    if not end and len(raw) > LARGEST_HEAD:
        raise Malformed(f"this is not a mail, or its headers are longer than {LARGEST_HEAD >> 10} KiB")
    try:
        return _read(raw, raw[: end.start()] if end else raw)
    except ParseError as error:
        # The error's own text can quote the mail.
        raise Malformed(f"the mail's MIME structure or encoding is broken ({type(error).__name__})") from None


def from_first_header(raw: bytes) -> bytes:
    return raw.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]


def _read(raw: bytes, head: bytes) -> Mail:
    outline = parse_email(raw, mode="metadata")
    headers = Headers(outline.headers)
    if not any(name in headers for name in ("from", "to", "subject", "date", "message-id", "content-type")):
        raise Malformed("this is not a mail: it has none of a mail's headers")
    types = [Headers(part.headers).first("content-type").lower() for part in _parts(raw)]
    kind = kind_by_headers(headers, types)
    sender, name = _sender(head, headers)
    subject, lineage = subjects.one_line(outline.subject[:2000]), threads.Lineage.of(headers)
    content = _content(raw, any(map(_DELETES_SPACE.match, types))) if kind == "human" else ""
    body = quotes.split(content, sender)
    if kind == "human":
        kind = kind_by_words(headers, body.typed, content)
    quoted = threads.tokens_in(body.parent or "")
    echoes, ancestors = threads.named(lineage, subject, quoted, threads.tokens_in(body.history))
    text = threads.without_tokens(body.typed).strip() or subjects.typed(subject)
    return Mail(
        kind=kind,
        text=text if kind == "human" else "",
        id=digest(lineage.own, *lineage.replied_to, sender, outline.date, subject, " ".join(content.split())),
        sender=sender,
        sender_name=subjects.one_line(name[:200]),
        subject=subject,
        lineage=lineage,
        headers=headers,
        quote=body.parent and threads.without_tokens(body.parent).strip(),
        echoes=echoes,
        ancestors=ancestors,
        failure=bounces.failure(raw, headers) if kind == "bounce" else None,
    )


def _parts(raw: bytes) -> Iterator[PyMimePartMetadata]:
    """The mail's own. A bounce that a person attaches does not make theirs one."""
    waiting = [parse_email_tree(raw, mode="metadata")]
    while waiting:
        yield (part := waiting.pop())
        if not part.is_message:
            waiting += part.children


def _sender(head: bytes, headers: Headers) -> tuple[str, str]:
    lines = _FROM.findall(head)
    if len(lines) != 1 or len(headers.all("from")) != 1:
        return "", ""
    # The parser gives only the first address of From, but every one of To.
    listed = parse_email(b"To:" + lines[0].rstrip() + b"\r\n\r\n", mode="metadata").to
    found = [(each.address, each.display_name or "") for each in listed]
    if not found and (loose := _NAME_WITH_COMMA.fullmatch(headers.first("from"))):
        found = [(loose[2], loose[1])]
    return (found[0][0].lower(), found[0][1]) if len(found) == 1 and is_address(found[0][0]) else ("", "")


def _content(raw: bytes, is_flowed: bool) -> str:
    # Apple Mail cuts its text into a part on either side of each picture.
    mail = parse_email(raw, mode="lazy")
    text = "\n".join(mail.text_plain)
    if is_flowed:
        text = _unflowed(text[:LONGEST_TEXT])
    if not text.strip():
        text = markup.text_of(_INLINE_DATA.sub("", "\n".join(mail.text_html))[:LONGEST_HTML])
    return "\n".join(text[:LONGEST_TEXT].splitlines()[:MOST_LINES])


def _unflowed(text: str) -> str:
    """With DelSp=yes, lines break inside words and Chinese sentences, and a space is added to mark each break."""
    pieces: list[str] = []
    open_marks = None
    for line in text.splitlines():
        words = line.lstrip(">")
        marks = line[: len(line) - len(words)]
        goes_on = words.endswith(" ") and words.strip() not in ("", "--")
        piece = words.removeprefix(" ") if marks == open_marks and line != "-- " else f"\n{line}"
        pieces.append(piece[:-1] if goes_on else piece)
        open_marks = marks if goes_on else None
    return "".join(pieces)
