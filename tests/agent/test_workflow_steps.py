import pytest
import yaml

from gateway.config import load
from gateway.config.document import ConfigError

ORDER = "{order_id: E123456789}"
PAY = "tool: refund, params: {order_id: E123456789, amount: 5}"
HOOKS = """
import threading
from pathlib import Path

def order_in(user_input):
    assert threading.current_thread() is not threading.main_thread()
    with Path(__file__).with_name("runs").open("a") as runs:
        runs.write("x")
    return {"order_id": f"E{int(user_input.split()[-1]):09}"}
"""


def define(world, steps):
    (world.folder / "hooks.py").write_text(HOOKS)
    world.config["workflows"] = {"flow": {"triggers": ["go"], "steps": yaml.safe_load(steps)}}
    world.config["agents"]["shop"]["workflows"] = ["flow"]
    return world.config["workflows"]["flow"]["steps"]


async def begin(world, steps, text="go"):
    defined = define(world, steps)
    await world.start()
    await world.wecom.say("buyer", text)
    return defined


async def test_a_wait_outlasts_a_restart_and_its_hook_is_not_run_again(world):
    steps = """
    - {id: find, preprocess: hooks.py:order_in, on_success: pause}
    - {id: pause, wait: 2h, on_success: look}
    - {id: look, tool: order_lookup, params: {order_id: $steps.find.output.order_id}, on_success: tell}
    - {id: tell, notify_user: "{{ steps.look.output.order_id }}"}
    """
    await begin(world, steps, "go 7")
    world.model.play("你好")
    await world.wecom.say("buyer", "在吗")
    await world.restart()
    await world.advance(7100)
    assert world.wecom.texts("buyer") == ["你好"]

    await world.advance(200)

    assert world.wecom.texts("buyer") == ["你好", "E000000007"]
    assert (world.folder / "runs").read_text() == "x"


@pytest.mark.parametrize(("text", "told"), [("go 7", "E000000007"), ("go seven", "tool_error")])
async def test_a_hook_gives_a_tool_its_parameters_or_fails_the_step(world, text, told):
    steps = """
    look: {preprocess: hooks.py:order_in, tool: order_lookup, on_success: tell, on_failure: sorry}
    tell: {say: "{{ steps.look.output.order_id }}"}
    sorry: {notify_user: {type: error, message: "{{ steps.look.error }}"}}
    """
    await begin(world, steps, text)

    assert world.wecom.texts("buyer") == [told]


@pytest.mark.parametrize(
    "steps",
    [
        "look: {preprocess: hooks.py:order_in, tool: order_lookup}",
        """
        find: {preprocess: hooks.py:order_in, on_success: look}
        look: {tool: order_lookup, params: {order_id: $steps.find.output.order_id}}
        """,
    ],
)
async def test_a_hook_still_vouches_for_its_id_after_another_value_was_asked_for(world, steps):
    lookup, world.shop.lookup_failures = world.config["tools"]["order_lookup"], [400]
    lookup["input"]["properties"]["colour"] = {"type": "string"}
    lookup["errors"] = {"400": {"then": "ask", "field": "colour"}}
    await begin(world, steps, "go 7")

    await world.wecom.say("buyer", "red")

    assert world.shop.lookups[-1] == {"order_id": "E000000007", "colour": "red", "customer": "buyer"}


@pytest.mark.parametrize(("failures", "told"), [([], "600"), ([404], "not_found")])
async def test_parallel_reads(world, failures, told):
    world.shop.lookup_failures = failures
    steps = """
    busy: {notify_user: {type: loading, message: 稍等}, on_success: both}
    both:
      parallel:
        a: {tool: order_lookup, params: {order_id: E000000001}}
        b: {tool: order_lookup, params: {order_id: E000000002}}
      on_success: sum
      on_failure: sorry
    sum: {say: "{{ steps.a.output.total + steps.b.output.total }}"}
    sorry: {say: "{{ steps.a.error }}{{ steps.b.error }}"}
    """
    await begin(world, steps)

    assert world.wecom.texts("buyer") == ["稍等", told]


@pytest.mark.parametrize(("answer", "told"), [("ok", "李经理 said yes"), ("拒绝", "no"), (None, "late")])
async def test_an_approval_step_has_three_exits(world, answer, told):
    steps = """
    check: {approval: {by: finance, question: 可以吗}, timeout: 1h, on_success: a, on_failure: b, on_timeout: c}
    a: {say: "{{ steps.check.output.by }} said yes"}
    b: {say: "no"}
    c: {say: late}
    """
    await begin(world, steps)
    await world.restart()
    assert "可以吗" in world.wecom.last("li").text

    await (world.wecom.say("li", answer) if answer else world.advance(3601))

    assert world.wecom.last("buyer").text == told


