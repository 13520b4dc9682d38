"""What commands share: the configuration, the store, and the exit code of each kind of failure."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import typer

from gateway import logs
from gateway.config import Config, ConfigError, load
from gateway.store import SQLITE, Store, StoreRefused, StoreUnavailable, open_store

T = TypeVar("T")


def fail(message: str, code: int) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(code)


@contextmanager
def exit_on_faults() -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        fail(str(error), 2)
    except (StoreRefused, StoreUnavailable) as error:
        fail(str(error), 1)


def configuration(file: Path, additions: dict[str, Any] | None = None) -> Config:
    with exit_on_faults():
        config = load(file, additions)
    for warning in config.warnings:
        typer.echo(f"warning: {warning}", err=True)
    return config


def run(job: Coroutine[Any, Any, T]) -> T:
    """For a command that ends by itself, and whose own output says all there is to say."""
    logs.configure(logging.CRITICAL)
    with exit_on_faults():
        return asyncio.run(job)


def require_store(config: Config) -> None:
    """Opening makes an empty one, so a backup or an audit of the wrong path would look like a success."""
    url = config.settings.store
    if url.startswith(SQLITE) and not (file := config.folder / url.removeprefix(SQLITE)).exists():
        fail(f"there is no store at {file} yet; `replyline serve` makes it, or check `store` and -c", 2)


def with_store(config: Config, job: Callable[[Store], Awaitable[T]], *, may_create: bool = False) -> T:
    async def opened() -> T:
        store = await open_store(config.settings.store, config.folder, serving=False)
        try:
            return await job(store)
        finally:
            await store.close()

    if not may_create:
        require_store(config)
    return run(opened())
