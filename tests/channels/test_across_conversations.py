"""Bursts, late news and floods, where one message's fate depends on the others."""

import pytest

from gateway import files
from gateway.replies.wants_human import wants_human
from tests.fakes import wecom_kf
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.mail import FakeMail
from tests.fakes.slack import FakeSlack
from tests.fakes.wecom_bot import FakeWeComBot
from tests.world import REFUND_REQUEST

BUYER, PDF = "b@home.example", ("damage.pdf", b"%PDF-1.4 x")


async def started(world, name, platform, **settings):
    await world.add(name, platform)
    world.config["channels"][name] |= settings
    await world.start()
    return platform


@pytest.mark.parametrize("lead", ["", "x" * 20_470 + " "], ids=["first part", "second part"])
async def test_quoting_the_models_words_approves_nothing(world, lead):
    world.config["people"]["li"]["addresses"] = ["bot:li"]
    bot = await started(world, "bot", FakeWeComBot())
    await bot.say("li", "在")
    await world.wecom.say("buyer", REFUND_REQUEST)
    reference = bot.last("li").reference
    world.model.play(f"{lead}_{reference}_,is_still_open_today")
    await bot.say("li", "what is waiting for me today")
    assert reference in bot.last("li").text

    await bot.say("li", "ok", quote=bot.last("li"))

    assert not world.shop.refunds
    assert not [draft for draft in bot.drafts if draft.text.startswith("_#")]


async def test_a_customer_has_a_conversation_with_each_account(world, monkeypatch):
    kf = await started(world, "kf", wecom_kf.FakeWeComKf())
    await kf.say("wmB", REFUND_REQUEST)
    with monkeypatch.context() as patch:
        patch.setattr(wecom_kf, "ACCOUNT", "wk_other")
        kf.items.clear()
        await kf.say("wmB", "hello")
        kf.hand_over("wmB")
        await kf.say("wmB", "to the servicer")
    kf.states.clear()

    await world.wecom.say("li", "ok")

    assert [sent.text for sent in kf.received if sent.raw["open_kfid"] == "wk_other"] == ["echo: hello"]
    assert kf.last("wmB").raw["open_kfid"] == "wk_shop" and "R1" in kf.last("wmB").text


async def test_a_late_failure_leaves_a_reopened_window_open(world):
    kf = await started(world, "kf", wecom_kf.FakeWeComKf())
    await kf.say("wmB", "one")
    lost = kf.received.pop()
    kf.write("wmB", "two")
    kf.event("msg_send_fail", "wmB", fail_msgid=lost.id, fail_type=5)

    await kf.signal()
    await world.settle()

    assert sorted(kf.texts("wmB")) == ["echo: one", "echo: two"] and not world.wecom.to("wang")


@pytest.mark.parametrize("parts", ["AB", "ABCDEF"])
async def test_a_split_message_whose_parts_fail_is_sent_again_once(world, parts):
    kf = await started(world, "kf", wecom_kf.FakeWeComKf())
    world.model.play("\n\n".join(letter * 2000 for letter in parts), "x", "x")
    kf.fail_later = 5
    await kf.say("wmB", "one")
    kf.fail_later = None
    await kf.signal()
    await world.settle()

    await kf.say("wmB", "two")
    await kf.say("wmB", "three")

    assert "".join(text.strip()[0] for text in kf.texts("wmB")).replace("x", "") == parts


async def test_files_sent_with_a_confirms_yes_reach_the_approver(world):
    mail = await started(world, "mail", FakeMail())
    await mail.say(BUYER, REFUND_REQUEST)
    confirm = next(sent for sent in mail.to(BUYER) if sent.text.startswith("#"))

    await mail.say(BUYER, "确认", quote=confirm, files=[PDF])

    assert [(sent.user, *sent.files) for sent in world.wecom.files] == [("li", PDF)]


async def test_a_flood_is_counted_over_threads_and_opens_one_ticket(world):
    mail = await started(world, "mail", FakeMail(), flood_limit=2)

    for text in [*"abcd", "转人工", "转人工"]:
        await mail.say(BUYER, text)

    assert len(world.model.requests) == 2
    assert len({sent.reference for sent in world.wecom.to("wang")}) == 1


async def test_a_strangers_guesses_at_a_reference_are_a_flood_too(world):
    world.config["channels"]["wecom"]["flood_limit"] = 3
    await world.start()

    for _ in range(8):
        await world.wecom.say("stranger", "#7K3Q ok")

    assert len(world.wecom.texts("stranger")) == 3 + 1


async def test_only_a_new_mail_from_an_allowed_sender_has_its_files_stored(world, monkeypatch):
    stored, keep = [], files.keep
    monkeypatch.setattr(files, "keep", lambda services, media: stored.append(media.name) or keep(services, media))
    mail = await started(world, "mail", FakeMail(), allow=["@home.example"])

    await mail.say("x@else.example", "q", files=[("unwanted.pdf", b"x")])
    for _ in range(2):
        await mail.say(BUYER, "q", message_id="same", files=[PDF])

    assert stored == ["damage.pdf"]


@pytest.mark.parametrize("mode", ["websocket", "webhook"])
async def test_a_burst_leaves_no_stream_unfinished(world, mode):
    bot = await started(world, "bot", FakeWeComBot(mode))
    world.model.may_answer.clear()
    await bot.deliver("ann", "one")
    await world.until(lambda: bot.drafts, step=0.5)
    await bot.deliver("ann", "two")
    await world.settle()

    world.model.may_answer.set()
    await world.until(lambda: len(bot.received) == 2)

    assert {draft.raw["stream"]["id"] for draft in bot.drafts} <= {sent.raw["stream"]["id"] for sent in bot.received}
    assert sum("two" in text for text in bot.texts("ann")) == 1


@pytest.mark.parametrize(
    ("fake", "buttons"),
    [
        (None, ("/claim", "/close")),
        (FakeSlack, ("/claim", "/close")),
        (FakeWeComBot, ("ok", "no")),  # these two fakes name a button by its position
        (FakeDingTalk, ("ok", "no")),
    ],
)
async def test_a_tickets_buttons_claim_and_close_it(world, fake, buttons):
    desk = await world.add("desk", fake()) if fake else world.wecom
    world.config["people"]["wang"]["addresses"] = [f"{desk.name}:{(wang := desk.user('wang'))}"]
    await world.start()
    await desk.say(wang, "hi")
    await world.wecom.say("buyer", "转人工")
    await world.until(lambda: desk.cards, step=0.5)
    phrases, card = world.gateway.services.phrases, desk.cards[0]

    await desk.click(wang, card, buttons[0])
    await world.until(lambda: any(phrases("you_claimed") in text for text in desk.texts(wang)), step=0.5)
    await desk.click(wang, card, buttons[1])

    assert world.wecom.last("buyer").text == phrases("ticket_closed")


def test_neither_the_bot_nor_a_condition_is_a_request_for_a_person():
    left_to_the_agent = [
        "talk to the agent for a while",
        "if you cannot help, transfer to a human",
        "Check order 7. If you can't, I want a human",
        "transfer me to a human if that fails",
        "如果解决不了，请转人工",
        "查不了就转人工",
    ]
    asking = [
        "talk to an agent",
        "talk to the human agent",
        "if possible, transfer me to a human",
        "let me talk to a human if you can",
        "I asked if it shipped, let me talk to a human",
        "If only it worked. Transfer me to a human",
        "如果可以，请转人工",
        "主要是太慢了，转人工",
    ]
    assert [text for text in left_to_the_agent + asking if wants_human(text)] == asking
