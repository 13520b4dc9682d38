"""The commands that erase, back up and restore what is stored."""

import asyncio
import time
from contextlib import AsyncExitStack
from pathlib import Path

import typer

from gateway.cli.basics import fail, run, with_store
from gateway.cli.progress import progress
from gateway.config import Config
from gateway.places import Place
from gateway.retention import forgetting
from gateway.store import Store, StoreRefused, archive, open_store

#: Seconds in which a serving node has taken a request up.
_PICKED_UP_IN = 3.0


def forget(config: Config, address: str) -> None:
    channel, _, user = address.partition(":")
    if not channel or not user.strip():
        fail("write the address as <channel name>:<user id>, such as mail:ann@example.com", 2)
    address = (config.locate(address) if channel in config.channels else Place(channel, user.strip())).address
    with progress("Erasing"):
        report = with_store(config, lambda store: _forgotten(config, store, address))
    if report.conversations:
        typer.echo(f"Erased {address} (conversations: {report.conversations}, desks with copies: {report.desks}).")
    if report.linked:
        typer.echo(f"The same customer also has {', '.join(report.linked)}. Forget each that is the same person.")
    if report.open:
        outcome = "The rest was not erased" if report.conversations else "Nothing was erased"
        fail(f"{outcome}. Decide or close these, and run it again:\n" + "\n".join(f"  {m}" for m in report.open), 1)
    if report.not_scrubbed:
        fail(f"Fragments may be left in the store's file ({report.not_scrubbed}). Fix that, and run it again.", 1)
    if report.busy:
        fail(f"Not finished, since these stayed busy: {', '.join(report.busy)}. Run it again.", 1)
    if not report.conversations:
        fail(f"{address} has no conversation here. Check the channel's name and the user id.", 1)


async def _forgotten(config: Config, store: Store, address: str) -> forgetting.Report:
    request, began = None, time.monotonic()
    while not (request and (report := await forgetting.report_on(store, request))):
        request = request or await forgetting.request(store, address)
        await asyncio.sleep(0.1)
        if time.monotonic() - began > _PICKED_UP_IN:
            await _stand_in(config, store)
            await asyncio.sleep(0.5)
    return report


async def _stand_in(config: Config, store: Store) -> None:
    """Be the gateway for as long as the erasing takes, unless one holds the store."""
    from gateway.runtime import DRAIN_SECONDS, assembled

    async with AsyncExitStack() as stack:
        try:
            services, scheduler = await stack.enter_async_context(assembled(config, serving=True))
        except StoreRefused:
            await archive.refuse_if_unfinished(store)
            return
        stack.push_async_callback(scheduler.drain, DRAIN_SECONDS)
        await forgetting.carry_out(services, scheduler)


def backup(config: Config, file: Path) -> None:
    if file.exists():
        fail(f"{file} exists, and a backup overwrites nothing; name a new file", 2)
    try:
        with progress("Written: {:,}") as note:
            count = with_store(config, lambda store: archive.write(store, file, note))
    except OSError as error:
        fail(f"cannot write {file}: {error.strerror or error}", 1)
    typer.echo(f"Wrote {count:,} items to {file}.")


def restore(config: Config, file: Path) -> None:
    async def restored() -> int:
        with progress("Checked: {:,}") as note:
            count = archive.verify(file, note)
        store = await open_store(config.settings.store, config.folder, serving=True)
        try:
            with progress(f"Restored: {{:,}} of {count:,}") as note:
                await archive.restore(store, file, note)
        finally:
            await store.close()
        return count

    try:
        typer.echo(f"Restored {run(restored()):,} items.")
    except OSError as error:
        fail(f"cannot read {file}: {error.strerror or error}", 1)
