"""Buttons: an action card whose links type the answer, or an interactive card from the company's own template."""

import hashlib
from urllib.parse import quote

from channels.base import Malformed
from channels.fields import Fields, parsed, part, string
from channels.messages import Inbound, Outbound

# DingTalk's markdown has no escapes.
_INERT = str.maketrans("[]<>*`_", "［］＜＞＊｀＿")
_LONGEST_VALUE = 1000


def action_card(message: Outbound) -> Fields:
    """The fields of sampleActionCard6."""
    fields = {"title": f"#{message.reference}", "text": message.text.translate(_INERT)}
    for number, button in enumerate(message.buttons, 1):
        typed = quote(f"#{message.reference} {button.answer}", safe="")
        fields[f"buttonTitle{number}"] = button.label
        fields[f"buttonUrl{number}"] = f"dtmd://dingtalkclient/sendMessage?content={typed}"
    return fields


def interactive_card(message: Outbound, template: str, robot: str) -> Fields:
    values = {"title": f"#{message.reference}", "text": _value(message.text), "status": ""}
    if message.chat:
        space = {
            "openSpaceId": f"dtv1.card//IM_GROUP.{message.chat}",
            "imGroupOpenSpaceModel": {"supportForward": False},
            "imGroupOpenDeliverModel": {"robotCode": robot},
        }
    else:
        space = {
            "openSpaceId": f"dtv1.card//IM_ROBOT.{message.user}",
            "imRobotOpenSpaceModel": {"supportForward": False},
            "imRobotOpenDeliverModel": {"spaceType": "IM_ROBOT", "robotCode": robot},
        }
    card = {"cardTemplateId": template, "outTrackId": message.id, "callbackType": "STREAM"}
    return {**card, "cardData": {"cardParamMap": values}, **space}


def closed_card(card: str, status: str) -> Fields:
    update = {"outTrackId": card, "cardData": {"cardParamMap": {"status": _value(status)}}}
    return update | {"cardUpdateOptions": {"updateCardDataByKey": True}}


def _value(text: str) -> str:
    return text.translate(_INERT).encode()[:_LONGEST_VALUE].decode(errors="ignore")


def read_click(data: object) -> Inbound:
    fields = parsed(data) or {}
    card, user = string(fields, "outTrackId"), string(fields, "userId")
    if not card or not user:
        raise Malformed("the click has no outTrackId or no userId")
    action = string(part(part(part(fields, "content"), "cardPrivateData"), "params"), "action")
    click = hashlib.sha256(f"{card} {user} {action}".encode()).hexdigest()[:32]  # it has no id of its own
    return Inbound(id=click, sender=user, text=action, echoes=(card,), clicked=True)
