"""The files in a mail."""

import mimetypes

from fast_mail_parser import DecodeError, PyLazyAttachment, parse_email

from channels.email.reading import from_first_header
from channels.email.subjects import one_line
from channels.messages import LARGEST_FILE, Attachment, Media

MOST_FILES = 20
_SEALS = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")


def files_in(raw: bytes, *, is_whole: bool) -> list[Media | Attachment]:
    """One that is too large, broken or cut short is only named. `raw` has passed `read_mail`."""
    parts = [
        part for part in parse_email(from_first_header(raw), mode="lazy").attachments if part.mimetype not in _SEALS
    ]
    return [_file(part, is_whole=is_whole or part is not parts[-1]) for part in parts[:MOST_FILES]]


def _file(part: PyLazyAttachment, *, is_whole: bool) -> Media | Attachment:
    name = one_line(part.filename.replace("\\", "/").rpartition("/")[2][-200:]) or "file"
    kind = part.mimetype
    if kind == "application/octet-stream":  # as QQ and Foxmail label even a photo
        kind = mimetypes.guess_type(name)[0] or kind
    try:
        if is_whole and len(part.content) <= LARGEST_FILE:
            return Media(name, kind, part.content)
        return Attachment(name=name, type=kind, size=len(part.content) if is_whole else 0)
    except DecodeError:
        return Attachment(name=name, type=kind)
