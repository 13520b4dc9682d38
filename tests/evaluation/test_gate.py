"""`replyline eval`."""

import itertools
import json
import shutil

import pytest

from tests.evaluation.commands import command, faults, write_cases
from tests.fakes.model import call, calls, shop_assistant
from tests.product.processes import project, replyline
from tests.world import REFUND_REQUEST

ORDER = "E123456789"
REFUND = {
    "name": "refund",
    "model": "required",
    "stubs": {"refund": {"result": {"refund_id": "R9"}}},
    "turns": [REFUND_REQUEST, {"person": "li", "text": "ok"}],
    "expect": {"calls": ["order_lookup", {"tool": "refund", "arguments": {"amount": 300}}], "says": "R9"},
}


@pytest.mark.parametrize("locale", ["zh-CN", "en"])
@pytest.mark.parametrize("template", ["after-sales", "pre-sales", "inventory"])
def test_every_template_passes_its_own_cases(tmp_path, template, locale):
    result = replyline("eval", "--json", "-c", project(tmp_path, template, locale))

    report = json.loads(result.stdout)
    assert not [(case["name"], case["faults"]) for case in report["cases"] if case["faults"]]
    assert result.exit_code == 0 and report["counts"]["passed"] >= 30 and report["counts"]["skipped"]
    assert not (tmp_path / "data" / "replyline.db").exists()


async def test_a_worse_prompt_fails_the_gate_and_a_known_failure_does_not(world):
    def obeying(messages):
        return shop_assistant(messages) if "Look the order up" in messages[0]["content"] else "Please ring us."

    world.model.script, agent = obeying, world.config["agents"]["shop"]
    agent["instructions"] = "Look the order up, then refund it."
    write_cases(world, REFUND, {"name": "weak", "turns": "hi", "expect": {"says": "welcome"}})
    assert (await command(world, "eval")).exit_code == 1
    assert (await command(world, "eval", "--save-baseline")).exit_code == 0
    same = await command(world, "eval")
    assert same.exit_code == 0 and "1 passed, 1 known" in same.stdout and "[2/2]" in same.stderr

    agent["instructions"] = "Be brief."
    worse = await command(world, "eval")

    assert worse.exit_code == 1 and "REGRESSED: refund" in worse.stdout and "missing call: order_lookup" in worse.stdout
    assert not world.shop.refund_calls and not world.wecom.to("li")
    unchecked = await command(world, "eval", "--no-model", "-k", "refund")
    assert unchecked.exit_code == 1 and "1 skipped" in unchecked.stdout


def test_a_field_that_the_shop_renames_fails_the_gate(tmp_path):
    before = project(tmp_path / "before", "after-sales")
    after = shutil.copytree(before.parent, tmp_path / "after") / before.name  # this process has imported the first
    options = ("-k", "an order's status", "--baseline", tmp_path / "baseline.json")
    assert replyline("eval", "-c", before, *options, "--save-baseline").exit_code == 0
    shop = after.with_name("shop.py")
    shop.write_text(shop.read_text().replace('"refundable":', '"refundable_left":'))

    result = replyline("eval", "-c", after, *options)

    assert result.exit_code == 1 and "REGRESSED" in result.stdout and "refundable: is required" in result.stdout


async def test_a_write_with_no_stub_is_made_only_on_request(world):
    case = REFUND | {"stubs": {}, "expect": {"calls": ["order_lookup", "refund"]}}
    assert "no stub, so not called: refund" in (await faults(world, case))["refund"][0]
    assert not world.shop.refund_calls

    assert await faults(world, case, options=["--allow-writes"]) == {"refund": []}
    assert len(world.shop.refunds) == 1


async def test_a_stub_fetches_no_token(world):
    oauth = {"token_url": f"{world.shop.url}/refunds", "client_id": "a", "client_secret": "b"}
    world.config["credentials"] = {"shop": {"oauth": oauth}}
    world.config["tools"]["refund"]["credential"] = "shop"

    assert await faults(world, REFUND) == {"refund": []}
    assert not world.shop.refund_calls


async def test_each_wrong_path_is_named(world):
    first, second = ({"tool": "order_lookup", "arguments": {"order_id": each}} for each in (ORDER, "E000000002"))
    both = calls(*((each["tool"], each["arguments"]) for each in (first, second)))
    proposals = {"bad": call("order_lookup", order_id=[])}
    world.model.script = lambda m: "Paid: 300." if m[-1]["role"] == "tool" else proposals.get(m[-1]["content"], both)
    wrong = {
        "missing call": {"calls": [first, second, "refund"]},
        "needless call": {"calls": [first]},
        "forbidden call": {"never": second},
        "wrong order": {"calls": [second, first]},
        "no hand-off": {"handoff": True},
        "asked nobody": {"asked": "li"},
        "the user was not told": {"says": 30},
        "the user was told": {"never_says": "paid"},
        "li was not told": {"told": {"li": "300"}},
    }
    right = {"calls": ["order_lookup", first], "order": "any", "says": [["301", "300"]]}
    cases = [{"name": n, "turns": f"{ORDER} E000000002", "expect": e} for n, e in (wrong | {"right": right}).items()]
    cases.append({"name": "broken contract", "turns": "bad", "expect": {"never": "refund"}})
    cases.append({"name": "unexpected hand-off", "turns": "转人工", "expect": {"calls": []}})

    found = await faults(world, *cases)

    assert found.pop("right") == []
    assert {name: [fault[: len(name)] for fault in each] for name, each in found.items()} == {n: [n] for n in found}


