"""Keeps a route for those who hold `server.api_token`."""

import hmac

from aiohttp import web
from aiohttp.typedefs import Handler

from gateway.api.errors import ApiError
from gateway.services import Services


def is_token(services: Services, given: str) -> bool:
    token = services.config.settings.server.api_token.get_secret_value().encode()
    return bool(token) and hmac.compare_digest(given.strip().encode(errors="replace"), token)


def guarded(services: Services, handler: Handler) -> Handler:
    async def check(request: web.Request) -> web.StreamResponse:
        if not services.config.settings.server.api_token.get_secret_value():
            return ApiError(403, "this is closed until server.api_token is set").response()
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not is_token(services, given):
            return ApiError(401, "send Authorization: Bearer <api_token>", {"WWW-Authenticate": "Bearer"}).response()
        return await handler(request)

    return check
