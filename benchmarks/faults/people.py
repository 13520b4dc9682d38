"""Customers who wait for their answers, and approvers who race each other."""

import asyncio
import itertools
import random
import re
import time
from collections import defaultdict
from contextlib import suppress

from benchmarks.faults.seen import APPROVERS, Asked

_REQUEST = re.compile(r"(#\w{4}) Approval needed: (\w+)\n.*?order_id: (E\d{9}).*?amount: (\d+)", re.DOTALL)
_TURNS, _WRITES, _REJECTED, _DELIVERED_TWICE = 6, 0.1, 0.1, 0.05


class People:
    def __init__(self, seen, seed, patience):
        """`platform` is set once there is one."""
        self._seen, self._seed, self._patience = seen, seed, patience
        self._deciding = []
        self._settled = defaultdict(asyncio.Event)
        self._read = set()
        self._customers = itertools.count()

    def read(self, sent):
        for mark in sent.settles:
            self._settled[mark].set()
        request = _REQUEST.match(sent.text)
        if request and sent.user in APPROVERS[request[2]] and (sent.user, request[0]) not in self._read:
            self._read.add((sent.user, request[0]))
            self._deciding.append(asyncio.create_task(self._decide(sent.user, *request.groups())))

    def leave(self):
        for job in self._deciding:
            job.cancel()

    async def shop_until(self, is_enough):
        """One customer after another."""
        while not is_enough():
            customer = next(self._customers)
            chance, numbers = random.Random(f"{self._seed}/{customer}"), itertools.count()
            for _ in range(_TURNS):
                if is_enough() or not await self._turn(customer, chance, numbers):
                    break

    async def ask(self, mark, asked, copies=1):
        self._seen.asked[mark] = asked
        text = f"Please {asked.tool} {asked.amount} yuan on order {mark}" if asked.tool else f"What about {mark}?"
        await self.platform.insist(asked.user, text, copies)
        asked.acknowledged = True

    async def wait_for(self, mark):
        with suppress(TimeoutError):
            await asyncio.wait_for(self._settled[mark].wait(), self._patience)
        return self._settled[mark].is_set()

    async def _turn(self, customer, chance, numbers):
        """A request for a write, or a burst of questions."""
        wants_write = chance.random() < _WRITES
        for _ in range(1 if wants_write else chance.choice((1, 1, 2, 3))):
            asked = Asked(f"u{customer}", next(numbers))
            mark = f"q{customer}x{asked.number}"
            if wants_write:
                mark = f"E{customer:07}{asked.number:02}"
                asked.tool, asked.amount = chance.choice(list(APPROVERS)), chance.randint(1, 300)
            await self.ask(mark, asked, 1 + (chance.random() < _DELIVERED_TWICE))
        return await self.wait_for(mark)

    async def _decide(self, approver, reference, tool, order, amount):
        agrees = random.Random(f"{self._seed}/{order}").random() >= _REJECTED
        chance = random.Random(f"{self._seed}/{order}/{approver}")
        await asyncio.sleep(chance.uniform(0, 0.3))
        if agrees:
            self._seen.yeses.setdefault((tool, order, int(amount)), time.monotonic())
        copies = 1 + (chance.random() < _DELIVERED_TWICE)
        await self.platform.insist(approver, f"{reference} {'ok' if agrees else 'no'}", copies)