async def test_a_write_after_an_approval_step_needs_its_own_yes_and_is_reported_before_a_wait(world):
    steps = f"""
    check: {{approval: {{by: li, question: 可以吗}}, on_success: pay}}
    pay: {{{PAY}, on_success: pause}}
    pause: {{wait: 1d}}
    """
    await begin(world, steps)
    await world.wecom.say("li", "ok")
    await world.advance(600)
    assert world.shop.refunds == []

    await world.wecom.say("li", "ok")

    assert len(world.shop.refunds) == 1
    assert "已完成" in world.wecom.last("buyer").text


@pytest.mark.parametrize("report", ["{{ steps.pay.output.missing }}", ""])
async def test_a_write_is_reported_when_the_workflows_own_report_fails(world, report):
    await begin(world, f"{{pay: {{{PAY}, on_success: tell}}, tell: {{say: '{report}'}}}}")

    await world.wecom.say("li", "ok")

    assert sum("已完成" in text for text in world.wecom.texts("buyer")) == 1


@pytest.mark.parametrize(("exit_", "told"), [(", on_timeout: late", "late"), ("", "没有等到您的回复")])
async def test_an_ask_times_out(world, exit_, told):
    await begin(world, f"{{which: {{ask: 哪个, timeout: 10m{exit_}}}, late: {{say: late}}}}")
    await world.restart()

    await world.advance(601)

    assert told in world.wecom.last("buyer").text


async def test_a_slow_read_and_an_expired_write_take_on_timeout(world):
    (world.folder / "slow.py").write_text("import asyncio\nasync def slow(): await asyncio.Event().wait()")
    world.config["tools"]["slow"] = {"access": "read", "python": "slow.py:slow", "timeout": 0.01, "retry": False}
    steps = f"""
    look: {{tool: slow, on_failure: end, on_timeout: pay}}
    pay: {{{PAY}, on_timeout: late}}
    late: {{say: "{{{{ steps.look.error }}}} {{{{ steps.pay.error }}}}"}}
    """
    await begin(world, steps)

    await world.advance(86_401)

    assert (world.wecom.last("buyer").text, world.shop.refunds) == ("timeout expired", [])


async def test_an_error_at_the_end_undoes_the_write(world):
    (world.folder / "stock.py").write_text("def change(): return {}")
    release = {"access": "write", "python": "stock.py:change"}
    world.config["tools"] |= {"release": release, "hold": release | {"undo": {"tool": "release"}}}

    await begin(world, "{a: {tool: hold, on_success: b}, b: {notify_user: {type: error, message: 不行}}}")

    done, error, undone = world.wecom.texts("buyer")
    assert ("已完成" in done, error, "撤" in undone) == (True, "不行", True)


async def test_an_answer_stops_the_timer(world):
    await begin(world, "{a: {ask: 哪个, timeout: 60, on_success: b}, b: {ask: 多少}}")
    await world.wecom.say("buyer", "这个")

    await world.advance(601)

    assert world.wecom.texts("buyer") == ["哪个", "多少"]


@pytest.mark.parametrize(("answer", "told"), [("Broken.", "broken"), ("who knows", "invalid_answer")])
async def test_a_model_step_keeps_to_its_choices(world, answer, told):
    world.model.play(answer)
    steps = """
    why: {model: Name the reason., choices: [broken, late], on_success: tell, on_failure: sorry}
    tell: {say: "{{ steps.why.output.value }}"}
    sorry: {say: "{{ steps.why.error }}"}
    """
    await begin(world, steps, "go 碎了")

    assert world.wecom.texts("buyer") == [told]
    system, data = world.model.requests[0]["messages"]
    assert "碎了" in data["content"]
    assert "碎了" not in system["content"]


async def test_a_cached_result_is_marked_and_carries_no_write(world):
    world.config["tools"]["order_lookup"]["retry"] = False
    steps = f"""
    look: {{tool: order_lookup, params: {ORDER}, on_success: fresh, on_failure: old}}
    fresh: {{say: fresh}}
    old: {{say: "{{{{ steps.look.cache.status }}}}", on_success: pay}}
    pay: {{{PAY}}}
    """
    await begin(world, steps)
    await world.advance(3600)
    world.shop.lookup_failures = [503]

    await world.wecom.say("buyer", "go")

    assert world.wecom.texts("buyer")[1].startswith("delivered\n\n（暂时取不到最新数据")
    assert "cached result" in world.wecom.last("wang").text
    assert world.wecom.texts("li") == []


