"""Tells people's mail from auto-replies and bounces, which echo our ids just as a person's reply does."""

import re
from collections.abc import Collection
from typing import Literal

from channels.email.headers import Headers, without_comments
from channels.email.threads import token_in

Kind = Literal["human", "auto", "bounce"]

_DAEMON = re.compile(r"(?:^|<)\s*(?:mail(?:er)?[-_.]?daemon|post[-_]?master)\s*(?:[@>(]|$)|<\s*>$")
_NO_REPLY = re.compile(r"(?:^|<)(?:[\w.]{1,30}[-_.+])?(?:no|do[-_.]?not)[-_.]?reply(?:[-_.+][\w.+=-]{0,60})?@")
_REPORT = re.compile(r"report-type\s*=\s*\"?(?:global-)?delivery-status")
_STATUS_PARTS = {"message/delivery-status", "message/global-delivery-status"}
_RECEIPT_PARTS = {"message/disposition-notification", "message/feedback-report"}
# A shop's customer writes "Delivery failure" too, so this only says which kind of machine wrote.
_FAILURE = re.compile(
    r"undeliver|non-?delivery|not (?:be )?delivered|returned mail|failure notice|mail system error"
    r"|delivery (?:status|fail|has failed|error|problem|notification|delayed)|unzustellbar|non remis"
    r"|退信|退回|[无無]法(?:投[递遞]|送[达達]|[传傳]递)|未送[达達]|(?:投[递遞]|[发發]送)失[败敗]|配信不能"
)
_AWAY = re.compile(
    r"(?:\[[^\]]{0,30}\] ?)?[\[【(]?(?:"
    r"(?:auto(?:matic|mated)?[- _]?(?:reply|response|answer)|auto|out of (?:the )?office(?: auto ?reply| reply)?"
    r"|automatische antwort|abwesenheitsnotiz|réponse automatique|respuesta automática|risposta automatica"
    r"|resposta automática|automatisch antwoord|automatiskt svar|autosvar|odpowiedź automatyczna"
    r"|автоматический ответ|автоответ|自動応答|自動返信|자동 회신) ?(?:[:：\])】]|- |$)"
    r"|(?:qq ?邮箱)?(?:假期)?自[动動](?:回[复覆]|答[复覆]))"
)
_AUTO_HEADERS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-auto-reply", "list-id", "list-unsubscribe")
_AUTO_VALUES = {
    "precedence": ("auto_reply", "bulk", "junk", "list"),
    "x-precedence": ("auto_reply",),
    "x-qq-auto-reply": ("true",),
    "x-apple-action": ("vacation",),
}


def classify(headers: Headers, part_types: Collection[str]) -> Kind:
    sender, subject = without_comments(headers.first("from")), headers.first("subject").lower()
    content_type = headers.first("content-type").lower()
    if _REPORT.search(content_type) or _DAEMON.search(sender) or "x-failed-recipients" in headers:
        return "bounce"
    answers_a_person = _says_auto_reply(headers, subject)
    if not (answers_a_person or _is_generated(headers, sender) or _RECEIPT_PARTS.intersection(part_types)):
        return "bounce" if _STATUS_PARTS.intersection(part_types) else "human"
    failed = _STATUS_PARTS.intersection(part_types) or (_FAILURE.search(subject) and not answers_a_person)
    return "bounce" if failed else "auto"


def _says_auto_reply(headers: Headers, subject: str) -> bool:
    return (
        bool(_AWAY.match(subject))
        or any(name in headers for name in _AUTO_HEADERS)
        or any(value.strip().lower() in values for name, values in _AUTO_VALUES.items() for value in headers.all(name))
    )


def _is_generated(headers: Headers, sender: str) -> bool:
    submitted = {without_comments(value).partition(";")[0].strip() for value in headers.all("auto-submitted")}
    return bool(
        submitted - {"no", ""}
        or headers.first("return-path").replace(" ", "").lower() in ("<>", "<mailer-daemon>")
        or headers.first("content-type").lower().startswith("multipart/report")
        or _NO_REPLY.search(sender)
        or token_in(headers.first("message-id"))  # our own, sent back by a forwarder
    )
