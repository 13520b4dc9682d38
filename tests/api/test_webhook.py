import pytest

from gateway.config import load
from gateway.config.document import ConfigError


async def test_a_long_text_arrives_signed_and_whole(world, api, desk):
    await world.start()

    await api("POST /messages", to="desk:", text="退款\n" * 6000)

    assert desk.got("message") == [{"text": "退款\n" * 6000}]


async def test_words_that_look_like_an_event_stay_words(world, api, desk):
    await world.start()
    text = '{"type": "approval.decided", "timestamp": "", "data": {}}'

    await api("POST /messages", to="desk:", text=text)

    assert [(event["type"], event["data"]) for event in desk.events] == [("message", {"text": text})]


async def test_a_failed_delivery_keeps_its_id_and_its_turn_over_a_restart(world, api, desk):
    desk.refusals = [500, 307, 401]
    await world.start()

    await api("POST /messages", to="desk:", text="first")
    await api("POST /messages", to="desk:", text="second")
    await world.restart()
    await world.until(lambda: len(desk.events) == 2, step=0.2)

    assert desk.got("message") == [{"text": "first"}, {"text": "second"}]
    assert len(desk.ids) == 5
    assert len(set(desk.ids[:4])) == 1


async def test_an_event_refused_for_good_holds_up_no_other(world, api, desk):
    desk.refusals = [422]
    await world.start()

    await api("POST /messages", to="desk:", text="first")
    await api("POST /messages", to="desk:", text="second")

    assert desk.got("message") == [{"text": "second"}]


@pytest.mark.parametrize(
    ("name", "block", "fault"),
    [
        ("desk", {"secret": "whsec_c2hvcnQ="}, "at least 24 random bytes"),
        ("desk", {"secret": "密码" * 30}, "at least 24 random bytes"),
        ("desk", {"url": "desk.example"}, "write a full address"),
        ("desk", {"events": ["ticket.open"]}, "ticket.opened"),
        ("api", {}, "kept for the API"),
    ],
)
async def test_a_wrong_block_is_named(world, desk, name, block, fault):
    world.config["channels"][name] = desk.config(**block)

    with pytest.raises(ConfigError, match=fault):
        load(world.write_config())
