import asyncio

import pytest
from aiohttp import web

from agents.model import Model, ModelSettings, ModelUnavailable
from tests.agent.tools import LOOKUP, ORDER, start
from tests.fakes.model import FakeModel, calls, cut_off


class Waits(list):
    """A clock that notes each wait and skips it."""

    async def sleep(self, seconds):
        self.append(seconds)


def asking(text="hi"):
    return [{"role": "user", "content": text}]


@pytest.fixture
async def client(world):
    made = []

    def make(**settings):
        made.append(Model(ModelSettings(**world.model.config(), **settings), waits := Waits()))
        return made[-1], waits

    yield make
    for model in made:
        await model.close()


async def test_the_fallback_answers_at_once(world):
    spare = await world.serve(FakeModel())
    world.config["models"] = {"default": world.model.config() | {"fallback": "spare"}, "spare": spare.config()}
    await start(world, web.Response(status=503))

    await world.wecom.say("buyer", "你好")

    assert (world.wecom.texts("buyer"), len(world.model.requests)) == (["echo: 你好"], 1)


@pytest.mark.parametrize(("header", "wait"), [("7", 7), ("2.5", 2.5), ("9999", 30), ("soon", 1)])
async def test_retry_after(world, client, header, wait):
    world.model.play(web.Response(status=429, headers={"Retry-After": header}), "ok")
    model, waits = client()

    assert ((await model.complete(asking(), [])).text, waits) == ("ok", [wait])


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda: web.Response(status=401), []),
        (lambda: web.Response(text="<html>"), [1, 2]),
        (lambda: web.json_response({"choices": []}), [1, 2]),
        (lambda: " ", [1, 2]),
        (lambda: cut_off({"content": "<think>and so"}), [1, 2]),
    ],
)
async def test_only_what_may_pass_is_tried_again(world, client, answer, expected):
    world.model.script = lambda _: answer()
    model, waits = client()

    with pytest.raises(ModelUnavailable):
        await model.complete(asking(), [])
    assert waits == expected


async def test_a_request_times_out(world, client):
    world.model.may_answer.clear()
    model, waits = client(timeout=0.03)

    with pytest.raises(ModelUnavailable, match="Timeout"):
        await model.complete(asking(), [])
    assert waits == [1, 2]
    world.model.may_answer.set()


async def test_the_turn_deadline_brings_a_person(world):
    world.model.may_answer.clear()
    await start(world, turn_deadline=0.05)

    await world.wecom.deliver("buyer", "你好")

    await world.until(lambda: world.wecom.to("wang") and world.wecom.to("buyer"))
    assert "模型不可用" in world.wecom.last("wang").text
    world.model.may_answer.set()


async def test_calls_queue_in_order_behind_the_concurrency_limit(world, client):
    steps = []

    async def script(messages):
        steps.append(messages[0]["content"])
        await world.http.get(f"{world.shop.url}/orders/1")  # long enough for a second call to arrive
        steps.append("end")
        return "ok"

    world.model.script = script
    model, _ = client(max_concurrency=1)

    await asyncio.gather(*(model.complete(asking(text), []) for text in "abc"))

    assert steps == ["a", "end", "b", "end", "c", "end"]


async def test_a_stream_is_put_together_and_shows_no_reasoning(world, client):
    both = calls(("a", {"x": "一二三"}), ("b", {}))
    world.model.play("first", "<think>a secret plan</think>Your parcel is in Leeds.", both)
    (model, _), shown = client(), []

    _, text, made = [await model.complete(asking(), [], shown.append) for _ in range(3)]

    assert len(shown) > 1 and all(text.text.startswith(part) for part in shown)
    assert (text.text, made.message["tool_calls"]) == ("Your parcel is in Leeds.", both["tool_calls"])


async def test_reasoning_with_no_opening_tag_is_never_streamed(world, client):
    world.model.play("a long secret plan</think>Hello there.")
    (model, _), shown = client(), []

    assert [(await model.complete(asking(), [], shown.append)).text for _ in range(2)] == ["Hello there."] * 2
    assert shown == []


async def test_a_cut_off_answer_says_so(world):
    await start(world, cut_off({"content": "第一"}))

    await world.wecom.say("buyer", "你好")

    assert world.wecom.texts("buyer") == ["第一……（回答过长，可以让我继续。）"]


def lookup(arguments, **fields):
    return {"function": {"name": "order_lookup", "arguments": arguments}, **fields}


@pytest.mark.parametrize(
    "quirk",
    [
        {"tool_calls": [lookup({"order_id": ORDER})]},
        {"tool_calls": [lookup("", id="0"), lookup("[1", id="0"), *LOOKUP["tool_calls"]]},
        {**LOOKUP, "content": [{"type": "text", "text": "Let me see."}]},
    ],
    ids=["no id, an object", "blank and broken JSON under one id", "content in parts"],
)
async def test_odd_tool_calls_make_a_valid_history(world, quirk):
    await start(world, quirk, "已签收")

    await world.wecom.say("buyer", ORDER)

    assert (world.wecom.texts("buyer"), world.model.results[-1]["status"]) == (["已签收"], "delivered")
