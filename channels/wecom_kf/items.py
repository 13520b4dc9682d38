"""One item of a sync, as the gateway takes it."""

from channels.fields import Fields, after_second, part, string
from channels.messages import Arrival, Attachment, Bounce, Inbound, Takeover
from channels.wecom.quotes import split_quote

_CUSTOMER, _SERVICER = "3", "5"
#: By `change_type`: taken, transferred, ended, reopened.
_TAKEN = {"1": True, "2": True, "3": False, "4": True}
#: By `fail_type`: what can go once the customer writes again, and what cannot.
_HELD = {"4": "the 48 hours are over", "5": "the chat has ended", "6": "the 5 messages are used up"}
_FAILED = {
    "1": "the customer service account was deleted",
    "2": "the app is switched off",
    "8": "the company is not verified",
    "10": "the customer refuses messages",
    "11": "no member has signed in to WeCom",
    "12": "this kind of message is not allowed",
    "13": "WeCom's security limit",
}
_DESCRIBED_BY = ("title", "desc", "url", "name", "address")


def read_item(item: Fields, account: str, earliest: float) -> Arrival | None:
    """None for what needs nothing done, and for what was written before `earliest`."""
    item_id, user, kind = (string(item, name) for name in ("msgid", "external_userid", "msgtype"))
    written_at = after_second(string(item, "send_time"))
    if not item_id or (written_at and written_at < earliest):
        return None
    if kind == "event":
        return _event(item_id, part(item, "event"))
    content = part(item, kind)
    files = (Attachment(source=media),) if (media := string(content, "media_id")) else ()
    described = " ".join([f"[{kind}]", *filter(None, (string(content, name) for name in _DESCRIBED_BY))])
    text = string(content, "content") if kind == "text" else described
    if user and string(item, "origin") == _SERVICER:
        return Takeover(id=item_id, user=user, active=True, text=text)
    if not user or string(item, "origin") != _CUSTOMER:
        return None
    text, quote = split_quote("" if files else text)
    echo, _, answer = string(content, "menu_id").rpartition("_")
    clicked = answer in ("ok", "no")
    return Inbound(
        id=item_id,
        sender=user,
        text=answer if clicked else text,
        quote=quote,
        echoes=(echo,) if clicked else (),
        written_at=written_at,
        context={"account": account},
        attachments=files,
    )


def _event(item_id: str, event: Fields) -> Arrival | None:
    user, change, cause = (string(event, name) for name in ("external_userid", "change_type", "fail_type"))
    match string(event, "event_type"):
        case "session_status_change" if user and change in _TAKEN:
            return Takeover(id=item_id, user=user, active=_TAKEN[change])
        case "msg_send_fail":
            reason = _HELD.get(cause) or _FAILED.get(cause, "WeCom could not deliver it")
            return Bounce(id=item_id, echo=string(event, "fail_msgid"), reason=reason, held=cause in _HELD)
    return None
