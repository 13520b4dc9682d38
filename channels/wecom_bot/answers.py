"""The bodies that the robot answers with, in either mode."""

from channels.fields import Fields, string
from channels.messages import Outbound
from channels.wecom.rendering import as_full_markdown

#: Replaces the draft in a stream whose answer went to the same person's later message.
SUPERSEDED = "…"


def content_of(message: Outbound) -> str:
    return as_full_markdown(message.text, message.style)


def markdown(message: Outbound) -> Fields:
    return {"msgtype": "markdown", "markdown": {"content": content_of(message)}}


def stream(stream_id: str, content: str, *, finish: bool) -> Fields:
    return {"msgtype": "stream", "stream": {"id": stream_id, "finish": finish, "content": content}}


def clicked_card(click: Fields) -> Fields:
    """A card can change only as it is clicked, before the answer is judged. So it shows the click, not a verdict."""
    card = {
        "card_type": "text_notice",
        "task_id": string(click, "task_id"),
        "main_title": {"title": "☞ " + string(click, "event_key")[:8]},
        "card_action": {"type": 1, "url": "https://work.weixin.qq.com"},  # WeCom demands one
    }
    return {"response_type": "update_template_card", "template_card": card}
