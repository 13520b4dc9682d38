"""Slack's mrkdwn, in and out."""

import re

from channels import markdown

_ANGLED = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")


def escaped(text: str) -> str:
    """After this, nothing in it can mention anyone."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


_MRKDWN = markdown.Dialect(escaped, bold="*", italic="_", code="`", fence="```", link="<{url}|{label}>")


def rendered(text: str, style: str) -> str:
    return markdown.translate(text, _MRKDWN) if style == "markdown" else escaped(text)


def typed(text: str, bot: str) -> str:
    """What the person typed, without the mention of the bot."""

    def readable(found: re.Match[str]) -> str:
        target, label = found[1], found[2] or ""
        if target == f"@{bot}":
            return ""
        if target.startswith("#"):
            return f"#{label or target[1:]}"
        # Slack links what looks like an address: a typed shop.example arrives as <http://shop.example|shop.example>.
        return label if label and label in target else target

    return _ANGLED.sub(readable, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()
