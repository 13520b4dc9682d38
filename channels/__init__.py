"""Speaks to platforms. A channel translates; dedupe, order, retries and storage belong to the gateway."""

from channels.base import Channel, ChannelSettings, Clock, Forbidden, Host, Malformed, Rate, Settings
from channels.messages import Inbound, Outbound, Refused, RetryLater, SendResult, Sent, Unknown

__all__ = [
    "Channel",
    "ChannelSettings",
    "Clock",
    "Forbidden",
    "Host",
    "Inbound",
    "Malformed",
    "Outbound",
    "Rate",
    "Refused",
    "RetryLater",
    "SendResult",
    "Sent",
    "Settings",
    "Unknown",
]
