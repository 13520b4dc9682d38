"""A company's order system, which records what reaches it."""

import asyncio
from collections import defaultdict

from aiohttp import web

from tests.fakes.server import FakeServer

ORDER = {"type": "string", "pattern": "^E[0-9]{9}$"}


class FakeShop(FakeServer):
    def __init__(self):
        self.orders = defaultdict(lambda: {"status": "delivered", "total": 300})
        self.lookups = []
        #: Every call that arrived, with its idempotency key; and the refunds that they caused.
        self.refund_calls = []
        self.refunds = []
        #: HTTP statuses to answer with, one for each call. A refund's 5xx comes after it has taken effect.
        self.lookup_failures = []
        self.refund_failures = []
        self.failure_headers = {}
        #: Clear it to hold a refund's answer back.
        self.may_answer = asyncio.Event()
        self.may_answer.set()

    def routes(self):
        return [web.get("/orders/{order_id}", self._order), web.post("/refunds", self._refund)]

    def tools(self):
        return {
            "order_lookup": {
                "description": "Look up one of the customer's orders.",
                "access": "read",
                "http": {"method": "GET", "url": self.url + "/orders/{order_id}"},
                "input": {"type": "object", "properties": {"order_id": ORDER}, "required": ["order_id"]},
                "bind": {"customer": "sender.id"},
            },
            "refund": {
                "description": "Refund an order, in yuan.",
                "access": "approve",
                "approval": {"by": "finance"},
                "idempotent": True,
                "http": {"method": "POST", "url": self.url + "/refunds"},
                "input": {
                    "type": "object",
                    "properties": {"order_id": ORDER, "amount": {"type": "number"}},
                    "required": ["order_id", "amount"],
                },
                "bind": {"customer": "sender.id"},
            },
        }

    async def _order(self, request):
        order_id = request.match_info["order_id"]
        self.lookups.append({"order_id": order_id, **request.query})
        if self.lookup_failures:
            return web.json_response(
                {"error": "failed"}, status=self.lookup_failures.pop(0), headers=self.failure_headers
            )
        return web.json_response({"order_id": order_id, **self.orders[order_id]})

    async def _refund(self, request):
        body, key = await request.json(), request.headers.get("Idempotency-Key")
        failure = self.refund_failures.pop(0) if self.refund_failures else 0
        if key not in [earlier for earlier, _ in self.refund_calls] and not 400 <= failure < 500:
            self.refunds.append(body)
        self.refund_calls.append((key, body))
        await self.may_answer.wait()
        if failure:
            return web.json_response({"error": "failed"}, status=failure)
        return web.json_response({"refund_id": f"R{len(self.refunds)}", "status": "refunded"})
