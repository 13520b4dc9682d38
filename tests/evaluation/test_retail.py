"""The τ-bench plumbing, on a shop of one order and with a scripted model."""

import asyncio
import json
import subprocess
import sys

from tests.fakes.model import call
from tests.product.processes import environment


def task(number, reason):
    told = dict.fromkeys(("known_info", "unknown_info", "task_instructions")) | {"reason_for_call": "Cancel #W1."}
    action = {"name": "cancel_pending_order", "arguments": {"order_id": "#W1", "reason": reason}}
    return {"id": number, "user_scenario": {"instructions": told}, "evaluation_criteria": {"actions": [action]}}


def script(messages):
    if "Your brief" in messages[0]["content"]:
        return "[[STOP]]" if len(messages) > 2 else "Cancel #W1, which is no longer needed."
    if messages[-1]["role"] == "tool":
        return "Anything else?"
    return call("cancel_pending_order", order_id="#W1", reason="no longer needed")


async def test_a_task_is_scored_by_its_final_database(world):
    order = {"order_id": "#W1", "user_id": "u", "address": {}, "items": [], "status": "pending", "payment_history": []}
    database = {"products": {}, "users": {"u": {"payment_methods": {}}}, "orders": {"#W1": order}}
    tasks = [task("0", "no longer needed"), task("1", "ordered by mistake")]
    for name, data in (("db.json", database), ("tasks.json", tasks), ("policy.md", "Help.")):
        (world.folder / name).write_text(json.dumps(data))
    world.model.script, model = script, world.model.config()
    keys = environment(MODEL_BASE_URL=model["base_url"], MODEL_KEY=model["api_key"], MODEL_NAME="scripted")
    command = [sys.executable, "-m", "benchmarks.retail.cases", world.folder, "--json", "--repeat", "2"]

    result = await asyncio.to_thread(subprocess.run, command, env=keys, capture_output=True, text=True, timeout=40)

    assert result.returncode == 1, result.stderr
    right, wrong = json.loads(result.stdout)["cases"]
    assert (right["passed"], wrong["passed"]) == (2, 0), right
    assert "the database differs in orders #W1" in wrong["faults"][0]
