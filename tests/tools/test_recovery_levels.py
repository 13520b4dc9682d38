"""Retry, repair, fall back, ask, hand over: in that order. And undoing what cannot be finished."""

import json

import pytest
import yaml
from aiohttp import web

from tests.agent.tools import add_tool, start
from tests.fakes.model import call
from tests.fakes.server import FakeServer
from tests.world import REFUND_REQUEST

ORDER = "E123456789"


async def levels(world, user="buyer"):
    events = [json.loads(body)[2] for body in (await world.gateway.services.store.load(f"wecom:{user}")).events]
    return [event["level"] for event in events if event["t"] == "Recovering"]


async def ask(world, text):
    before = len(world.wecom.to("buyer"))
    await world.wecom.deliver("buyer", text)
    await world.until(lambda: len(world.wecom.to("buyer")) > before, step=0.05)
    await world.settle()
    return world.wecom.last("buyer").text


@pytest.mark.parametrize(
    ("rule", "expected", "words"),
    [
        ({"then": "fallback", "tool": "replica"}, [0, 0, 2], "delivered"),
        ({"then": "fallback", "value": {"status": "probably fine"}}, [0, 0, 2], "可能已过时"),
        ({"then": "fallback"}, [0, 0, 2, 4], "转接"),
        ({"then": "person"}, [0, 0, 4], "转接"),
        ({"then": "skip", "means": "the ledger is closed"}, [0, 0], "the ledger is closed"),
    ],
)
async def test_after_the_retries_the_contract_says_what_comes_next(world, rule, expected, words):
    tools = world.config["tools"]
    tools["replica"] = dict(tools["order_lookup"])
    tools["order_lookup"]["errors"], world.shop.lookup_failures = {"5xx": rule}, [503] * 3
    await world.start()

    assert words in await ask(world, ORDER)
    assert await levels(world) == expected


async def test_a_recent_result_stands_in_marked_but_not_for_a_refusal_or_for_long(world):
    world.config["tools"]["order_lookup"]["retry"] = False
    await world.start()

    for seconds, failure, stands_in in ((60, 503, True), (60, 403, False), (301, 503, False)):
        await world.advance(400)
        await ask(world, ORDER)
        await world.advance(seconds)
        world.shop.lookup_failures = [failure]
        answer = await ask(world, ORDER)
        assert ("delivered" in answer, "可能已过时" in answer) == (stands_in, stands_in)


@pytest.mark.parametrize(
    ("said", "sent", "looked_up"),
    [
        (ORDER, "e123 456 789", [ORDER]),
        (f"订单{ORDER}呢", "the order", [ORDER]),
        (f"not {ORDER} but E12345678", "E12345678", []),
    ],
)
async def test_arguments_are_repaired_from_what_was_said_and_no_digit_is_made_up(world, said, sent, looked_up):
    world.model.play(call("order_lookup", order_id=sent), "ok")
    await world.start()

    await ask(world, said)

    assert [lookup["order_id"] for lookup in world.shop.lookups] == looked_up
    assert await levels(world) == [1] * len(looked_up)


async def test_a_workflow_asks_a_closed_question_with_suggestions_and_outlasts_a_restart(world):
    lookup = world.config["tools"]["order_lookup"]
    lookup |= {"errors": {404: {"then": "ask"}}, "examples": [{"input": {"order_id": "E000000000"}}]}
    look = {"tool": "order_lookup", "params": {"order_id": "$user_input"}, "on_success": "say"}
    steps = {"look": look, "say": {"say": "found {{ steps.look.output.order_id }}"}}
    world.config["workflows"] = {"find": {"triggers": ["find"], "steps": steps}}
    world.config["agents"]["shop"]["workflows"] = ["find"]
    await world.start()
    assert await ask(world, f"find {ORDER}") == f"found {ORDER}"

    world.shop.lookup_failures = [404]
    question = await ask(world, "find E999999999")
    await world.restart()

    assert "E000000000" in question and f"1. {ORDER}" in question
    assert await ask(world, "1") == f"found {ORDER}" and world.model.requests == []


async def test_an_invented_id_gets_one_repair_then_questions_then_a_person(world):
    world.model.script = lambda messages: call("order_lookup", order_id=f"E{len(messages):09}")
    await world.start()

    answers = [await ask(world, text) for text in ("my order?", "no idea", "really", "no")]

    assert world.shop.lookups == [] and "order_id" in answers[0] and "转接" in answers[-1]
    assert await levels(world) == [1, 3, 3, 3, 4]


class Warehouse(FakeServer):
    def __init__(self):
        self.calls, self.failing = [], {}

    def routes(self):
        return [web.route("*", "/{action}", self._act)]

    async def _act(self, request):
        action = request.match_info["action"]
        self.calls.append((action, await request.json() if request.can_read_body else dict(request.query)))
        return web.json_response(
            {"ticket": f"T{len(self.calls)}", "state": "paid"}, status=self.failing.get(action, 200)
        )


