"""llama.cpp on loopback, behind a relay that notes what the gateway sent and how the server took it."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web

from gateway.testing.server import FakeServer, free_port


class Relay(FakeServer):
    def __init__(self, upstream, http):
        self._upstream, self._http = upstream, http
        self.requests, self.statuses = [], []

    def routes(self):
        return [web.post("/v1/chat/completions", self._pass_on)]

    async def _pass_on(self, request):
        body = await request.read()
        self.requests.append(json.loads(body))
        headers = {"Content-Type": request.content_type}
        async with self._http.post(self._upstream + request.path, data=body, headers=headers) as answer:
            self.statuses.append(answer.status)
            response = web.StreamResponse(status=answer.status, headers={"Content-Type": answer.content_type})
            await response.prepare(request)
            async for chunk in answer.content.iter_any():
                await response.write(chunk)
            return response


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    if not (program := os.environ.get("LLAMA_SERVER")):
        pytest.skip("needs llama.cpp and a model; run `make real-model`")
    port, log = free_port(), tmp_path_factory.mktemp("llama") / "server.log"
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 4096 --offline".split()
    files = ["--model", os.environ["GGUF"], "--chat-template-file", Path(__file__).with_name("chat.jinja")]
    with log.open("wb") as output, subprocess.Popen([program, *options, *files], stderr=output) as process:
        yield process, f"http://127.0.0.1:{port}", log
        process.kill()


@pytest.fixture
async def server(world, llama):
    """Takes the place of the world's scripted model."""
    process, url, log = llama

    async def ready():
        assert process.poll() is None, log.read_text()
        with suppress(aiohttp.ClientError):
            async with world.http.get(f"{url}/health") as response:
                return response.status == 200

    await world.until(ready, seconds=60)
    relay = await world.serve(Relay(url, world.http))
    settings = {"base_url": f"{relay.url}/v1", "model": "small", "max_tokens": 60, "extra_body": {"temperature": 0}}
    world.config["models"]["default"] = settings
    yield relay
    assert set(relay.statuses) == {200}, log.read_text()[-2000:]
