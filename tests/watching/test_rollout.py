"""A candidate agent in the shadow, and as a canary."""

import asyncio
import json

import pytest
from aiohttp import web

from gateway import budgets
from tests.fakes.model import call, shop_assistant
from tests.fakes.server import FakeServer
from tests.product.processes import replyline
from tests.world import REFUND_REQUEST

ORDER = "E123456789"


class Embeddings(FakeServer):
    """Texts are alike if they end in the same word."""

    def routes(self):
        return [web.post("/embeddings", self._embed)]

    async def _embed(self, request):
        words = [text.split()[-1] for text in (await request.json())["input"]]
        return web.json_response({"data": [{"embedding": [float(word == words[0]), 0.1]} for word in words]})


@pytest.fixture
async def world(world):
    agents = world.config["agents"]
    agents["next"] = {**agents["shop"], "instructions": "CANDIDATE"}
    world.config["channels"]["wecom"]["agent"] = "shop"
    world.config["tools"]["refund"] |= {"access": "write", "approval": None}
    world.config["rollouts"] = {"shop": {"candidate": "next", "shadow": 1, "canary": [0, 0.5, 1], "agreeing": 3}}
    world.add_person("olga", "ops")
    world.candidate = lambda messages: (
        f"new {answer}" if isinstance(answer := shop_assistant(messages), str) else answer
    )
    world.model.script = lambda m: (world.candidate if "CANDIDATE" in m[0]["content"] else shop_assistant)(m)
    return world


async def say(world, user, text, **details):
    """Returns the standing, once this turn has been compared."""
    rollout = world.gateway.services.rollouts["shop"]

    def compared():
        return sum(tally.compared for tally in rollout.standing.tallies.values())

    before = compared()
    await world.wecom.say(user, text, **details)
    await world.until(lambda: compared() > before)
    await asyncio.sleep(0.02)
    await world.settle()
    return rollout.standing


async def command(world, action):
    result = await asyncio.to_thread(replyline, "rollout", "shop", action, "-c", world.write_config())
    await world.gateway.services.rollouts["shop"].refresh()
    return json.loads(result.stdout)


async def test_a_shadows_write_never_happens_and_its_words_reach_nobody(world):
    world.candidate = lambda _: call("refund", order_id=ORDER, amount=999)
    await world.start()

    standing = await say(world, "buyer", ORDER)
    assert standing.differences[0].candidate_calls == ["refund"] and standing.tallies["wecom/shadow"].severe == 1
    world.candidate = shop_assistant
    standing = await say(world, "other", REFUND_REQUEST)

    assert [refund["amount"] for refund in world.shop.refunds] == [300] and standing.in_a_row == 1
    assert [message.user for message in world.wecom.received] == ["buyer", "other"]


async def test_the_next_share_is_proposed_then_sticks_to_its_conversations(world):
    await world.start()
    for number in range(3):
        standing = await say(world, "early", f"hi {number}")
    assert standing.proposed == 0.5 and "50%" in world.wecom.last("olga").text
    assert (await command(world, "advance"))["share"] == 0.5

    users = [f"u{number}" for number in range(10)]
    for user in users:
        await say(world, user, "one")
    await command(world, "advance")
    await world.restart()
    for user in ["early", *users]:
        await say(world, user, "two")

    sides = [{text.startswith("new") for text in world.wecom.texts(user)} for user in users]
    assert {True} in sides and {False} in sides and all(len(side) == 1 for side in sides)
    assert world.wecom.last("early").text == "echo: two"


async def test_a_regression_rolls_the_canary_back(world):
    world.config["rollouts"]["shop"]["canary"] = [1]
    await world.start()
    await say(world, "buyer", "hi")
    world.candidate = lambda _: call("no_such_tool")

    standing = await say(world, "other", "hi")
    await say(world, "buyer", "again")

    assert standing.rolled_back and "回滚" in world.wecom.last("olga").text
    assert world.wecom.texts("buyer") == ["new echo: hi", "echo: again"]


@pytest.mark.parametrize(("alert", "share"), [("false", 0.5), ("true", 0)])
async def test_auto_takes_the_next_share_unless_an_alert_is_firing(world, alert, share):
    world.config["rollouts"]["shop"]["auto"], world.config["alerts"] = True, {"rules": {"test": {"when": alert}}}
    await world.start()
    await world.until(lambda: alert == "false" or world.wecom.to("olga"), step=5)

    for number in range(4):
        standing = await say(world, "buyer", f"hi {number}")

    assert standing.share == share


async def test_with_embeddings_texts_must_be_alike_and_staff_are_compared_with_too(world):
    world.config["models"]["vectors"] = {"base_url": (await world.serve(Embeddings())).url, "model": "e"}
    world.config["rollouts"]["shop"]["embeddings"] = "vectors"
    await world.start()
    assert (await say(world, "buyer", "hi")).in_a_row == 1
    world.candidate = lambda _: "something else"
    assert (await say(world, "buyer", "hi")).in_a_row == 0

    await world.wecom.say("buyer", "转人工")
    await say(world, "buyer", "can I have more?")
    standing = await say(world, "wang", "anything else", quote=world.wecom.last("wang"))

    assert standing.tallies["wecom/staff"].agreed == 1


async def test_a_shadow_leaves_the_cache_the_breaker_and_the_budget_alone(world):
    world.config["tools"]["order_lookup"]["retry"] = False
    world.config["agents"]["next"] |= {"instructions": f"CANDIDATE {ORDER}", "budget": {"daily_tokens": 10**9}}
    world.candidate = lambda m: "done" if m[-1]["role"] == "tool" else call("order_lookup", order_id=ORDER)
    await world.start()
    await say(world, "buyer", "hi")
    world.shop.lookup_failures = [404]
    await say(world, "buyer", ORDER)
    assert world.shop.lookup_failures == []  # the real turn asked the shop

    await world.advance(60)
    world.shop.lookup_failures = [503] * 5
    for _ in range(5):
        await say(world, "buyer", "hi")

    services = world.gateway.services
    assert world.shop.lookup_failures == [] and not services.tools["order_lookup"].breaker.is_open
    assert await budgets.spent_today(services, "next", 0, 0) == (0, 0)


async def test_a_second_try_takes_no_conversation_back_and_its_rollback_is_told_too(world):
    world.config["rollouts"]["shop"]["canary"] = [1]
    await world.start()
    await say(world, "buyer", "one")
    good, world.candidate = world.candidate, lambda _: call("no_such_tool")
    await say(world, "other", "hi")
    await say(world, "buyer", "two")
    bad, world.candidate = world.candidate, good
    await command(world, "advance")
    await say(world, "buyer", "three")
    world.candidate = bad
    await say(world, "third", "hi")

    assert world.wecom.texts("buyer") == ["new echo: one", "echo: two", "echo: three"]
    assert sum("回滚" in text for text in world.wecom.texts("olga")) == 2
