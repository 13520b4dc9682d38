import asyncio
import json

import yaml

from tests.product.processes import replyline


async def command(world, *arguments):
    """In a thread, so that the fakes go on serving."""
    return await asyncio.to_thread(replyline, *arguments, "-c", world.write_config())


def write_cases(world, *cases):
    (world.folder / "cases").mkdir(exist_ok=True)
    (world.folder / "cases" / "a.yaml").write_text(yaml.safe_dump({"cases": list(cases)}, sort_keys=False))


async def faults(world, *cases, options=()):
    write_cases(world, *cases)
    result = await command(world, "eval", "--json", *options)
    assert result.exit_code in (0, 1), result.stderr
    return {case["name"]: case["faults"] for case in json.loads(result.stdout)["cases"]}
