"""The processes of a run, and what is done to them. Linux only."""

import asyncio
import resource
import signal
import time
from contextlib import contextmanager, suppress

from benchmarks.faults.outside import PROBE
from benchmarks.faults.seen import Asked, Fault
from gateway.store.redis_node import LEASE


class Nodes:
    def __init__(self, world, seen, people, redis, module):
        """`redis` is None on SQLite."""
        self.urls, self._processes = [], []
        self._world, self._seen, self._people, self._redis, self._module = world, seen, people, redis, module

    async def start(self, number):
        # The model learns from this which node is asking.
        self._world.config["models"]["default"]["model"] = str(number)
        await self._world.spawn(self._module)
        self.urls[number : number + 1], self._processes[number : number + 1] = [self._world.url], [self._world.process]

    async def stop(self):
        for process in self._processes:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def kill(self):
        number, mark = await self._catch_at_work()
        with self._fault("kill -9") as fault:
            self._processes[number].kill()
            await self._processes[number].wait()
        if not self._redis:
            await self.start(number)
        await self._time_takeover(fault, mark)
        if self._redis:
            await self.start(number)

    async def freeze(self):
        number, mark = await self._catch_at_work()
        with self._fault("freeze") as fault:
            self._processes[number].send_signal(signal.SIGSTOP)
            waits = [self._time_takeover(fault, mark)] if self._redis else []
            await asyncio.gather(asyncio.sleep(LEASE + 2), *waits)
            self._processes[number].send_signal(signal.SIGCONT)

    async def restart_redis(self, seconds=0.5):
        with self._fault("Redis restart"):
            await self._redis.stop()
            await asyncio.sleep(seconds)
            await self._redis.start()

    async def lose_redis(self):
        """For so long that every lease runs out."""
        await self.restart_redis(LEASE + 1)

    async def fill_disk(self):
        """A limit on the size of the files of the process that stores."""
        with self._fault("full disk"):
            await (self._fill_under_redis() if self._redis else self._fill_under_sqlite())

    async def _fill_under_sqlite(self):
        pid = self._processes[0].pid
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, before[1]))
        await self._world.until(self._cannot_store)
        await asyncio.sleep(2)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)

    async def _cannot_store(self):
        async with self._world.http.get(f"{self.urls[0]}/readyz") as response:
            return response.status == 503

    async def _fill_under_redis(self):
        """Redis dies in the middle of a write, and comes back with a torn file."""
        process, journal = self._redis.process, max(self._redis.folder.rglob("*.incr.aof"))
        resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (journal.stat().st_size + 1000,) * 2)
        await self._world.until(lambda: process.poll() is not None)
        await asyncio.sleep(0.5)
        await self._redis.start()

    async def _catch_at_work(self):
        """Gives the node that is waiting for the model on behalf of a new message, and that message's mark."""
        count = len(self._seen.faults)
        mark, trap = f"q{10**6 + count}x0", asyncio.get_running_loop().create_future()
        self._world.model.traps[mark] = trap
        await self._people.ask(mark, Asked(f"{PROBE}{count}", 0))
        return int(await asyncio.wait_for(trap, 60)), mark

    async def _time_takeover(self, fault, mark):
        await self._people.wait_for(mark)
        fault.takeover = time.monotonic() - fault.began

    @contextmanager
    def _fault(self, kind):
        self._seen.faults.append(fault := Fault(kind, time.monotonic()))
        yield fault
        fault.ended = time.monotonic()
