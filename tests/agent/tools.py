"""Python tools for these tests. Each call is logged to a file."""

from tests.fakes.model import call

ORDER = "E123456789"
LOOKUP = call("order_lookup", order_id=ORDER)
REFUND = call("refund", order_id=ORDER, amount=300)


def add_tool(world, name, body="return {'ok': True}", *, agent="shop", fields=("item",), **contract):
    (world.folder / f"{name}.py").write_text(
        "import asyncio\n"
        f"async def run({', '.join(f'{field}=None' for field in fields)}):\n"
        f"    with open({str(world.folder / 'ran')!r}, 'a') as log: print({name!r}, {fields[0]}, file=log)\n"
        f"    {body}\n"
    )
    schema = {"type": "object", "properties": {field: {"type": "string"} for field in fields}}
    world.config["tools"][name] = {"python": f"{name}.py:run", "access": "read", "input": schema, **contract}
    if agent:
        world.config["agents"][agent].setdefault("tools", []).append(name)


def ran(world):
    log = world.folder / "ran"
    return log.read_text().splitlines() if log.exists() else []


async def start(world, *answers, **agent):
    world.config["agents"]["shop"] |= agent
    if answers:
        world.model.play(*answers)
    await world.start()
