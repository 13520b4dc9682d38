"""The robot of a DingTalk internal app (企业内部应用): 1:1 chats, and groups that @ it."""

from channels.dingtalk.channel import DingTalk

__all__ = ["DingTalk"]
