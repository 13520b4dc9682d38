from gateway import records
from tests.retention.commands import days_pass, on_disk, stored
from tests.world import REFUND_REQUEST

PNG = b"\x89PNG\r\n\x1a\n"


async def test_media_text_and_audit_expire_in_turn_and_an_open_ticket_keeps_everything(world, store_url):
    world.config["store"] = store_url
    await world.start()
    store = world.gateway.services.store
    await world.wecom.say("buyer", f"{REFUND_REQUEST} OLD-words")
    await world.wecom.say("li", "ok", quote=world.wecom.last("li"))
    await world.wecom.send_picture("buyer", PNG + b"OLD-pixels")
    await world.wecom.say("waiter", "转人工")
    await world.wecom.say("waiter", "OPEN-words")
    await world.wecom.send_picture("waiter", PNG + b"OPEN-pixels")

    async def left():
        found = await stored(world)
        return {m for m in ("OLD-pixels", "OLD-words", "NEW-words", "OPEN-words", "OPEN-pixels") if m in found}

    await days_pass(world, 29)
    assert await left() == {"OLD-pixels", "OLD-words", "OPEN-words", "OPEN-pixels"}
    await days_pass(world, 2)
    await world.wecom.say("buyer", "NEW-words")
    assert await left() == {"OLD-words", "NEW-words", "OPEN-words", "OPEN-pixels"}
    await days_pass(world, 150)
    assert await left() == {"NEW-words", "OPEN-words", "OPEN-pixels"}
    assert store.shared or b"OLD-" not in on_disk(world)
    [record], _ = await records.listed(store, "approvals", open_only=False)
    assert (record.decisions[0].person, record.arguments["amount"]) == ("li", 300)
    await world.wecom.say("buyer", "在吗")
    asked = [message["content"] for message in world.model.requests[-1]["messages"][1:]]
    assert asked == ["NEW-words", "echo: NEW-words", "在吗"]

    await days_pass(world, 1700)
    assert await left() == {"OPEN-words", "OPEN-pixels"}
    assert await records.listed(store, "approvals", open_only=False) == ([], None)
    await world.wecom.say("wang", f"{world.wecom.to('wang')[0].reference} /close")
    await world.wecom.say("buyer", "NEW-words")
    await days_pass(world, 181)
    assert await left() == set()
