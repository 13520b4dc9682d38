"""A robot message, which is the same in both modes, as an Inbound."""

import re

import structlog

from channels.base import Malformed
from channels.fields import Fields, parsed, part, parts, seconds, string
from channels.messages import Attachment, Inbound

#: Heads the id of a sender from outside the organisation. No member's id is let through with it.
OUTSIDER = "outside:"
_WITHHELD = "[unreadable message]"
_MENTION = re.compile(r"\s*@\S+\s*")
_DEEPEST_QUOTE = 16
log = structlog.get_logger()


def read_message(data: object, channel: str) -> Inbound | None:
    """None for an event that is no message."""
    if (fields := parsed(data)) is None:
        raise Malformed("the message is not a JSON object")
    if over_quota := bool(fields.get("errorMessage")) and not (fields.get("text") or fields.get("content")):
        log.error("dingtalk.over_quota", channel=channel, effect="DingTalk withholds every message's text; buy more")
    if not fields.keys() & {"msgId", "msgtype"}:
        return None
    if not (message_id := string(fields, "msgId")):
        raise Malformed("the message has no msgId")
    sender, chat = _sender(fields), _chat(fields)
    written_at = seconds(string(fields, "createAt"))
    key = string(fields, "originalProcessQueryKey")
    return Inbound(
        id=message_id,
        sender=sender,
        sender_name=string(fields, "senderNick"),
        chat=chat,
        text=_WITHHELD if over_quota else _text(fields, in_group=bool(chat)).strip(),
        written_at=written_at and written_at + 0.001,  # the end of that millisecond
        echoes=(key,) if key else (),
        quote=_quote(fields),
        machine=_is_by_robot(fields, string(fields, "chatbotUserId")),
        context=_session(fields) if sender.startswith(OUTSIDER) else {},
        attachments=_attachments(fields),
    )


def _sender(fields: Fields) -> str:
    staff_id = string(fields, "senderStaffId")
    # A staff id is unique in one organisation only: another's "li01" is not ours.
    corps = {string(fields, "senderCorpId"), string(fields, "chatbotCorpId")} - {""}
    if staff_id and len(corps) < 2 and not staff_id.startswith(OUTSIDER):
        return staff_id
    if not (opaque_id := string(fields, "senderId")):
        raise Malformed("the message has no senderId")
    return OUTSIDER + opaque_id


def _chat(fields: Fields) -> str:
    kind, chat = string(fields, "conversationType"), string(fields, "conversationId")
    if kind == "1":
        return ""
    if kind != "2" or not chat:
        raise Malformed("the message needs conversationType 1, or 2 and a conversationId")
    return chat


def _session(fields: Fields) -> dict[str, str]:
    return {"session": string(fields, "sessionWebhook"), "until": string(fields, "sessionWebhookExpiredTime")}


def _text(fields: Fields, *, in_group: bool) -> str:
    kind, content = string(fields, "msgtype"), part(fields, "content")
    if kind == "text":
        if (text := parsed(fields.get("text"))) is None:
            raise Malformed("the text message has no text")
        return string(text, "content")
    if kind == "richText" and isinstance(content.get("richText"), list):
        return _rich_text(parts(content, "richText"), in_group=in_group)
    if kind == "audio" and (transcript := string(content, "recognition")):
        return transcript
    return "" if string(content, "downloadCode") else f"[{kind or 'unknown'}]"


def _attachments(fields: Fields) -> tuple[Attachment, ...]:
    content = part(fields, "content")
    if string(content, "recognition"):  # the transcript stands for the voice
        return ()
    files = _files_in(content)
    # In a group, a file reaches the robot only by being quoted.
    if (replied := _replied(fields)) and not _is_by_robot(replied, string(fields, "chatbotUserId")):
        files += _files_in(part(replied, "content"))
    return tuple(files)


def _files_in(content: Fields) -> list[Attachment]:
    pieces = [content, *parts(content, "richText")]
    return [Attachment(string(each, "fileName"), code) for each in pieces if (code := string(each, "downloadCode"))]


def _rich_text(segments: list[Fields], *, in_group: bool) -> str:
    segments = [segment for segment in segments if "downloadCode" not in segment]
    pieces = [string(s, "text") if "text" in s else f"[{string(s, 'type') or 'unknown'}]" for s in segments]
    mentions = [piece for piece in pieces if _MENTION.fullmatch(piece)]
    # The robot is not told its own name. Only a group message's single mention is sure to be of it.
    if in_group and len(mentions) == 1:
        pieces.remove(mentions[0])
    return "".join(pieces)


def _quote_holders(fields: Fields) -> tuple[Fields, ...]:
    """Where a quote is described depends on the kind of reply."""
    return part(fields, "text"), part(fields, "content"), fields


def _replied(fields: Fields) -> Fields:
    """The quoted message. Empty if there is none, or DingTalk left it out."""
    for holder in _quote_holders(fields):
        if replied := part(holder, "repliedMsg"):
            return replied
    return {}


def _quote(fields: Fields) -> str | None:
    if replied := _replied(fields):
        content = replied.get("content")
        # Anyone can write a message that starts like a request of ours.
        return _words(parsed(content) or content) if _is_by_robot(replied, string(fields, "chatbotUserId")) else ""
    signs = ("isReplyMsg", "repliedMsg", "originalMsgId", "originalProcessQueryKey")
    return "" if any(holder.get(sign) for holder in _quote_holders(fields) for sign in signs) else None


def _is_by_robot(message: Fields, robot: str) -> bool:
    return bool(robot) and string(message, "senderId") == robot


def _words(node: object, depth: int = 0) -> str:
    """A quoted body comes as text, as a title, as rich text or as a card's tree of elements."""
    if isinstance(node, str):
        return node
    if depth < _DEEPEST_QUOTE and isinstance(node, list):
        return "\n".join(filter(None, (_words(child, depth + 1) for child in node)))
    if depth < _DEEPEST_QUOTE and isinstance(node, dict):
        if node.get("elementType") == "TEXT":
            return string(node, "value")
        for name in ("text", "content", "title", "richText", "cardContent", "children"):
            if words := _words(node.get(name), depth + 1):
                return words
    return ""
