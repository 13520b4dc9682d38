import pytest

from agents.events import Heard
from gateway import records
from gateway.conversation import events
from gateway.tracing.story import find, lines, matches
from tests.fakes.model import call
from tests.fakes.redis import RedisServer
from tests.world import REFUND_REQUEST


def told(story, full=False):
    return "\n".join(f"{line.kind} {line.text}" for line in lines(story, full=full))


@pytest.mark.parametrize("store", ["sqlite", "redis"])
async def test_every_id_leads_to_the_same_story(world, refund, cli, store):
    if store == "redis":
        server = await RedisServer(world.folder / "redis").start()
        world._fakes.push_async_callback(server.stop)
        world.config["store"] = server.url
    await world.start()
    await world.wecom.say("buyer", "earlier talk")
    await world.wecom.say("buyer", f"{REFUND_REQUEST}\x9b[2J\u202e\nforged line")
    asked = world.wecom.last("li")
    await world.wecom.say("buyer", "talk in between")
    await world.wecom.say("li", "ok", quote=asked)
    services = world.gateway.services
    (record,), _ = await records.listed(services.store, "approvals", open_only=False)
    story = await find(services, record.task)
    sides = [*story.records, *story.desks["wecom:li"]]
    messages = [event.id for _, _, event in sides if isinstance(event, events.Queued)]
    assert len(messages) >= 3
    for each in (record.id, record.item, asked.reference, asked.reference.lower(), f"{messages[0]}_2", *messages):
        assert (await find(services, each)).records == story.records, each
    assert ["talk" in event.text for _, _, event in story.records if isinstance(event, Heard)] == [False]
    assert "li approved refund" in told(story)

    shown = await cli("trace", record.task, "--full")
    for fact in (
        '"amount":300',
        '"refund_id":"R1"',
        "tokens",
        "data age",
        "wecom:li: wrote",
        "\\x9b[2J",
        messages[0][:8],
    ):
        assert fact in shown.out
    assert not any(secret in shown.out for secret in ("\x9b", "\u202e", "\nforged", *(each[:9] for each in messages)))


async def test_an_address_lists_tasks_and_a_stranger_is_refused(world, cli):
    await world.start()
    for text in ("first", "second\x9b]0;title"):
        await world.wecom.say("buyer", text)
    await world.wecom.say("buyer2", "someone else")
    newest, oldest = (await cli("trace", "wecom:Buyer")).out.splitlines()
    assert "second\\x9b" in newest and oldest.endswith("answered  first")
    assert "echo: first" in told(await find(world.gateway.services, oldest.split()[0]))
    for nothing in ("", "#ZZ9Z", "nochannel:x", "wecom:", "wecom:nobody", "a" * 26, "\ud800", "x" * 9999):
        assert await matches(world.gateway.services, nothing) == []
    missing = await cli("trace", "nothing")
    assert missing.code == 1 and "Nothing matches" in missing.err


async def test_a_reference_that_two_requests_share_finds_both(world, monkeypatch):
    monkeypatch.setattr("gateway.replies.desk.new_reference", lambda taken: "7K3Q")
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.wecom.say("other", "转人工")
    assert {story.conversation for story in await matches(world.gateway.services, "#7K3Q")} == {
        "wecom:buyer",
        "wecom:other",
    }
    assert await find(world.gateway.services, "#7K3Q") is None


async def test_a_ticket_has_both_sides_of_the_hand_over(world):
    await world.start()
    await world.wecom.say("buyer", "转人工")
    ticket = world.wecom.last("wang")
    await world.wecom.say("wang", "我来处理", quote=ticket)
    await world.wecom.say("buyer", "谢谢你")
    story = await find(world.gateway.services, ticket.reference)
    assert all(fact in told(story) for fact in ("user 转人工", "opened for support", "我来处理", "user 谢谢你"))
    (reply,) = [e.id for _, _, e in story.records if isinstance(e, events.Queued) and e.voice == "staff"]
    assert (await find(world.gateway.services, reply)).records == story.records


async def test_a_long_task_keeps_its_ends_and_its_write_in_twenty_lines(world):
    world.config["agents"]["shop"]["max_rounds"] = 30
    orders = [f"E{number:09}" for number in range(26)]
    looks = [call("order_lookup", order_id=order) for order in orders]
    world.model.play(*looks[:13], call("refund", order_id=orders[12], amount=300), *looks[13:], "all done")
    await world.start()
    await world.wecom.say("buyer", " ".join(orders) + " 300")
    await world.wecom.say("li", "ok", quote=world.wecom.last("li"))
    story = await find(world.gateway.services, "wecom:buyer")
    kinds = [line.kind for line in lines(story, full=False)]
    assert len(kinds) == 20 and kinds[0] == "user" and {"decision", "write", "reply", "more"} <= set(kinds)
    assert all(order in told(story, full=True) for order in orders)
