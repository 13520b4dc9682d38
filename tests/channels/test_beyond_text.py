"""What the gateway does for every channel: buttons, files, flood limits, health and live checks."""

import asyncio
import base64
import json

import pytest

from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.mail import mail
from tests.product.processes import COMMAND, replyline
from tests.world import REFUND_REQUEST

PNG = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(200))


async def test_a_click_decides_once_and_every_card_is_closed(world):
    world.add_person("zhao", "finance")
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    cards = {card.user: card for card in world.wecom.cards}

    await world.wecom.click("zhao", cards["li"], "ok")
    await world.wecom.click("buyer", cards["li"], "ok")
    assert world.shop.refund_calls == []
    await world.wecom.click("li", cards["li"], "ok")
    await world.wecom.click("zhao", cards["zhao"], "no")

    assert len(world.shop.refund_calls) == 1 and cards["li"].buttons == ("同意", "拒绝")
    assert world.wecom.closed == {cards["li"].id: "已同意", cards["zhao"].id: "已结束"}


@pytest.mark.parametrize("vision", [True, False])
async def test_a_picture_outlasts_its_link_and_reaches_model_approver_and_staff(world, vision):
    world.config["models"]["default"]["vision"] = vision
    script = world.model.script
    world.model.script = lambda _: "I see"
    await world.start()
    await world.wecom.send_picture("buyer", PNG)
    assert (base64.b64encode(PNG).decode() in str(world.model.requests[0])) == vision
    world.wecom.media.clear()
    world.config["models"]["default"]["vision"], world.model.script = False, script
    await world.restart()

    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.wecom.say("buyer", "转人工")

    assert [(sent.user, *sent.files) for sent in world.wecom.files] == [
        (to, ("photo.png", PNG)) for to in ("li", "wang")
    ]


@pytest.mark.parametrize("data", [None, bytes((20 << 20) + 1)], ids=["expired", "too large"])
async def test_a_file_that_cannot_be_had_is_named_and_blocks_nothing(world, data):
    await world.start()

    await world.wecom.send_picture("buyer", data)

    assert "未能传送" in world.wecom.last("buyer").text


async def test_a_file_from_staff_goes_only_to_the_customer_whom_they_name(world):
    await world.start()
    for buyer in ("first", "second"):
        await world.wecom.say(buyer, "转人工")
    reference = world.wecom.last("wang").reference

    await world.wecom.send_picture("wang", PNG)
    assert world.wecom.files == []
    await world.wecom.say("wang", f"{reference} /send")
    await world.wecom.say("wang", f"{reference} /send")

    assert [sent.user for sent in world.wecom.files] == ["second"]


async def test_markdown_is_rendered_and_markup_in_it_is_inert(world):
    world.model.play('# Steps\n**Go** to [us](https://shop.example) <a href="https://x.example">or</a> <@all> 2*3*4')
    await world.start()

    await world.wecom.say("buyer", "how?")

    answer = world.wecom.last("buyer")
    assert answer.raw["msgtype"] == "markdown" and "<a " not in answer.text and "<@" not in answer.text
    assert answer.text.startswith("**Steps**\n**Go** to [us](https://shop.example)") and answer.text.endswith("2*3*4")


@pytest.mark.parametrize(("setting", "notices"), [(None, []), (True, ["正在处理，请稍候…"])])
async def test_a_slow_turn_says_so_only_where_that_is_wanted(world, setting, notices):
    world.config["channels"]["wecom"]["working_notice"] = setting
    world.model.may_answer.clear()
    await world.start()
    await world.wecom.say("buyer", "hi")

    await world.advance(9)
    await world.until(lambda: world.wecom.texts("buyer") == notices)
    world.model.may_answer.set()
    await world.settle()

    assert world.wecom.texts("buyer") == [*notices, "echo: hi"]


