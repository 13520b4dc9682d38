import asyncio

import pytest

from gateway import records
from tests.approvals.asking import HOUR, ORDER, OTHER, TIERS, answer, ask, deploy, paid, requests, start, words

ON_FACTS = {"tiers": [{"when": "facts.status == 'lost' and arguments.amount <= facts.total", "by": "lead"}]}


async def audit(world):
    return (await records.listed(world.gateway.services.store, "approvals", open_only=False))[0]


async def test_each_tier_ends_where_it_says(world):
    await start(world, TIERS)
    for number, amount in enumerate([49, 50, 500, 501]):
        await ask(world, amount, f"E00000000{number}", f"buyer{number}")
    assert (paid(world), requests(world, "li")) == ([49], [])

    for which in range(3):
        await answer(world, "zhao", which=which)
    assert paid(world) == [49, 50, 500]
    assert "已同意：zhao" in world.wecom.last("li").text

    await world.restart()
    await answer(world, "li")
    assert paid(world) == [49, 50, 500, 501]


async def test_conditions_choose_by_arguments_and_facts_and_those_facts_are_read_again(world):
    world.shop.orders[ORDER]["status"] = "lost"
    await start(world, ON_FACTS | {"by": "finance"})
    await ask(world, 300)
    await ask(world, 301)
    await ask(world, 300, OTHER)
    assert (len(requests(world, "zhao")), len(requests(world, "li"))) == (1, 2)

    world.shop.orders[ORDER]["status"] = "found"
    await world.restart()
    await answer(world, "zhao")

    assert paid(world) == []
    assert "lost → found" in world.wecom.last("zhao").text and "发生了变化" in world.wecom.last("buyer").text


@pytest.mark.parametrize(("last", "refunds"), [("ok", [300]), ("no", [])])
async def test_all_needs_everyone_even_where_one_is_the_others_deputy(world, last, refunds):
    world.config["people"]["li"]["deputy"] = "zhao"
    await start(world, {"by": ["finance", "lead"], "mode": "all"})
    await ask(world)

    await answer(world, "li")
    await answer(world, "li")
    assert (paid(world), len(world.wecom.to("zhao"))) == ([], 1)

    await world.restart()
    await world.wecom.say("zhao", last)
    assert paid(world) == refunds


async def test_one_person_cannot_be_two_steps_of_a_sequence(world):
    world.config["people"]["li"]["teams"] = ["finance", "lead"]
    await start(world, TIERS)
    await ask(world, 900)

    await answer(world, "li")

    assert paid(world) == []
    assert "联系不上审批人" in world.wecom.last("buyer").text and world.wecom.to("wang")


@pytest.mark.parametrize(
    ("order", "user", "later", "automatic"),
    [
        (ORDER, "friend", 29 * 24, False),
        (ORDER, "friend", 31 * 24, True),
        (OTHER, "buyer", 23, False),
        (OTHER, "buyer", 25, True),
    ],
)
async def test_splitting_dodges_no_tier_within_the_period(world, order, user, later, automatic):
    await start(world, TIERS)
    await ask(world, 30)
    await world.advance(later * HOUR)
    await world.restart()

    await ask(world, 31, order, user)

    assert paid(world) == ([30, 31] if automatic else [30])
    assert automatic or "累计 61" in world.wecom.last("zhao").text


async def test_requests_at_the_same_moment_cannot_all_slip_under_a_total(world):
    await start(world, TIERS)

    await asyncio.gather(*(world.wecom.deliver(f"buyer{n}", words(30)) for n in range(6)))
    await world.settle()

    assert (paid(world), len(requests(world, "zhao"))) == ([30], 5)


@pytest.mark.parametrize("how", ["still pending", "rejected", "expired", "withdrawn"])
async def test_a_request_counts_until_it_ends_unpaid(world, how):
    await start(world, TIERS)
    await ask(world, 300)
    if how == "rejected":
        await answer(world, "zhao", "no")
    elif how == "expired":
        await world.advance(24 * HOUR + 1)
    elif how == "withdrawn":
        await world.wecom.say("buyer", "撤回申请")
    await world.restart()

    await ask(world, 20)

    assert paid(world) == ([] if how == "still pending" else [20])
    assert how.replace("still ", "") in [record.status for record in await audit(world)]


@pytest.mark.parametrize("noticed_by", ["a yes", "a reminder"])
async def test_a_stricter_deploy_applies_to_what_is_waiting(world, noticed_by):
    await start(world, {"by": "lead"})
    await ask(world)
    await deploy(world, {"by": "lead", "tiers": [{"up_to": 1000, "by": "finance"}]})

    await (answer(world, "zhao") if noticed_by == "a yes" else world.advance(4 * HOUR + 1))
    assert paid(world) == [] and "审批人已变更" in world.wecom.last("zhao").text

    await answer(world, "li")
    assert paid(world) == [300]


async def test_a_no_still_counts_after_a_deploy(world):
    await start(world, {"by": "lead"})
    await ask(world)
    await deploy(world, {"by": ["lead", "finance"], "mode": "all"})

    await answer(world, "zhao", "no")

    assert "未获批准" in world.wecom.last("buyer").text and requests(world, "li") == []


async def test_a_looser_deploy_pays_nothing_that_was_waiting(world):
    await start(world)
    await ask(world)
    world.config["people"]["li"]["teams"] = []
    await deploy(world, {"by": "lead", "tiers": [{"under": 1000, "auto": True}]})

    await answer(world, "li", "no")
    assert paid(world) == []

    await answer(world, "zhao")
    assert paid(world) == [300]


async def test_the_audit_record_says_who_decided_what_when_how_and_under_which_policy(world):
    await start(world, TIERS)
    await ask(world, 900)
    began = world.clock.now()
    await world.wecom.say("zhao", "ok", message_id=71)
    await world.advance(HOUR)
    await world.wecom.say("li", "同意", message_id=72)
    await deploy(world, TIERS | {"expires_after": 60})
    await ask(world, 5, OTHER, "friend")

    automatic, record = await audit(world)

    assert record.arguments == {"order_id": ORDER, "amount": 900, "customer": "buyer"}
    assert [
        (d.person, d.approve, d.source, d.message[-2:], round((d.at - began) / HOUR)) for d in record.decisions
    ] == [
        ("zhao", True, "wecom:zhao", "71", 0),
        ("li", True, "wecom:li", "72", 1),
    ]
    assert (record.status, record.outcome, record.result["refund_id"]) == ("approved", "done", "R1")
    assert [decision.person for decision in automatic.decisions] == [""]
    assert "" != record.policy_version != automatic.policy_version
    assert (await records.listed(world.gateway.services.store, "approvals", open_only=True))[0] == []
