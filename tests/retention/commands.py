"""Runs the real commands beside a world, and looks at what is stored."""

import asyncio

from typer.testing import CliRunner

from gateway.cli import app
from gateway.retention.sweeping import SWEPT_AT

DAY = 86_400


async def replyline(world, *arguments):
    command = [*map(str, arguments), "-c", str(world.write_config())]
    running = asyncio.create_task(asyncio.to_thread(CliRunner().invoke, app, command, catch_exceptions=False))
    await world.until(running.done, step=0.2)
    await world.settle()
    return running.result()


async def stored(world):
    return "\n".join([repr(part) async for part in world.gateway.services.store.dump()])


def on_disk(world):
    return b"".join(path.read_bytes() for path in (world.folder / "data").iterdir())


async def days_pass(world, days):
    """Until the sweep at their end is over."""
    began = world.clock.now() + days * DAY
    await world.advance(days * DAY)

    async def swept():
        return float(await world.gateway.services.store.get(SWEPT_AT) or 0) >= began

    await world.until(swept)
    await world.settle()
