"""A robot callback, which is the same in both modes, as an Inbound."""

import re
from collections.abc import Awaitable, Callable

from channels.base import Malformed
from channels.fields import Fields, after_second, part, parts, string, to_json
from channels.messages import UNKNOWN_ECHO, Attachment, Inbound
from channels.wecom.quotes import split_quote

_FILES = ("image", "file", "video")

#: Stores a callback's body with this context, and gives the update for a clicked card, if it is one.
Take = Callable[[Fields, dict[str, str]], Awaitable[Fields | None]]


def sender_of(body: Fields) -> str:
    return string(part(body, "from"), "userid")


def chat_of(body: Fields) -> str:
    """Empty in a 1:1 chat."""
    return string(body, "chatid") if string(body, "chattype") == "group" else ""


def click_in(body: Fields) -> Fields:
    """Empty unless a card's button was clicked."""
    event = part(body, "event")
    is_click = string(event, "eventtype") == "template_card_event"
    return (part(event, "template_card_event") or event) if is_click else {}


def read_message(body: Fields, name: str, context: dict[str, str]) -> Inbound | None:
    """None for an event that is no click."""
    click, kind = click_in(body), string(body, "msgtype")
    if kind in ("", "stream") or (kind == "event" and not click):
        return None
    message_id, sender, chat = string(body, "msgid"), sender_of(body), chat_of(body)
    if not message_id or not sender or (string(body, "chattype") == "group" and not chat):
        raise Malformed("the message has no msgid, no sender or no chatid")
    text, quote = _typed_and_quoted(body, name, in_group=bool(chat))
    return Inbound(
        id=message_id,
        sender=sender,
        chat=chat,
        text=string(click, "event_key") if click else text,
        quote=quote,
        echoes=(string(click, "task_id") or UNKNOWN_ECHO,) if click else (),
        written_at=after_second(string(body, "create_time")),
        machine=bool(string(part(body, "compat_info"), "source")),
        context=context,
        attachments=tuple(_attachments(body)),
    )


def _typed_and_quoted(body: Fields, name: str, *, in_group: bool) -> tuple[str, str | None]:
    text, quote = split_quote(_without_mention(_text(body), name) if in_group else _text(body))
    if quoted := part(body, "quote"):
        return text, _text(quoted)
    if in_group and quote is not None:  # a mention in the flattened quote may have hidden the robot's own
        text = _without_mention(text, name)
    return text, quote


def _items(body: Fields) -> list[Fields]:
    return parts(part(body, "mixed"), "msg_item") if string(body, "msgtype") == "mixed" else [body]


def _text(body: Fields) -> str:
    contents = (part(item, string(item, "msgtype")) for item in _items(body))
    return "\n".join(text for content in contents if (text := string(content, "content")))


def _attachments(body: Fields) -> list[Attachment]:
    files = [part(item, kind) for item in _items(body) if (kind := string(item, "msgtype")) in _FILES]
    return [Attachment(source=to_json([string(file, "url"), string(file, "aeskey")])) for file in files]


def _without_mention(text: str, name: str) -> str:
    if name:
        return text.replace(f"@{name}", "", 1).strip()
    # A group's message reaches the robot only by mentioning it, so a single mention is the robot's.
    mentions = re.findall(r"(?<![A-Za-z0-9])@\S+", text)
    return text.replace(mentions[0], "", 1).strip() if len(mentions) == 1 else text
