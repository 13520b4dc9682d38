import asyncio
import sys
from types import SimpleNamespace

import pytest

from tests.world import REFUND_REQUEST


@pytest.fixture
def cli(world):
    """Runs the command in a process of its own, beside the gateway."""

    async def run(*arguments):
        command = (sys.executable, "-m", "gateway", *arguments, "-c", str(world.folder / "gateway.yaml"))
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
        process = await asyncio.create_subprocess_exec(*command, **pipes)
        out, err = await process.communicate()
        return SimpleNamespace(code=process.returncode, out=out.decode(), err=err.decode())

    return run


@pytest.fixture
def refund(world):
    async def run(answer="ok", text=REFUND_REQUEST, user="buyer"):
        await world.wecom.say(user, text)
        request = world.wecom.last("li")
        await world.wecom.say("li", answer, quote=request)
        return request

    return run
