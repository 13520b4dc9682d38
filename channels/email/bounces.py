"""Which of our mails a bounce gives up on. A warning that delivery is delayed gives up on none."""

import re
from typing import NamedTuple

from fast_mail_parser import parse_email

from channels.email import threads
from channels.email.headers import Headers

#: Characters read of each part. A returned mail's headers come first.
_START = 100_000
_ACTION = re.compile(r"^action[ \t]*:[ \t]*(\w+)", re.IGNORECASE | re.MULTILINE)
_STATUS = re.compile(
    r"(?:^status[ \t]*:[ \t]*|\b[45]\d\d[ -]#?)([45]\.\d{1,3}\.\d{1,3})\b", re.IGNORECASE | re.MULTILINE
)
_DELAYED = re.compile(
    r"^warning\b|\(delay\)|\bdelayed (?:mail|delivery)|(?:delivery|message) (?:is |has been )?delayed"
    r"|warning (?:message )?only|still being retried"
    r"|not yet been delivered|will (?:retry|be retried|(?:keep|continue) (?:trying|to try))"
    r"|(?:投递|传递|发送|邮件)已?被?延[迟遲]|(?:继续|再次)(?:尝试|重试)",
    re.IGNORECASE,
)
_RETURNED = re.compile(r"^[> ]*(?:received|return-path|message-id|subject)[ \t]*:", re.IGNORECASE | re.MULTILINE)
# QQ moves our id to X-OQ-MSGID.
_OWN_ID = re.compile(r"^[> ]*(?:message-id|x-oq-msgid)[ \t]*:\s*(\S+)", re.IGNORECASE | re.MULTILINE)


class Failure(NamedTuple):
    echo: str
    #: A bounce's own words can repeat the mail's text, so this holds only the code.
    reason: str


def failure(raw: bytes, headers: Headers) -> Failure | None:
    mail = parse_email(raw, mode="lazy")
    notice = "\n".join(mail.text_plain or mail.text_html)[:_START]
    parts = [part for part in mail.attachments if part.mimetype.startswith(("message/", "text/"))]
    report = "\n".join([*(part.content[:_START].decode(errors="replace") for part in parts[:5]), notice])
    if actions := {action.lower() for action in _ACTION.findall(report)}:
        is_final = "failed" in actions
    else:
        is_final = not (_DELAYED.search(headers.first("subject")) or _DELAYED.search(_RETURNED.split(notice, 1)[0]))
    if not is_final or not (echo := _echo(report, headers)):
        return None
    status = _STATUS.search(report)
    return Failure(echo, f"the mail bounced ({status[1]})" if status else "the mail bounced")


def _echo(report: str, headers: Headers) -> str:
    """The returned mail's References name our earlier mails too, so not just any token will do."""
    own_ids = " ".join([*_OWN_ID.findall(report), headers.first("in-reply-to")])
    found = [
        *threads.tokens_in(own_ids),
        *threads.own_references(f"{headers.first('references')} {report}")[-1:],
        *threads.provider_ids(own_ids),
        *threads.tags_in(f"{report} {headers.first('subject')}"),
    ]
    return found[0] if found else ""
