import asyncio

from gateway.api import operation
from tests.world import REFUND_REQUEST


async def only_open(api, kind):
    (record,) = (await api(f"GET /{kind}?open=true")).body["items"]
    return f"/{kind}/{record['id']}"


async def test_a_script_asks_a_question_and_polls_the_answer(world, api):
    await world.start()
    asked = [await api("POST /questions", key="q", to="li", question="几号结账？") for _ in range(2)]
    await world.restart()
    (shown,) = world.wecom.texts("li")

    await world.wecom.say("li", "每月 25 号", quote=world.wecom.last("li"))

    polled = (await api(f"GET /questions/{asked[1].body['id']}")).body
    assert "几号结账？" in shown
    assert (asked[0].status, asked[0].body["status"]) == (201, "pending")
    assert (polled["status"], polled["answer"], polled["by"]) == ("answered", "每月 25 号", "li")
    assert world.model.requests == []


async def test_a_script_asks_for_approval_and_hears_of_the_no(world, api, desk):
    await world.start()
    asked = (await api("POST /approvals", to="finance", question="Pay invoice 42?")).body["id"]

    await world.wecom.say("li", "拒绝，金额不对")

    assert (await api(f"GET /approvals/{asked}")).body["status"] == "rejected"
    assert [(data["id"], data["decisions"][0]["reason"]) for data in desk.got("approval.decided")] == [
        (asked, "金额不对")
    ]


async def test_only_an_approver_decides_and_only_the_first_call_wins(world, api):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    line = f"POST {await only_open(api, 'approvals')}/decision"
    refused = [(await api(line, approve=True, **by)).status for by in ({}, {"by": "buyer"}, {"by": "wang"})]
    assert (refused, world.shop.refund_calls) == ([422, 422, 403], [])

    answers = await asyncio.gather(*(api(line, key=key, approve=True, by="li") for key in "abc"))
    again = [await api(line, key=key, approve=True, by="li") for key in "abc"]

    assert sorted(answer.status for answer in answers) == [200, 409, 409]
    assert [answer.status for answer in again] == [answer.status for answer in answers]
    assert len(world.shop.refund_calls) == 1


async def test_a_yes_after_expiry_is_too_late(world, api):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    path = await only_open(api, "approvals")
    world.clock.advance(30 * 86_400)

    answer = await api(f"POST {path}/decision", approve=True, by="li")

    assert (answer.status, answer.body["error"]["message"]) == (409, "this request is expired")
    assert world.shop.refund_calls == []


async def test_a_help_desk_owns_a_ticket(world, api, desk):
    world.config["channels"]["desk"]["events"] = ["ticket.opened", "ticket.message", "ticket.closed"]
    await world.start()
    await world.wecom.say("buyer", "转人工")
    line = f"POST /tickets/{desk.got('ticket.opened')[0]['id']}/actions"

    replied = await api(line, action="reply", text="您好，请讲")
    assert world.wecom.last("buyer").text == "您好，请讲"
    await world.wecom.say("buyer", "杯子碎了")
    rival = await api(line, action="reply", text="我来", by="wang")
    noted = await api(line, action="note", text="老客户", by="wang")
    nowhere = await api(line, action="transfer", text="legal")
    closings = await asyncio.gather(api(line, action="close"), api(line, action="close"))

    assert [answer.status for answer in (replied, rival, noted, nowhere)] == [200, 409, 200, 422]
    assert sorted(answer.status for answer in closings) == [200, 409]
    assert "我来" not in world.wecom.texts("buyer")
    assert "杯子碎了" in str(desk.got("ticket.message"))
    assert [event["type"] for event in desk.events] == ["ticket.opened", "ticket.message", "ticket.closed"]


async def test_a_retry_learns_how_an_action_ended_that_outlasted_its_call(world, api, monkeypatch):
    await world.start()
    await world.wecom.say("buyer", "转人工")
    line = f"POST {await only_open(api, 'tickets')}/actions"
    with monkeypatch.context() as patch:
        patch.setattr(operation, "_PATIENCE", 0)
        first = await api(line, key="k", action="transfer", text="finance")
    await world.restart()

    second = await api(line, key="k", action="transfer", text="finance")

    assert (first.status, second.status, second.body["team"]) == (503, 200, "finance")
    assert len(world.wecom.texts("li")) == 1


async def test_pages_hold_every_record_once(world, api):
    await world.start()
    asked = [(await api("POST /approvals", to="li", question=f"number {n}?")).body["id"] for n in range(5)]

    seen, after = [], ""
    while after is not None:
        page = (await api(f"GET /approvals?limit=2&after={after}")).body
        seen, after = [*seen, [record["id"] for record in page["items"]]], page["next"]

    assert seen == [asked[:2:-1], asked[2:0:-1], asked[:1]]
