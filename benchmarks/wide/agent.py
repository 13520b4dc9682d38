"""Conversations, workflows, tools' results and knowledge."""

import random

from benchmarks.wide.bench import SCALES, prose
from tests.fakes.mail import FakeMail, bounce
from tests.fakes.model import call

ORDER = "E123456789"


async def conversation(bench):
    await bench.add("mail", FakeMail())
    await bench.launch()
    user, turns = "talker@shop.example", 0
    await bench.ask(bench.mail, user, "hello", "echo")
    for scale in SCALES:
        size = 100 * scale
        for turn in range(turns, size):
            await bench.ask(bench.mail, user, f"{prose(80, turn)} {turn}", "echo", quote=bench.mail.received[0])
        turns = size
        async with bench.timing("A turn: earlier turns", size, each=10):
            for turn in range(10):
                await bench.ask(bench.mail, user, f"question {turn}", "echo", quote=bench.mail.received[0])
        await bench.command("`trace`: turns", size, "trace", f"mail:{user}", "-c", bench.write_config())
        async with bench.timing("A bounce, then a turn: earlier turns", size):
            assert await bench.mail.hand_over(bounce(bench.mail.last(user))) == 200
            # Inputs are read in order, so this answer shows that the bounce was dealt with.
            await bench.ask(bench.mail, user, "still there?", "echo", quote=bench.mail.received[0])


async def workflows(bench):
    bench.config["workflows"] = {}
    for scale in SCALES:
        steps = {f"s{n}": {"condition": f"{n} < 100", "on_success": f"s{n + 1}"} for n in range(9 * scale - 2)}
        last = len(steps)
        steps[f"s{last}"] = {"tool": "order_lookup", "params": {"order_id": ORDER}, "on_success": "done"}
        steps["done"] = {"say": f"It is {{{{ steps.s{last}.output.status }}}}"}
        bench.config["workflows"][f"w{scale}"] = {"triggers": [f"flow{scale}x"], "steps": steps}
    bench.config["tools"]["compare"] = {
        "description": "Compare orders.",
        "http": {"method": "GET", "url": f"{bench.shop.url}/orders/compared"},
        "input": {"type": "object", "properties": {"order_ids": {"type": "array", "items": {"type": "string"}}}},
    }
    bench.config["agents"]["shop"]["tools"].append("compare")
    bench.config["agents"]["shop"]["workflows"] = list(bench.config["workflows"])
    await bench.launch()
    await bench.ask(bench.wecom, "warm", f"flow1x {ORDER}", "delivered")
    for scale in SCALES:
        async with bench.timing("A workflow: steps", 9 * scale):
            await bench.ask(bench.wecom, f"flow{scale}", f"flow{scale}x {ORDER}", "delivered")
    for scale in SCALES:
        size, first = 800 * scale, f"E{scale:09}"
        lines = [{"order_id": f"E{500_000_000 + n}", "name": prose(40, n), "price": n} for n in range(size)]
        bench.shop.orders[first] = {"lines": lines}
        cited = [line["order_id"] for line in lines[::80]]
        bench.model.play(call("order_lookup", order_id=first), call("compare", order_ids=cited), "Found")
        async with bench.timing("A tool's result, then a call with every 80th id in it: rows", size):
            await bench.ask(bench.wecom, f"rows{scale}", f"Look up {first}", "Found")
        assert bench.shop.lookups[-1]["order_id"] == "compared"


async def knowledge(bench):
    dice = random.Random(1)
    words = [chr(dice.randrange(0x4E00, 0x5600)) + chr(dice.randrange(0x4E00, 0x5600)) for _ in range(3000)]
    weights = [1 / rank for rank in range(1, 3001)]
    bench.config["agents"]["shop"]["knowledge"] = {"folder": "faq"}
    (bench.folder / "faq").mkdir()
    for scale in SCALES:
        rows = [["".join(dice.choices(words, weights, k=k)) for k in (6, 30)] for _ in range(1000 * scale)]
        (bench.folder / "faq/faq.csv").write_text("\n".join(map(",".join, [["question", "answer"], *rows])), "utf-8")
        await bench.command("`check`: FAQ rows", len(rows), "check", "-c", bench.write_config())
        await bench.launch()
        await bench.ask(bench.wecom, f"warm{scale}", rows[-1][0], "")
        async with bench.timing("A turn with a knowledge search: FAQ rows", len(rows), each=10):
            for number in range(10):
                await bench.ask(bench.wecom, f"asker{scale}x{number}", rows[number][0][:-2], "")
        await bench.kill()
