"""WeCom's self-built app (自建应用): 1:1 chats with the company's own members."""

from channels.wecom_app.channel import WeComApp

__all__ = ["WeComApp"]
