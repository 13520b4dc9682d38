"""What staff type about a ticket."""

import re

from gateway.conversation.inputs import Action

_NAMES: dict[Action, tuple[str, ...]] = {
    "claim": ("claim", "接单", "接單"),
    "note": ("note", "备注", "備註", "備注"),
    "transfer": ("transfer", "转交", "轉交"),
    "close": ("close", "结单", "結單"),
    "send": ("send", "发送", "發送"),
}
_ACTIONS = {name: action for action, names in _NAMES.items() for name in names}
_COMMAND = re.compile(rf"[/／]\s*({'|'.join(_ACTIONS)})(?![a-z])[\s:：]*", re.IGNORECASE)
# On a Chinese keyboard, the slash key gives 、.
_MISTYPED = re.compile(rf"(?<![A-Za-z0-9/]){_COMMAND.pattern}|^[、\\]|[\\＼](?:{'|'.join(_ACTIONS)})", re.IGNORECASE)


def parse(text: str) -> tuple[Action, str] | None:
    """The action and its text. None for a mistyped or misplaced command, which must not reach the customer."""
    text = text.strip()
    if command := _COMMAND.match(text):
        return _ACTIONS[command[1].casefold()], text[command.end() :]
    if not text or text[0] in "/／" or _MISTYPED.search(text):
        return None
    return "reply", text


def is_command(text: str) -> bool:
    return bool(_COMMAND.match(text.strip()))
