import pytest

from gateway.config.document import ConfigError
from tests.tools.sources import attempts, contracts, failure_of, model_sees, offer

SHOP = '''
from __future__ import annotations
from datetime import date
from typing import Annotated
from pydantic import BaseModel, Field
from agents import tool

class Line(BaseModel):
    count: int
    parts: list[Line] = []

class Quote(BaseModel):
    weekday: int
    items: int

@tool(access="read", freshness=5)
def quote(
    order: Annotated[str, Field(json_schema_extra={"x-tag": "identity:order"})],
    day: date,
    line: Line | None = None,
    times: int = Field(2, description="How often."),
) -> Quote:
    """Price an order."""
    return Quote(weekday=day.isoweekday(), items=line.count * times)

@tool
async def pad(size: int, idempotency_key: str):
    return idempotency_key * size

@tool
def odd(thing: Missing): ...
'''
QUOTE, PAD = {"python": "shop.py:quote"}, {"python": "shop.py:pad", "access": "write"}


@pytest.fixture(autouse=True)
def shop(tmp_path):
    (tmp_path / "shop.py").write_text(SHOP)


async def test_a_decorated_function_is_a_whole_contract_and_the_block_wins(world):
    tools = contracts(world, quote=QUOTE | {"freshness": 9}, pad={"python": "shop.py:pad"})
    quote, pad = tools["quote"], tools["pad"]

    assert (quote.description, quote.level, quote.freshness) == ("Price an order.", "read", 9)
    assert quote.input["required"] == ["order", "day"]
    assert quote.input["properties"]["order"] == {"type": "string", "x-tag": "identity:order"}
    assert list(quote.output["properties"]) == ["weekday", "items"]
    assert (pad.level, list(pad.input["properties"]), pad.output) == ("approve", ["size"], None)


async def test_arguments_arrive_as_the_annotated_types(world):
    offer(world, quote=QUOTE)
    await world.start()

    told = await model_sees(world, "quote", order="E1", day="2027-01-05", line={"count": "3"})

    assert '{"weekday": 2, "items": 6}' in told


async def test_a_bad_argument_is_certain_and_an_oversized_result_is_not(world):
    async with attempts(world, quote=QUOTE, pad=PAD) as attempt:
        assert await failure_of(attempt("quote", order="E1", day="soon")) == ("invalid_arguments", "", False, False)
        assert await attempt("pad", key="k", max_bytes=5, size=3) == "kkk"
        assert await failure_of(attempt("pad", key="k", max_bytes=5, size=4)) == ("bad_response", "", False, True)


async def test_an_unusable_annotation_is_a_configuration_error(world):
    with pytest.raises(ConfigError, match=r"shop\.py:odd gives no schema.*Missing"):
        contracts(world, odd={"python": "shop.py:odd"})
