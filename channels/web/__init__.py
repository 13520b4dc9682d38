"""A chat page and a JSON API, served by the gateway itself."""

from channels.web.channel import Web, WebSettings

__all__ = ["Web", "WebSettings"]
