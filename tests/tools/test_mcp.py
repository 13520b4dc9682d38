import asyncio
import os
import signal
import socket
import sys
from pathlib import Path

import pytest
from aiohttp import web

from gateway.config.document import ConfigError
from gateway.testing.server import FakeServer, free_port
from tests.tools.sources import attempts, contracts, failure_of, model_sees, offer

COMMAND = [sys.executable, str(Path(__file__).with_name("mcp_shop.py"))]


def shop(**server):
    return {
        "lookup": {"mcp": {"tool": "lookup", **server}},
        "refund": {"mcp": {"tool": "refund", **server}, "access": "write"},
    }


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture
async def url(world):
    port = free_port()
    process = await asyncio.create_subprocess_exec(*COMMAND, str(port), cwd=world.folder)

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        await world.until(listening)
        yield f"http://127.0.0.1:{port}/mcp"
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def test_stdio_tools_are_described_by_the_server_and_share_one_process(world):
    tools = contracts(world, **{name: {"mcp": {"tool": name, "command": COMMAND}} for name in ("lookup", "refund")})
    assert (tools["lookup"].description, tools["lookup"].level) == ("Find an order.", "read")
    assert (tools["refund"].input["required"], tools["refund"].level) == (["amount"], "approve")
    with pytest.raises(ConfigError, match="no tool lokup; it has: lookup, refund"):
        contracts(world, lookup={"mcp": {"tool": "lokup", "command": COMMAND}})
    offer(world, **shop(command=COMMAND))
    await world.start()

    assert '"total": 300' in await model_sees(world, "lookup", order="E1")
    assert '"amount": 5, "key": "' in await model_sees(world, "refund", amount="5")
    assert "no such order" in await model_sees(world, "lookup", order="E2")
    assert (world.folder / "starts").read_text() == ".."  # one to list, one to serve


async def test_a_dead_server_is_started_again_and_a_stubborn_one_is_killed(world):
    tools = {name: block | {"input": {}} for name, block in shop(command=COMMAND, env={"STUBBORN": "1"}).items()}
    async with attempts(world, **tools) as attempt:
        assert await failure_of(attempt("refund", amount=-1)) == ("unreachable", "", True, True)
        idle = (await attempt("lookup", order="E1"))["pid"]
        os.kill(idle, signal.SIGKILL)
        await world.until(lambda: not is_running(idle))
        for _ in range(10):  # turns of the loop, for the end of its output to be seen
            await asyncio.sleep(0)
        assert (await attempt("refund", key="k", amount=1))["key"] == "k"
        last = (await attempt("lookup", order="E1"))["pid"]
    assert not is_running(last)


async def test_http_carries_each_calls_own_headers_and_tells_sent_from_unsent(world, url):
    offer(world, **shop(url=url, headers={"Authorization": "static"}))
    await world.start()
    assert '"token": "static"' in await model_sees(world, "refund", amount=5)

    async with attempts(world, **shop(url=url)) as attempt:
        pid = (await attempt("lookup", order="E1"))["pid"]
        results = await asyncio.gather(*(attempt("refund", headers={"Authorization": t}, amount=1) for t in "abc"))
        assert [result["token"] for result in results] == ["a", "b", "c"]
        assert (await attempt("refund", amount=1))["token"] is None
        assert await failure_of(attempt("lookup", order="E2")) == ("refused", "", False, False)
        assert await failure_of(attempt("refund", amount=0)) == ("tool_error", "", False, True)
        assert await failure_of(attempt("lookup", max_bytes=9, order="E1")) == ("bad_response", "", False, True)
        assert await failure_of(attempt("refund", amount=-1)) == ("unreachable", "", True, True)
        await world.until(lambda: not is_running(pid))
        assert await failure_of(attempt("refund", amount=1)) == ("unreachable", "", True, False)


class Guard(FakeServer):
    def routes(self):
        return [web.post("/", self.refuse)]

    async def refuse(self, _):
        return web.Response(status=401)


async def test_a_rejected_token_is_unauthorized(world):
    guard = await world.serve(Guard())
    async with attempts(world, lookup={"mcp": {"tool": "x", "url": guard.url}, "input": {}}) as attempt:
        assert await failure_of(attempt("lookup")) == ("unauthorized", "401", False, False)


@pytest.mark.parametrize("command", [["./missing"], [sys.executable, "-c", "pass"]])
async def test_a_server_that_does_not_start_is_a_configuration_error(world, command):
    with pytest.raises(ConfigError, match=r"cannot list the MCP server's tools \(the MCP server did not start"):
        contracts(world, **shop(command=command))


@pytest.mark.parametrize(("extra", "module"), [("mcp", "mcp"), ("grpc", "grpc_tools")])
async def test_a_missing_extra_gives_the_pip_command(world, monkeypatch, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ConfigError, match=rf"pip install 'replyline\[{extra}\]'"):
        contracts(world, lookup={extra: {"tool": "lookup"}})
