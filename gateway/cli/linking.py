"""Signed links, by which the people in the configuration reach their web chats."""

import time

from yarl import URL

from channels.web import WebSettings
from channels.web.identity import Identity, sign
from gateway.cli.basics import fail
from gateway.config import Config


def link(config: Config, key: str, days: int, base: str | None) -> str:
    people, server = config.settings.people, config.settings.server
    if key not in people:
        fail(f"there is no person {key}; " + (f"write one of: {', '.join(people)}" if people else "add one"), 2)
    base = base or server.public_url
    if base is None:
        host = "127.0.0.1" if server.host in ("", "0.0.0.0", "::") else server.host
        base = str(URL.build(scheme="http", host=host, port=server.port))
    elif not base.startswith(("http://", "https://")):
        fail("--url takes a full address, such as https://chat.shop.example", 2)
    for place in map(config.locate, people[key].addresses):
        if isinstance(settings := config.channels[place.channel], WebSettings):
            break
    else:
        fail(f"{key} has no address on a web channel; add one under people.{key}.addresses", 2)
    if not (secret := settings.secret.get_secret_value()):
        fail(f"channels.{place.channel}.secret is empty; set it (`openssl rand -hex 32`), and restart", 2)
    token = sign(Identity(place.user, int(time.time()) + days * 86_400), secret)
    return f"{base.rstrip('/')}/webhooks/{place.channel}/?lang={config.settings.locale}#token={token}"