async def test_a_flood_is_told_once_disturbs_nobody_and_still_reaches_a_person(world):
    world.config["channels"]["wecom"]["flood_limit"] = 3
    await world.start()

    for text in [*"abcdefg", "转人工"]:
        await world.wecom.say("noisy", text)
    await world.wecom.say("calm", "hi")
    await world.advance(62)
    await world.wecom.say("noisy", "later")

    assert [request["messages"][-1]["content"] for request in world.model.requests] == [*"abc", "hi", "later"]
    assert sum("太快" in text for text in world.wecom.texts("noisy")) == 1 and world.wecom.to("wang")


async def test_an_allow_list_admits_its_users_and_the_listed_people(world):
    world.config["channels"]["wecom"]["allow"] = ["Buyer"]
    await world.start()

    for user in ("buyer", "stranger", "li"):
        await world.wecom.say(user, "hi")

    assert [message.user for message in world.wecom.received] == ["buyer", "li"]


async def test_a_channel_without_a_token_is_unhealthy_holds_its_outbox_and_disturbs_no_other(world):
    await world.add("ding", FakeDingTalk("webhook"))
    secret, world.config["channels"]["wecom"]["secret"] = world.config["channels"]["wecom"]["secret"], "wrong"
    await world.start()

    await world.wecom.say("buyer", "one")
    await world.ding.say("buyer", "two")
    async with world.http.get(f"{world.url}/readyz") as response:
        assert (response.status, await response.text()) == (200, "ok\nunhealthy: wecom")
    assert (world.wecom.received, world.ding.texts("buyer")) == ([], ["echo: two"])

    world.config["channels"]["wecom"]["secret"] = secret
    await world.restart()
    assert world.wecom.texts("buyer") == ["echo: one"]


@pytest.mark.parametrize("old_token", ["due", "revoked"])
async def test_a_channel_that_cannot_renew_its_token_stays_unhealthy_until_it_can(world, monkeypatch, logs, old_token):
    await world.start()
    await world.wecom.say("buyer", "one")
    with monkeypatch.context() as reset_in_the_console:
        reset_in_the_console.setattr("tests.fakes.wecom_app.SECRET", "another")
        if old_token == "due":
            await world.advance(6000)
        else:
            world.wecom.revoke_token()

        await world.wecom.say("buyer", "two")
        await world.wecom.say("other", "three")

        assert await (await world.http.get(f"{world.url}/readyz")).text() == "ok\nunhealthy: wecom"
        assert "channel.recovered" not in str(logs)
        assert len(world.wecom.received) == (3 if old_token == "due" else 1)
    await world.advance(400)
    await world.wecom.say("buyer", "four")
    await world.until(lambda: len(world.wecom.received) == 4, step=10)
    assert await (await world.http.get(f"{world.url}/readyz")).text() == "ok"


@pytest.mark.parametrize(
    ("fault", "fix"),
    [("", "ok       channels.wecom"), ("secret", "wrong `secret`"), ("ip", "企业可信IP"), ("key", "wrong `api_key`")],
)
async def test_check_live_names_the_fix_beside_a_running_gateway(world, fault, fix):
    await world.start()
    world.wecom.trusts_ip = fault != "ip"
    if fault == "secret":
        world.config["channels"]["wecom"]["secret"] = "hunter2"
    if fault == "key":
        world.config["models"]["default"]["api_key"] = "hunter2"

    command = (*COMMAND, "check", "--live", "-c", world.write_config())
    process = await asyncio.create_subprocess_exec(*command, stdout=-1, stderr=-2)
    output = (await process.communicate())[0].decode()

    assert fix in output and "hunter2" not in output and process.returncode == bool(fault)
    assert world.wecom.received == []


def test_inspect_reads_each_mail_and_names_what_it_cannot(tmp_path):
    (tmp_path / "a.eml").write_bytes(mail("li@shop.example", "同意\n\n> Approve?").as_bytes())

    result = replyline("inspect", tmp_path / "a.eml", tmp_path / "gone.eml")

    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["class"], first["text"], result.exit_code) == ("human", "同意", 1) and "No such file" in second[
        "error"
    ]
