"""Runs in the measured process: `serve` with a page of its own costs, or any other command. Linux only."""

import json
import re
import sys
import time
from functools import partial
from pathlib import Path

from gateway.cli import main

TICK = 0.005


def mib(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


class Meter:
    """A hold is the loop thread's CPU time between two ticks, so other work on the machine adds nothing to it."""

    def __init__(self, loop):
        self._loop, self._ticked = loop, time.thread_time()
        self._cpu = self._held = self._resident = 0.0
        self._tick()

    def _tick(self):
        now = time.thread_time()
        self._held, self._ticked = max(self._held, now - self._ticked), now
        self._loop.call_later(TICK, self._tick)

    def take(self):
        """The costs since the last call."""
        grown = max(mib("VmHWM") - self._resident, 0)
        costs = {"cpu": time.process_time() - self._cpu, "held": self._held, "mib": grown}
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        self._cpu, self._held, self._resident = time.process_time(), 0.0, mib("VmRSS")
        return costs


def serve_costs():
    import asyncio

    from aiohttp import web

    from gateway.cli import serving

    def extend(app, _services):
        meter = Meter(asyncio.get_running_loop())

        async def costs(_request):
            return web.json_response(meter.take())

        app.router.add_get("/costs", costs)

    serving.serve = partial(serving.serve, extend=extend)


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve_costs()
    try:
        main()
    finally:
        print("\n" + json.dumps({"cpu": time.process_time(), "mib": mib("VmHWM")}), file=sys.stderr)
