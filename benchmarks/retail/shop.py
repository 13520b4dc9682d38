"""The shop over HTTP: it honours Idempotency-Key, counts what it carries out, and fails on demand."""

import json
import random
from collections import Counter
from pathlib import Path

import yaml
from aiohttp import web

from benchmarks.retail.database import READS, WRITES, Database, Refused
from gateway.testing import FakeServer

FAULTS = ("503 before", "500 after", "429", "dropped before", "dropped after")


class RetailShop(FakeServer):
    def __init__(self, database_text):
        self._text = database_text
        self.reset()

    def reset(self, fault_rate=0.0, seed=""):
        self.database = Database(self._text)
        #: Writes that were run, by tool and arguments. A refused one counts too: most refuse a second run.
        self.writes_run = Counter()
        #: One entry for each request: its fault, or None.
        self.faults = []
        self._answers = {}
        self._fault_rate, self._random = fault_rate, random.Random(seed)

    def routes(self):
        return [
            web.get(f"/{{tool:{'|'.join(READS)}}}", self._serve),
            web.post(f"/{{tool:{'|'.join(WRITES)}}}", self._serve),
        ]

    def tools(self):
        """The `tools` block of a configuration."""
        text = Path(__file__).with_name("tools.yaml").read_text(encoding="utf-8")
        return yaml.safe_load(text.replace("${RETAIL_SHOP_URL}", self.url))

    def run(self, tool, arguments):
        """Call a tool directly. Gives the status and the body."""
        if tool in WRITES:
            self.writes_run[tool, json.dumps(arguments, sort_keys=True)] += 1
        try:
            return 200, json.dumps(getattr(self.database, tool)(**arguments))
        except Refused as refusal:
            return refusal.status, json.dumps({"error": str(refusal)})

    async def _serve(self, request):
        arguments = await request.json() if request.method == "POST" else dict(request.query)
        fault = self._random.choice(FAULTS) if self._random.random() < self._fault_rate else None
        self.faults.append(fault)
        if fault is None or fault.endswith("after"):
            key = request.headers.get("Idempotency-Key") or object()
            if key not in self._answers:
                self._answers[key] = self.run(request.match_info["tool"], arguments)
        if fault is None:
            status, body = self._answers[key]
            return web.json_response(text=body, status=status)
        if fault.startswith("dropped"):
            request.transport.abort()
            return web.Response()
        headers = {"Retry-After": "2"} if fault == "429" else {}
        return web.json_response({"error": "try again"}, status=int(fault[:3]), headers=headers)
