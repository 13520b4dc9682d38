"""WeChat customer service (微信客服): shoppers who write from WeChat."""

from channels.wecom_kf.channel import WeComKf

__all__ = ["WeComKf"]
