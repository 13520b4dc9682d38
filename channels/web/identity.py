"""Who a browser is: a JSON Web Token (HS256), signed by the host site or, for a visitor, by the gateway."""

import base64
import hmac
import secrets
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from channels.base import Forbidden, Host

#: Only ids that the gateway has issued start with this.
VISITOR = "visitor-"
#: Seconds. It also catches an `exp` in milliseconds, which would never come.
LONGEST_LIFE = 366 * 86_400


class Identity(Struct, frozen=True, omit_defaults=True):
    user: Annotated[str, Meta(min_length=1, max_length=128)] = msgspec.field(name="sub")
    expires_at: float = msgspec.field(name="exp")
    name: Annotated[str, Meta(max_length=128)] = ""


def sign(identity: Identity, key: str) -> str:
    signed = _encoded(b'{"alg":"HS256","typ":"JWT"}') + "." + _encoded(msgspec.json.encode(identity))
    return f"{signed}.{_signature(signed, key)}"


class Identities:
    def __init__(self, secret: str, host: Host, *, visitors: bool) -> None:
        self._secret = secret
        self._host = host
        self._visitors = visitors
        self._own_key: str | None = None

    async def new_visitor(self) -> tuple[str, str]:
        """A new id and its token. Nothing is stored for a visitor until they write."""
        if not self._visitors:
            raise Forbidden("this chat takes no anonymous visitors; open it with a signed link")
        key = await self._visitor_key() or await self._host.update("key", lambda old: old or secrets.token_urlsafe(32))
        visitor = Identity(VISITOR + secrets.token_hex(10), int(self._host.clock.now()) + LONGEST_LIFE)
        return visitor.user, sign(visitor, key)

    async def verify(self, token: str) -> Identity:
        by_site = _is_signed(token, self._secret)
        if not by_site and not (self._visitors and _is_signed(token, await self._visitor_key())):
            raise Forbidden("the token is missing, or is not signed for this channel")
        try:
            identity = msgspec.json.decode(base64.urlsafe_b64decode(token.split(".")[1] + "=="), type=Identity)
        except (ValueError, IndexError, RecursionError) as error:
            raise Forbidden(f"the token needs the claims `sub` (a string) and `exp`: {error}") from None
        is_visitor = identity.user.lower().startswith(VISITOR)
        if (by_site and is_visitor) or not (by_site or is_visitor):
            raise Forbidden(f"ids that start with {VISITOR} are the gateway's own; sign another `sub`")
        if not identity.user.isprintable() or identity.user != identity.user.strip():
            raise Forbidden("`sub` may hold no control character, and no space at either end")
        life = identity.expires_at - self._host.clock.now()
        if life <= 0:
            raise Forbidden("the token has expired")
        if by_site and life > LONGEST_LIFE:
            raise Forbidden("`exp` is over a year away; give it in seconds since 1970")
        return identity

    async def _visitor_key(self) -> str | None:
        self._own_key = self._own_key or await self._host.recall("key")
        return self._own_key


def _is_signed(token: str, key: str | None) -> bool:
    """The header is never read, so a token has no say in the algorithm."""
    if not key or not token.isascii():
        return False
    signed, _, signature = token.rpartition(".")
    return hmac.compare_digest(signature, _signature(signed, key))


def _signature(signed: str, key: str) -> str:
    return _encoded(hmac.digest(key.encode(), signed.encode(), "sha256"))


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()
