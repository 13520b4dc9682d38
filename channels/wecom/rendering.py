"""Text and cards as WeCom takes them."""

import re
from typing import Any

from channels import markdown
from channels.messages import Outbound

# <a href>, <font>, <think> and <@all> work even in plain text.
_TAG = re.compile(r"<(?=[@/]|a\s|font|think)", re.IGNORECASE)
_ACTIVE = re.compile(r"[\\*`~|\[\]]|(?<!\w)_|_(?!\w)")
# A client fetches a picture's address unasked.
_PICTURE = re.compile(r"(?<!!)!+\[")
_LONGEST_CARD_TEXT = 160
_PRIMARY_BUTTON, _OTHER_BUTTON = 1, 2


def inert(text: str) -> str:
    """The last step of rendering, since dropping markup can join the pieces of a tag."""
    return _TAG.sub("<\u200b", text) if "<" in text else text


_BASIC = markdown.Dialect(bold="**", code="`", link="[{label}]({url})")


def text_or_markdown(text: str, style: str) -> tuple[str, str]:
    """The message type and its content. WeChat's plug-in shows no markdown, so text is used wherever it will do."""
    # This markdown has no italics to swallow a single *, and no escapes to save a longer run.
    if style == "markdown" and markdown.is_formatted(text) and set(markdown.literal_stars(text)) <= {"*"}:
        return "markdown", inert(_PICTURE.sub("[", markdown.translate(text, _BASIC)))
    return "text", as_text(text, style)


def as_text(text: str, style: str) -> str:
    return inert(markdown.translate(text) if style == "markdown" else text)


def as_full_markdown(text: str, style: str) -> str:
    """For the smart robot, which has no plain text."""
    if style == "markdown":
        return inert(_PICTURE.sub("[", markdown.with_stars_escaped(text)))
    return inert(_ACTIVE.sub(r"\\\g<0>", text)).replace("\n", "  \n")


def card(message: Outbound) -> dict[str, Any]:
    buttons = [
        {"text": button.label, "style": _OTHER_BUTTON if index else _PRIMARY_BUTTON, "key": button.answer}
        for index, button in enumerate(message.buttons)
    ]
    fields = {
        "card_type": "button_interaction",
        "task_id": message.id,
        "button_list": buttons,
        "main_title": {"title": f"#{message.reference}"},
        "sub_title_text": message.text[:_LONGEST_CARD_TEXT],
    }
    return {"msgtype": "template_card", "template_card": fields}
