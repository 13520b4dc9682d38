import sqlite3
from contextlib import closing, contextmanager

import pytest

from gateway.conversation import hearing
from tests.world import REFUND_REQUEST


@contextmanager
def database(world):
    with closing(sqlite3.connect(world.folder / "data/replyline.db", isolation_level=None)) as db:
        yield db


async def test_a_store_that_cannot_commit_gives_503_and_the_retry_is_answered(world):
    await world.start()
    with database(world) as db:
        db.execute("BEGIN IMMEDIATE")
        refused = await world.wecom.post(FromUserName="buyer", MsgType="text", Content="hi", MsgId=5)
        ready = await world.http.get(f"{world.url}/readyz")
        alive = await world.http.get(f"{world.url}/healthz")
    assert (refused.status, ready.status, alive.status) == (503, 503, 200)

    await world.wecom.say("buyer", "hi", message_id=5)

    assert world.wecom.texts("buyer") == ["echo: hi"]


@pytest.mark.crashes
async def test_an_input_that_keeps_crashing_is_set_aside_and_blocks_nothing(world, monkeypatch):
    monkeypatch.setattr(hearing, "wants_human", lambda text: 1 / (text != "poison") < 0)
    await world.start()

    await world.wecom.deliver("buyer", "poison")
    await world.wecom.deliver("buyer", "hello")
    await world.until(lambda: "echo: hello" in world.wecom.texts("buyer") and world.wecom.to("wang"), step=1)

    assert "无法处理" in world.wecom.texts("wang")[0]


@pytest.mark.crashes
async def test_a_task_that_keeps_crashing_goes_to_a_person(world, monkeypatch):
    monkeypatch.setattr("agents.prompt.history", lambda *_: 1 / 0)
    await world.start()

    await world.wecom.deliver("buyer", "hello")
    await world.until(lambda: world.wecom.to("wang") and world.wecom.to("buyer"), step=1)

    assert "客户：hello" in world.wecom.last("wang").text


@pytest.mark.parametrize("snapshot", ["kept", "of another format"])
async def test_a_request_outlasts_snapshots_eviction_and_pruning(world, snapshot):
    world.config["channels"]["wecom"]["rate_limit"] = False
    world.config["tools"]["refund"]["approval"]["expires_after"] = 90 * 86_400
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST, message_id=1)
    for number in range(40):
        await world.wecom.say("buyer", f"{number} " + "x" * 600)
        world.clock.advance(3)
    with database(world) as db:
        assert db.execute("SELECT count(*) FROM snapshots").fetchone() == (1,)
        if snapshot != "kept":
            db.execute("""UPDATE snapshots SET body = '[0, {"agent": 5}]'""")
    await world.advance(40 * 86_400)
    await world.restart()
    before = len(world.wecom.received)

    await world.wecom.say("buyer", REFUND_REQUEST, message_id=1)
    assert len(world.wecom.received) == before
    await world.wecom.say("li", "ok")

    assert len(world.shop.refunds) == 1


async def test_an_unknown_outcome_blocks_the_same_write_until_a_person_settles_it(world):
    world.config["tools"]["refund"] |= {"idempotent": False, "access": "write", "approval": None}
    world.shop.refund_failures = [500]
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    ticket = world.wecom.last("wang")
    assert "结果未知" in ticket.text

    await world.advance(60 * 86_400)
    await world.wecom.say("buyer", REFUND_REQUEST)
    assert len(world.shop.refund_calls) == 1
    assert "核实中" in world.wecom.last("buyer").text

    await world.wecom.say("wang", f"{ticket.reference} /close")
    await world.wecom.say("buyer", REFUND_REQUEST)
    assert len(world.shop.refund_calls) == 2
