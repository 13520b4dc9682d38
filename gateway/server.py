"""The HTTP side: one router for every channel's callbacks, the API, and the health checks."""

import asyncio

import structlog
from aiohttp import web

from channels import Forbidden, Malformed
from gateway.api.auth import guarded
from gateway.scheduler import Overloaded, Scheduler
from gateway.services import Services
from gateway.store import Entry, StoreUnavailable

#: Seconds that a caller may take to send its body.
_BODY_TIMEOUT = 60.0
log = structlog.get_logger()


def application(services: Services, scheduler: Scheduler) -> web.Application:
    async def webhook(request: web.Request) -> web.StreamResponse:
        name = request.match_info["channel"]
        if (channel := services.channels.get(name)) is None:
            raise web.HTTPNotFound(text="no channel has this name")
        try:
            channel.screen(request)
            return await channel.webhook(request, await read_body(request, channel.max_body))
        except (Forbidden, Malformed) as error:
            status = 403 if isinstance(error, Forbidden) else 400
            log.warning("webhook.refused", channel=name, status=status, reason=str(error))
            return web.Response(status=status, text=str(error))
        except StoreUnavailable as error:
            log.error("store.unavailable", channel=name, reason=str(error))
            why = f", since {error}" if isinstance(error, Overloaded) else ""
            return web.Response(
                status=503, text=f"the message was not stored{why}; send it again", headers={"Retry-After": "1"}
            )

    async def api(request: web.Request) -> web.Response:
        from gateway.api import router  # a gateway whose API is never called starts without it

        return await router.answer(request, services, scheduler)

    async def metrics(_: web.Request) -> web.Response:
        from gateway.metrics import prometheus

        return await prometheus.scrape(services)

    async def console(request: web.Request) -> web.Response:
        from gateway.console import router

        return await router.answer(request, services, scheduler)

    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def ready(_: web.Request) -> web.Response:
        try:
            async with asyncio.timeout(5):
                await services.store.put(Entry("ready", str(services.clock.now())))
        except (StoreUnavailable, TimeoutError):
            return web.Response(status=503, text="the store cannot commit")
        # Still 200: one platform's trouble must not take the others out of a load balancer.
        unhealthy = [f"\nunhealthy: {name}" for name in services.channels if services.health.faults(name)]
        return web.Response(text="".join(["ok", *unhealthy]))

    app = web.Application()
    app.router.add_route("*", "/webhooks/{channel}{rest:(?:/.*)?}", webhook)
    app.router.add_route("*", "/api/{rest:.*}", guarded(services, api))
    app.router.add_get("/metrics", guarded(services, metrics))
    app.router.add_route("*", "/console{rest:(?:/.*)?}", console)
    app.router.add_get("/healthz", alive)
    app.router.add_get("/readyz", ready)
    return app


async def read_body(request: web.Request, limit: int) -> bytes:
    if (request.content_length or 0) > limit:
        raise web.HTTPRequestEntityTooLarge(limit, request.content_length or 0)
    chunks, size = [], 0
    try:
        async with asyncio.timeout(None if request.content.is_eof() else _BODY_TIMEOUT):
            while chunk := await request.content.readany():
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit:
                    raise web.HTTPRequestEntityTooLarge(limit, size)
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
    except (web.RequestPayloadError, ConnectionError):
        raise Malformed("the body is cut off or wrongly encoded") from None
    return b"".join(chunks)
