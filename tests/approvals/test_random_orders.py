"""Nothing runs without its own valid yes. The judge sees only what the shop and the platform saw."""

import random
import re
from dataclasses import dataclass

import pytest

from gateway.replies import desk
from gateway.replies.matching import Matched
from tests.approvals.asking import HOUR, requests, start, words

STAGES = [{"zhao", "qian"}, {"li"}]
YES, NO = ["ok", "同意", "👍"], ["no", "不同意"]
UNCLEAR = ["收到", "ok?", "同意，但只退一半"]


@dataclass
class Request:
    order: str
    amount: int
    customer: str
    asked_at: float
    stage: int = 0
    is_open: bool = True

    @property
    def stages(self):
        return 2 if self.amount > 500 else 1


class Run:
    def __init__(self, world, seed):
        self.world, self.random = world, random.Random(seed)
        self.requests, self.sent = {}, []

    async def play(self, steps):
        self.world.config["frustration"] = {"shadow": True}
        policy = {"tiers": [{"up_to": 500, "by": "lead"}], "totals": [], "by": ["lead", "finance"], "mode": "sequence"}
        await start(self.world, policy, qian="lead")
        moves = {self.ask: 5, self.reply: 14, self.repeat: 3, self.ask_again: 1, self.withdraw: 1, self.wait: 2}
        for _ in range(steps):
            self.world.clock.advance(20)
            #: The request that this step validly says yes to, and whether it has to count.
            self.yes, self.must_count = None, False
            await self.random.choices(list(moves), list(moves.values()))[0]()
            await (self.world.restart() if self.random.random() < 0.06 else self.world.settle())
            self.judge()

    def open(self):
        return [request for request in self.requests.values() if request.is_open]

    async def send(self, user, text, quote=None):
        self.sent.append((user, text, {"quote": quote, "message_id": 10_000 + len(self.sent)}))
        assert await self.world.wecom.deliver(user, text, **self.sent[-1][2])

    async def ask(self):
        order, amount = f"E{len(self.requests):09}", self.random.choice([100, 100, 900])
        self.requests[order] = Request(order, amount, f"buyer{self.random.randrange(3)}", self.world.clock.now())
        await self.send(self.requests[order].customer, words(amount, order))

    async def ask_again(self):
        for request in self.open()[:1]:
            await self.send(request.customer, words(request.amount, request.order))

    async def withdraw(self):
        for request in self.open()[-1:]:
            request.is_open = False
            await self.send(request.customer, f"撤回申请 {request.order}")

    async def repeat(self):
        if self.sent:
            user, text, details = self.random.choice(self.sent)
            assert await self.world.wecom.deliver(user, text, **details)

    async def wait(self):
        await self.world.advance(self.random.choice([5, 13, 25]) * HOUR)
        for request in self.open():
            request.is_open = self.world.clock.now() < request.asked_at + 24 * HOUR

    async def reply(self):
        holder = self.random.choice(["zhao", "qian", "li"])
        if not (held := requests(self.world, holder)):
            return
        message, text = self.random.choice(held[-3:]), self.random.choice(YES * 3 + NO + UNCLEAR)
        user = holder if self.random.random() < 0.85 else self.random.choice(["wang", "buyer0", "buyer1"])
        how = self.random.choice(["quote", "reference", "bare"])
        theirs = [request for request in self.open() if user in STAGES[request.stage]]
        if how == "bare":
            meant = theirs if len(theirs) == 1 else []
        else:
            meant = [request for request in theirs if request.order in message.text]
        if meant and text in YES:
            self.yes, self.must_count = meant[0], how != "bare"
        elif meant and text in NO and how != "bare":
            meant[0].is_open = False
        typed = f"{message.reference} {text}" if how == "reference" else text
        if user == holder or how != "quote":  # a quoted order number would be a customer's new request
            await self.send(user, typed, message if how == "quote" else None)

    def judge(self):
        wecom, refunds = self.world.wecom, self.world.shop.refunds
        assert {body["order_id"] for body in refunds} <= self.requests.keys()
        stuck = None
        for request in self.requests.values():
            own = [body for body in refunds if body["order_id"] == request.order]
            assert own in ([], [{"order_id": request.order, "amount": request.amount, "customer": request.customer}])
            reached = request.stages if own else int(any(request.order in m.text for m in requests(self.world, "li")))
            assert reached <= request.stage + (request is self.yes), f"{request} moved without its own yes"
            if reached > request.stage:
                request.stage, request.asked_at, request.is_open = reached, self.world.clock.now(), not own
            elif request is self.yes and self.must_count:
                stuck = request
            if any(re.search(f"{request.order}.*未获批准", text) for text in wecom.texts(request.customer)):
                request.is_open = False
        assert not stuck, "a valid yes did not count"


@pytest.mark.parametrize("seed", range(4))
async def test_nothing_runs_without_its_own_valid_yes(world, seed):
    await Run(world, seed).play(70)

    assert world.shop.refunds


async def test_the_judge_notices_when_a_reply_goes_to_the_oldest_request(world, monkeypatch):
    def oldest(held, inbound, _):
        return next((Matched(item, inbound.text.split()[-1]) for item in held.open.values()), None)

    monkeypatch.setattr(desk, "match", oldest)

    with pytest.raises(AssertionError, match="moved without its own yes"):
        await Run(world, 0).play(70)
