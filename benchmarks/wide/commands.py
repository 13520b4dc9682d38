"""The commands that need no running gateway."""

import yaml

from benchmarks.openapi import generated
from benchmarks.wide.bench import SCALES


async def commands(bench):
    await bench.command("`--help`", "", "--help")
    (bench.folder / "cases").mkdir()
    for scale in SCALES:
        turns = [{"user": "Where is E123456789?", "expect": {"calls": "order_lookup", "says": "delivered"}}]
        cases = [{"name": f"case {number}", "turns": turns} for number in range(10 * scale)]
        (bench.folder / "cases/orders.yaml").write_text(yaml.safe_dump({"cases": cases}))
        await bench.command("`eval`: cases", len(cases), "eval", "-c", bench.write_config())
    for scale in SCALES:
        size = 50 * scale
        arguments = "tools", "import", generated(bench.folder, size), "--base-url", bench.shop.url
        block = await bench.command("`tools import`: OpenAPI operations", size, *arguments)
        bench.config["tools"] = yaml.load(block, yaml.CSafeLoader)["tools"]
        bench.config["agents"]["shop"]["tools"] = list(bench.config["tools"])
        await bench.command("`check`: imported tools", size, "check", "-c", bench.write_config())