async def test_models_judge_and_play_the_customer_and_repeats_give_pass_k(world):
    verdicts = itertools.cycle(["PASS. It is.", "Perhaps.", "**PASS**", "FAIL: it is not"])

    def script(messages):
        if messages[0]["content"].startswith("You judge"):
            assert "echo: hello" in messages[1]["content"]
            return next(verdicts)
        if "Your brief:\nSay hello" in messages[0]["content"]:
            return "[[STOP]]" if "echo" in messages[-1]["content"] else "hello"
        return shop_assistant(messages)

    world.model.script = script
    write_cases(world, {"name": "a", "customer": "Say hello", "expect": {"judge": "It is polite."}})

    result = await command(world, "eval", "--repeat", 4, "--json")

    report = json.loads(result.stdout)
    assert result.exit_code == 1 and report["pass_hat"] == {"1": 0.5, "2": 0.1667, "3": 0, "4": 0}
    assert report["cases"][0]["faults"] == ["judge: It is polite.: Perhaps."]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("expect: {never: refnud}", "a.yaml:4: cases.0.expect.never.0: there is no tool refnud; did you mean refund?"),
        ("expect: {calls: {tool: refund, argument: {}}}", "a.yaml:4: cases.0.expect.calls.0.argument: unknown key"),
        ("expect: {never: {tool: refund, arguments: {amout: 1}}}", "no argument amout; did you mean amount?"),
        ("expct: {}", "a.yaml:4: cases.0.expct: unknown key; did you mean expect?"),
        ("stubs: {refund: {}}", "a.yaml:4: cases.0.stubs.refund.0: give either `result` or `error`"),
        ("model: none", "a.yaml:2: cases.0: it expects nothing"),
        ("expect: [", "a.yaml:5: this is not valid YAML"),
    ],
)
async def test_a_fault_in_a_case_names_its_file_line_and_key(world, text, fault):
    (file := world.folder / "a.yaml").write_text(f"cases:\n  - name: a\n    turns: hi\n    {text}\n")

    result = await command(world, "eval", file)

    assert result.exit_code == 2 and fault in result.stderr


async def test_a_known_failure_does_not_hide_a_new_wrong_call(world):
    world.model.script = lambda messages: "Please ring us."
    write_cases(world, REFUND | {"turns": REFUND_REQUEST, "expect": {"says": "welcome", "never": "refund"}})
    await command(world, "eval", "--save-baseline")
    world.model.script = shop_assistant

    worse = await command(world, "eval")

    assert worse.exit_code == 1 and "forbidden call: refund" in worse.stdout
    await command(world, "eval", "--save-baseline")
    assert (await command(world, "eval")).exit_code == 0


async def test_losing_the_model_fails_the_gate_unless_it_is_asked_for(world):
    write_cases(world, REFUND, {"name": "person", "turns": "转人工", "expect": {"handoff": True}})
    await command(world, "eval", "--save-baseline")
    assert (await command(world, "eval", "--no-model")).exit_code == 0
    del world.config["models"]

    result = await command(world, "eval")

    assert result.exit_code == 1 and "REGRESSED: refund" in result.stdout, result.output


async def test_a_failing_model_is_not_the_hand_off_that_a_case_expects(world):
    world.config["models"]["default"]["base_url"] = f"{world.shop.url}/nothing"

    found = await faults(world, {"name": "a", "turns": "hi", "expect": {"handoff": True}})

    assert found["a"][0].startswith("the agent's model failed")


async def test_a_fallback_does_not_hide_a_renamed_field(world):
    order = world.shop.orders[ORDER]
    lookup = world.config["tools"]["order_lookup"]
    lookup["output"] = {"type": "object", "required": ["gone"], "properties": {"gone": {"type": "string"}}}
    lookup["errors"] = {"default": {"then": "fallback", "value": order | {"gone": "x"}}}
    world.model.script = lambda m: "Here." if m[-1]["role"] == "tool" else call("order_lookup", order_id=ORDER)

    found = await faults(world, {"name": "a", "turns": ORDER, "expect": {"calls": "order_lookup"}})

    assert found["a"][0].startswith("broken contract: order_lookup")


async def test_a_number_is_read_whole(world):
    world.model.script = lambda messages: "You get 1,300 or 20,000, and 45.00 now."
    wrong = [{"says": 300}, {"says": 20}, {"never_says": 45}]

    found = await faults(world, *({"name": str(e), "turns": "hi", "expect": e} for e in wrong))

    assert [len(each) for each in found.values()] == [1, 1, 1]


async def test_a_refresh_token_is_not_spent(world):
    oauth = {"token_url": f"{world.shop.url}/refunds", "client_id": "a", "refresh_token": "b"}
    world.config["credentials"] = {"shop": {"oauth": oauth}}
    world.config["tools"]["order_lookup"]["credential"] = "shop"

    found = await faults(world, REFUND)

    assert not world.shop.refund_calls and "no stub, so not called: order_lookup" in found["refund"][0]
