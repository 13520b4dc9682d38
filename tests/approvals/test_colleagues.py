import pytest

from tests.approvals.asking import HOUR, ORDER, answer, ask, paid, start
from tests.fakes.model import call

QUESTION = call("ask_colleague", to="lead", question="还有货吗")


@pytest.fixture
async def world(world):
    world.config["agents"]["shop"]["colleagues"] = ["lead"]
    await start(world)
    return world


async def test_a_colleagues_answer_returns_to_the_task(world):
    world.model.play(QUESTION, "周五到货")
    await world.wecom.say("buyer", "有货吗")
    await world.restart()

    await world.wecom.say("zhao", "没有，周五补货", quote=world.wecom.last("zhao"))

    assert "没有，周五补货" in world.model.requests[-1]["messages"][-1]["content"]
    assert world.wecom.last("buyer").text == "周五到货"


async def test_an_unanswered_question_expires(world):
    world.model.play(QUESTION)
    await world.wecom.say("buyer", "有货吗")

    await world.advance(24 * HOUR + 1)

    assert "没有在期限内" in world.wecom.last("buyer").text


async def test_only_listed_colleagues_are_notified(world):
    world.model.play(*(call("notify_colleague", to=to, message="客户到店") for to in ("finance", "lead")), "好的")

    await world.wecom.say("buyer", "我到了")
    await world.restart()

    assert world.wecom.to("li") == []
    assert ["客户到店" in text for text in world.wecom.texts("zhao")] == [True]


async def test_a_colleagues_yes_is_no_approval_and_is_not_asked_for_again_after_a_late_one(world):
    world.model.play(QUESTION, call("refund", order_id=ORDER, amount=300), "已退款")
    await ask(world)
    await world.wecom.say("zhao", "同意", quote=world.wecom.last("zhao"))
    assert paid(world) == []
    await world.advance(HOUR)

    await answer(world, "li")

    assert (paid(world), len(world.wecom.to("zhao"))) == ([300], 2)
