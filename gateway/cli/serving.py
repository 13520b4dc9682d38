"""Runs a gateway as a process: its event loop and its signals."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable

import structlog
from aiohttp import web

from gateway import logs
from gateway.cli.basics import exit_on_faults, fail
from gateway.config import Config
from gateway.services import Services

log = structlog.get_logger()


def serve(
    config: Config,
    *,
    chaos: bool = False,
    extend: Callable[[web.Application, Services], None] | None = None,
    started: Callable[[str], None] = lambda url: log.info("gateway.started", url=url),
) -> None:
    from gateway.runtime import running

    async def until_stopped() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        async with running(config, extend=extend, chaos=chaos) as gateway:
            gc.freeze()  # what start-up has built never dies, so the collector need not walk it
            started(gateway.url)
            await stop.wait()

    logs.configure()
    try:
        with exit_on_faults(), asyncio.Runner(loop_factory=_new_loop) as runner:
            runner.run(until_stopped())
    except OSError as error:
        server = config.settings.server
        fail(f"cannot serve on {server.host}:{server.port}: {error.strerror or error}", 1)


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()