@pytest.fixture
async def warehouse(world):
    warehouse = await world.serve(Warehouse())
    for name in ("reserve", "release", "charge", "credit", "ship"):
        http = {"method": "POST", "url": f"{warehouse.url}/{name}"}
        world.config["tools"][name] = {"access": "write", "http": http, "input": {"properties": {"ticket": {}}}}
    for name, undo in (("reserve", "release"), ("charge", "credit")):
        world.config["tools"][name]["undo"] = {"tool": undo, "params": {"ticket": "$result.ticket"}}
        world.config["tools"][undo]["access"], world.config["tools"][undo]["approval"] = "approve", {"by": "finance"}
    world.config["workflows"] = yaml.safe_load(
        """
      buy:
        triggers: [buy]
        steps:
          reserve: {tool: reserve, on_success: charge}
          charge: {tool: charge, on_success: where}
          where: {ask: Where to?, on_success: ship}
          ship: {tool: ship}
    """.replace("Where to?", "'Where to?'")
    )
    world.config["agents"]["shop"]["workflows"] = ["buy"]
    await world.start()
    await world.wecom.say("buyer", "buy")
    await world.restart()
    return warehouse


@pytest.mark.parametrize(("answer", "tickets"), [("算了", 0), ("home", 1)])
async def test_cancelling_or_a_later_failure_undoes_in_reverse(world, warehouse, answer, tickets):
    warehouse.failing = {"ship": 422}

    await world.wecom.say("buyer", answer)

    assert warehouse.calls[-2:] == [("credit", {"ticket": "T2"}), ("release", {"ticket": "T1"})]
    assert len(world.wecom.to("wang")) == tickets and "".join(world.wecom.texts("buyer")).count("已撤销") == 2


async def test_a_failed_undo_is_a_ticket_and_the_others_still_run(world, warehouse):
    warehouse.failing = {"credit": 409}

    await world.wecom.say("buyer", "算了")

    assert warehouse.calls[-1][0] == "release" and "未能撤销" in world.wecom.last("wang").text


async def test_nothing_is_undone_while_a_later_write_may_have_worked(world, warehouse):
    warehouse.failing = {"ship": 500}

    await world.wecom.say("buyer", "home")

    assert [action for action, _ in warehouse.calls] == ["reserve", "charge", "ship"] and world.wecom.to("wang")


@pytest.mark.parametrize(
    ("status", "told", "tickets"), [(200, "paid", 0), (404, "did not take effect", 0), (403, "无法确", 1)]
)
async def test_a_status_look_up_settles_an_unknown_outcome_and_nothing_is_written_again(world, status, told, tickets):
    ledger, tools = await world.serve(Warehouse()), world.config["tools"]
    ledger.failing, world.shop.refund_failures = {"find": status}, [500]
    tools["find"] = {"http": {"url": f"{ledger.url}/find"}, "input": {"properties": {"key": {}}}}
    lookup = {"tool": "find", "params": {"key": "$idempotency_key"}}
    tools["refund"] |= {
        "idempotent": False,
        "status": lookup | {"done": "result.state == 'paid'", "not_done": "result is none"},
    }
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)

    await world.wecom.say("li", "ok")

    ((key, _),) = world.shop.refund_calls
    assert ledger.calls == [("find", {"key": key})]
    assert told in world.wecom.last("buyer").text and len(world.wecom.to("wang")) == tickets


@pytest.mark.parametrize(
    ("status", "wait"), [(429, "20"), (503, "20"), (503, "Mon, 01 Jan 2001 00:00:20 GMT")], ids=["429", "503", "date"]
)
async def test_a_retry_waits_as_long_as_the_system_asks(world, status, wait):
    world.shop.lookup_failures = [status]
    world.shop.failure_headers = {"Retry-After": wait, "Date": "Mon, 01 Jan 2001 00:00:00 GMT"}
    await world.start()
    began = world.clock.now()

    await world.wecom.deliver("buyer", ORDER)
    await world.until(lambda: len(world.shop.lookups) == 2, step=0.25)

    assert world.clock.now() - began >= 20


async def test_a_refusal_is_about_the_parameter_that_it_names_as_a_whole_word(world):
    refuse = "from agents import Refusal; raise Refusal('invalid size')"
    add_tool(world, "stock", refuse, fields=("id", "size"), errors={"refused": {"then": "ask"}})
    await start(world, call("stock", id="7", size="XXS"))

    assert "size" in await ask(world, "7 XXS")


async def test_an_invented_value_inside_an_object_is_asked_for(world):
    world.config["tools"]["order_lookup"]["input"]["properties"]["contact"] = {"type": "object"}
    await start(world, call("order_lookup", order_id=ORDER, contact={"mobile": "13800138000"}))

    assert "mobile" in await ask(world, ORDER)
    assert (world.shop.lookups, world.wecom.to("wang")) == ([], [])
