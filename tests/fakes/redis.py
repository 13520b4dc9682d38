"""Real redis-server processes on loopback ports."""

import asyncio
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest
from redis import Redis, RedisError

from tests.fakes.server import free_port


class RedisServer:
    def __init__(self, folder, *options):
        self.folder, self.port, self.options = folder, free_port(), options
        self.url = f"redis://127.0.0.1:{self.port}/0"

    async def start(self):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not installed")
        self.folder.mkdir(parents=True, exist_ok=True)
        durable = ("--appendonly", "yes", "--appendfsync", "always", "--save", "")
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), *durable, *self.options]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        await self.until(lambda client: client.ping())
        return self

    async def stop(self):
        self.process.kill()
        self.process.wait()

    def client(self):
        return Redis("127.0.0.1", self.port, decode_responses=True, protocol=2)

    async def until(self, condition):
        async with asyncio.timeout(30):
            while True:
                with (
                    suppress(RedisError, OSError),
                    socket.create_connection(("127.0.0.1", self.port)),
                    self.client() as client,
                ):
                    if condition(client):
                        return
                await asyncio.sleep(0.02)


class RedisCluster:
    """Three primaries."""

    def __init__(self, folder):
        self.buses = [str(free_port()) for _ in range(3)]
        self.servers = [
            RedisServer(folder / bus, "--cluster-enabled", "yes", "--cluster-port", bus) for bus in self.buses
        ]
        self.url = self.servers[0].url

    async def start(self):
        for number, server in enumerate(self.servers):
            with (await server.start()).client() as client:
                client.execute_command("CLUSTER", "ADDSLOTSRANGE", number * 5462, min(number * 5462 + 5461, 16383))
                client.execute_command("CLUSTER", "MEET", "127.0.0.1", self.servers[0].port, self.buses[0])
        for server in self.servers:
            await server.until(lambda client: "cluster_state:ok" in client.execute_command("CLUSTER", "INFO"))
        return self

    async def stop(self):
        for server in self.servers:
            await server.stop()
