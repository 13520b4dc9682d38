"""Runs a gateway as a process: its event loop, its signals and its exit codes."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import structlog
import typer
from aiohttp import web

from gateway import logs
from gateway.config import Config, ConfigError, load
from gateway.services import Services
from gateway.store import Store, StoreRefused, StoreUnavailable, open_store

T = TypeVar("T")
log = structlog.get_logger()


def fail(message: str, code: int) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(code)


def configuration(file: Path, additions: dict[str, Any] | None = None) -> Config:
    try:
        config = load(file, additions)
    except ConfigError as error:
        fail(str(error), 2)
    for warning in config.warnings:
        typer.echo(f"warning: {warning}", err=True)
    return config


def check_knowledge(config: Config) -> None:
    """Read every folder as `serve` would, without calling an embeddings endpoint."""
    for name, agent in config.settings.agents.items():
        if agent.knowledge:
            from agents.knowledge.documents import read_folder
            from gateway.runtime import knowledge_faults

            try:
                with knowledge_faults(name):
                    read_folder(config.folder / agent.knowledge.folder)
            except ConfigError as error:
                fail(str(error), 2)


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
        with asyncio.Runner(loop_factory=_new_loop) as runner:
            runner.run(until_stopped())
    except ConfigError as error:
        fail(str(error), 2)
    except StoreRefused as error:
        fail(str(error), 1)
    except OSError as error:
        server = config.settings.server
        fail(f"cannot serve on {server.host}:{server.port}: {error.strerror or error}", 1)


def run(job: Coroutine[Any, Any, T]) -> T:
    """For a command that ends by itself, and whose own output says all there is to say."""
    logs.configure(logging.CRITICAL)
    try:
        return asyncio.run(job)
    except ConfigError as error:
        fail(str(error), 2)
    except (StoreRefused, StoreUnavailable) as error:
        fail(str(error), 1)


def with_store(config: Config, job: Callable[[Store], Awaitable[T]]) -> T:
    async def opened() -> T:
        store = await open_store(config.settings.store, config.folder, serving=False)
        try:
            return await job(store)
        finally:
            await store.close()

    return run(opened())


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()
