"""WeCom's smart robot (智能机器人): members, 1:1 and in groups."""

from channels.wecom_bot.channel import WeComBot

__all__ = ["WeComBot"]
