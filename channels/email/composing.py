"""Writes a mail's bytes. `EmailMessage` would encode long ids, and decode a subject into new header lines."""

import base64
from email.header import Header
from email.utils import formatdate

from channels.email import subjects, threads
from channels.email.addresses import domain_of
from channels.messages import Outbound

_FIRST_LINE = 80


def compose(message: Outbound, address: str, now: float) -> bytes:
    """`message.user` and `address` have passed `is_address`."""
    own_id, own_reference = threads.header_ids(message.id, domain_of(address))
    parent = threads.ids_in(message.context.get("parent", ""))[:1]
    references = [*threads.ids_in(message.context.get("references", "")), own_reference]
    headers = {
        "From": address,
        "To": message.user,
        "Subject": _encoded(_subject(message)),
        "Date": formatdate(now, usegmt=True).replace("GMT", "+0000"),
        "Message-ID": f"<{own_id}>",
        "In-Reply-To": "".join(f"<{each}>" for each in parent),
        "References": "\r\n ".join(f"<{each}>" for each in references),
        "Auto-Submitted": "auto-replied" if message.context else "auto-generated",
        "X-Auto-Response-Suppress": "All",
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=utf-8",
        "Content-Transfer-Encoding": "base64",
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value)
    # No "-- " above the token: clients leave a signature out of their quote.
    body = f"{message.text}\n\n{threads.tag(message.id)}\n".replace("\r\n", "\n").replace("\n", "\r\n")
    return f"{head}\r\n".encode("ascii") + base64.encodebytes(body.encode()).replace(b"\n", b"\r\n")


def _subject(message: Outbound) -> str:
    if topic := message.context.get("subject"):
        subject = f"Re: {topic[: subjects.LONGEST]}"
    else:
        first_line = message.text.strip().partition("\n")[0]
        subject = first_line if len(first_line) <= _FIRST_LINE else f"{first_line[:_FIRST_LINE]}…"
    subject = subjects.one_line(subject)
    return f"{subject} {threads.tag(message.id)}" if message.reference else subject


def _encoded(subject: str) -> str:
    if subject.isascii() and "=?" not in subject:
        return subject
    return Header(subject, "utf-8", header_name="Subject").encode(linesep="\r\n")
