"""The work on a long answer is counted here. benchmarks/wide times it."""

import pytest

from channels.splitting import first_part
from tests.fakes.wecom_bot import FakeWeComBot


@pytest.mark.parametrize(
    ("text", "most"),
    [("a" * 9000, 2), ("中" * 9000, 2), ("order 订单 " * 900, 3), ("a" * 1500 + "👩" * 9000, 12)],
    ids=range(4),
)
def test_a_part_is_filled_after_few_renderings(text, most):
    sized = []

    def size(part):
        sized.append(part)
        return len(part.encode())

    end = first_part(text, 0, 2048, size)

    assert 2000 <= len(text[:end].encode()) <= 2048
    assert len(sized) <= most + 1  # the cut itself is checked once more


async def test_a_streamed_answer_is_not_checked_whole_for_every_chunk(world, monkeypatch):
    checked, answer = [], "0123456789" * 1000
    monkeypatch.setattr("agents.claims.sounds_done", checked.append)
    bot = await world.add("robot", FakeWeComBot("websocket"))
    world.model.play("Hello", answer)
    await world.start()
    await bot.deliver("ann", "Hi")  # a model's first answer is never streamed
    await world.until(lambda: bot.texts("ann"))

    await bot.deliver("ann", "Tell me everything")
    await world.until(lambda: answer in bot.texts("ann"))

    assert len(checked) > 10
    assert sum(map(len, checked)) < 20 * len(answer)
