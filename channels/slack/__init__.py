"""A Slack app: direct messages, and channels that mention it."""

from channels.slack.channel import Slack

__all__ = ["Slack"]
