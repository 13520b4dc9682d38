"""Imports and checks OpenAPI files, and calls Swagger's Petstore: python -m benchmarks.openapi FOLDER

FOLDER holds the files, among them swagger-petstore.yaml. Generated files show how the time grows.
"""

import asyncio
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from aiohttp import web

from agents.tools.output import OutputContract
from agents.tools.sources.base import Attempt, Connections
from agents.tools.sources.registry import open_source
from gateway.config import load
from gateway.testing import FakeServer

PET = {"id": 7, "name": "Rex", "photoUrls": [], "status": "available"}
# The tool, its arguments, and the request that the file asks for.
CALLS = [
    ("addPet", PET, ("POST", "/pet", PET)),
    ("getPetById", {"petId": 7}, ("GET", "/pet/7", None)),
    ("findPetsByTags", {"tags": ["a", "b"]}, ("GET", "/pet/findByTags?tags=a&tags=b", None)),
    ("updatePetWithForm", {"petId": 7, "name": "Max"}, ("POST", "/pet/7?name=Max", None)),
    ("createUsersWithListInput", {"body": [{"id": 1}]}, ("POST", "/user/createWithList", [{"id": 1}])),
    ("deletePet", {"petId": 7}, ("DELETE", "/pet/7", None)),
]


class Petstore(FakeServer):
    def routes(self):
        return [web.route("*", "/{rest:.*}", self._answer)]

    async def _answer(self, request):
        self.last = (request.method, request.raw_path, json.loads(await request.text() or "null"))
        return web.json_response([PET] if "findBy" in request.path else PET)


def timed(*arguments):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "gateway", *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[:2000])
    return done, time.perf_counter() - start


def imported(spec, config, *options):
    done, importing = timed("tools", "import", spec, *options)
    names = list(yaml.load(done.stdout, yaml.CBaseLoader)["tools"])
    rest = {
        "channels": {"web": {"type": "web"}},
        "people": {"wang": {"name": "Wang", "teams": ["support"], "addresses": ["web:wang"]}},
        "agents": {"shop": {"instructions": "Help.", "tools": names}},
    }
    config.write_text(done.stdout + yaml.dump(rest))
    _, checking = timed("check", "-c", config)
    skipped = done.stderr.count("skipped ")
    print(f"{spec.name}: {len(names)} tools, {skipped} skipped, import {importing:.1f} s, check {checking:.1f} s")


def generated(folder, count):
    """Each schema refers to three others, so that none can be expanded in full."""

    def link(number):
        return {"$ref": f"#/components/schemas/S{number % count}"}

    schemas = {
        f"S{n}": {
            "type": "object",
            "properties": {"name": {"type": "string"}} | {f"p{k}": link(n + k) for k in (1, 2, 3)},
        }
        for n in range(count)
    }
    paths = {
        f"/r{n}": {"get": {"responses": {"200": {"content": {"application/json": {"schema": link(n)}}}}}}
        for n in range(count)
    }
    spec = folder / f"generated-{count}.json"
    spec.write_text(json.dumps({"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}}))
    return spec


async def call_petstore(spec, config):
    store, connections = await Petstore().start(), Connections(config.parent)
    try:
        imported(spec, config, "--base-url", store.url)
        tools = load(config).settings.tools
        for name, arguments, expected in CALLS:
            result = await open_source(tools[name], connections)(arguments, Attempt(None, {}, 1 << 20))
            assert store.last == expected, store.last
            print(name, OutputContract(tools[name].output).conforming(result) if tools[name].output else "answered")
    finally:
        await connections.close()
        await store.stop()


def main(folder):
    with TemporaryDirectory() as scratch:
        config = Path(scratch, "gateway.yaml")
        for spec in sorted(each for each in folder.iterdir() if each.suffix in (".json", ".yaml")):
            imported(spec, config)
        asyncio.run(call_petstore(folder / "swagger-petstore.yaml", config))
        for count in (1000, 4000):
            imported(generated(config.parent, count), config)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