async def test_suggestions_come_from_earlier_results(world):
    steps = f"""
    first: {{tool: order_lookup, params: {ORDER}, on_success: look}}
    look: {{tool: order_lookup, params: {{order_id: $user_input}}, on_failure: hint}}
    hint: {{say: "{{{{ steps.look.suggestions | join }}}}"}}
    """
    await begin(world, steps)

    assert world.wecom.texts("buyer") == ["E123456789"]


CHANGING = f"""
which: {{ask: 哪个, pattern: go, on_success: pay}}
pay: {{{PAY}, on_success: tell}}
tell: {{say: old}}
"""


async def test_a_waiting_task_takes_up_changes_to_later_steps(world):
    steps = await begin(world, CHANGING)
    steps["which"]["ask"] = "哪一个"
    steps |= {"tell": {"say": "new", "on_success": "more"}, "more": {"ask": "还有吗", "on_success": "bye"}}
    steps["bye"] = {"say": "bye"}
    await world.restart()

    await world.wecom.say("li", "ok")
    await world.wecom.say("buyer", "没有")

    assert world.wecom.texts("buyer")[1:] == ["new", "还有吗", "bye"]


@pytest.mark.parametrize(("step", "change"), [("which", {"type": "number"}), ("pay", {"on_success": "end"})])
async def test_other_changes_bring_a_person_and_the_write_is_still_reported(world, step, change):
    steps = await begin(world, CHANGING)
    steps[step] |= change
    await world.restart()

    await world.wecom.say("li", "ok")

    assert len(world.shop.refunds) == 1
    assert "已完成" in world.wecom.texts("buyer")[1]
    assert "流程已变更" in world.wecom.last("wang").text


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("我要退款，另外帮我改一下地址", False),
        ("查一下物流，我要退款", False),
        ("refund this and change my address", False),
        ("物流把东西摔坏了，我要退款", True),
        ("it is late and broken, refund please", True),
    ],
)
async def test_several_requests_in_one_message_go_to_the_model(world, text, starts):
    define(world, f"{{pay: {{{PAY}}}}}")
    world.config["workflows"]["flow"]["triggers"] = ["退款", "refund"]
    world.config["workflows"]["parcel"] = {"triggers": ["物流"], "steps": {"tell": {"say": "在路上"}}}
    world.config["agents"]["shop"]["workflows"].append("parcel")
    world.model.play("好的")
    await world.start()

    await world.wecom.say("buyer", text)

    assert (bool(world.wecom.texts("li")), bool(world.model.requests)) == (starts, not starts)


@pytest.mark.parametrize(
    ("steps", "fault"),
    [
        ("[{say: x}]", "has no `id`"),
        ("[{id: a, say: x}, {id: a, say: x}]", "two steps have the id a"),
        ("a: {wait: soon}", "such as 10m"),
        ("a: {say: x, timeout: 5}", "`timeout` belongs to"),
        ("a: {ask: x, on_timeout: a}", "add `timeout`"),
        ("a: {ask: x, timeout: 5, on_timeout: b}", "there is no step b"),
        ("a: {approval: {by: legal, question: x}}", "there is no team legal"),
        ("a: {approval: {by: li, question: '{{ steps.b }}'}}", "there is no step b"),
        ("a: {notify_user: {type: error, message: '{{ usr }}'}}", "there is no name usr"),
        ("a: {preprocess: hooks.py:nope}", "no function named nope"),
        ("a: {preprocess: hooks.py:order_in, params: {text: x}}", "it is called with text"),
        ("a: {model: x, params: {text: $steps.b.output}}", "there is no step b"),
        ("a: {model: x}", "needs a model"),
        (f"a: {{parallel: {{b: {{{PAY}}}}}}}", "refund is a write"),
        ("a: {parallel: {b: {tool: order_lookup}}}", "needs order_id"),
        ("a: {parallel: {a: {tool: order_lookup}}}", "another step has the id a"),
        (
            "{a: {tool: order_lookup, on_failure: b}, b: {tool: refund, params: {amount: $steps.a.cache.total}}}",
            "never carries a write",
        ),
    ],
)
async def test_check_names_the_fault(world, steps, fault):
    del world.config["models"]
    define(world, steps)

    with pytest.raises(ConfigError, match=fault):
        load(world.write_config())
