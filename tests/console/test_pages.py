from gateway.conversation import events
from gateway.conversation.decoding import decode
from gateway.metrics.figures import UNITS
from tests.console.conftest import link_in, ticket_of
from tests.world import REFUND_REQUEST


async def test_the_queue_goes_by_priority_then_age(site, visitor):
    await site.start()
    for user, text in (("first", "转人工"), ("second", "转人工"), ("angry", "骗子！我要去12315投诉你们！！")):
        await site.wecom.say(user, text)
        await site.advance(60)
    page = await (await visitor("wang")).get("/tickets")
    assert page.tree.xpath("//*[@id='queue']//b//text()") == ["wecom:angry", "wecom:first", "wecom:second"]


async def test_people_see_and_decide_only_what_is_theirs(site, visitor):
    await site.start()
    await site.wecom.say("buyer", REFUND_REQUEST)
    await site.wecom.send_picture("other", b"hello")
    await site.wecom.say("other", "转人工")
    li, wang, qian, operator = [await visitor(who) for who in ("li", "wang", "qian", "operator")]
    ticket, request = await ticket_of(site, "other"), {key: li.hidden[key] for key in ("id", "item")}
    file = (await wang.get(ticket)).tree.xpath("//*[@id='transcript']//a/@href")[0].removeprefix("/console")

    for path, allowed in {
        ticket: (wang, operator),
        file: (wang, operator),
        f"/timeline?id={ticket[9:]}": (wang, operator),
        "/timeline?id=wecom:buyer": (li, operator),
        "/health": (operator,),
        "/charts": (operator,),
    }.items():
        for each in (li, wang, qian, operator):
            assert (await each.get(path)).status in ((200,) if each in allowed else (403, 404)), path
    for path in ("/tickets", "/tickets?all", "/approvals", "/approvals?all"):
        assert "wecom:" not in (await qian.get(path)).html
    assert "tokens" in (await operator.get("/timeline?id=wecom:buyer&full")).tree.text_content()
    assert "tokens" not in (await li.get("/timeline?id=wecom:buyer&full")).tree.text_content()
    assert (await qian.post(ticket, action="reply", text="hi")).status == 404
    assert [(await each.post("/approvals", verdict="approve", **request)).status for each in (qian, operator)] == [
        404,
        403,
    ]
    assert not site.shop.refund_calls and "hi" not in site.wecom.texts("other")


async def test_a_decision_counts_only_for_the_stage_that_was_shown(site, visitor):
    site.add_person("zhao", "finance")
    site.config["people"]["li"]["teams"].append("board")
    site.config["tools"]["refund"]["approval"] = {"by": ["finance", "board"], "mode": "sequence"}
    await site.start()
    await site.wecom.say("buyer", REFUND_REQUEST)
    li = await visitor("li")
    await site.wecom.say("zhao", "ok")

    assert (await li.post("/approvals", verdict="approve")).status == 409
    assert not site.shop.refund_calls
    assert (await li.post("/approvals", verdict="approve")).status == 200  # from the page that the refusal showed
    assert len(site.shop.refund_calls) == 1


async def test_a_ticket_is_worked_to_its_end(site, visitor):
    await site.start()
    await site.wecom.say("buyer", "转人工")
    ticket = await ticket_of(site, "buyer")
    wang, sun, qian = [await visitor(who) for who in ("wang", "sun", "qian")]

    form = wang.hidden | {"action": "reply", "text": "您好\r\n我来处理"}
    assert [(await wang.post(ticket, **form)).status for _ in range(2)] == [200, 200]
    refused = await sun.post(ticket, action="reply", text="my draft")
    assert refused.status == 409 and refused.tree.xpath("//textarea/text()") == ["my draft"]
    assert (await sun.post(ticket, action="close")).status == 409
    assert [(await wang.post(ticket, action=action)).status for action in ("reply", "transfer")] == [422, 422]
    assert (await wang.post(ticket, action="note", text="长" * 40_000)).status == 413
    await sun.post(ticket, action="note", text="老客户")
    await wang.post(ticket, action="transfer", to="tech")
    assert (await wang.get(ticket)).status == 404
    await qian.post(ticket, action="close")
    await site.wecom.say("buyer", "another matter")

    assert site.wecom.texts("buyer")[1:-2] == ["您好\n我来处理"]
    closed = (await qian.get(ticket)).html
    assert "老客户" in closed and "已结单" in closed and "another matter" not in closed


async def test_an_undelivered_message_is_sent_again_once_and_shows_no_secret(site, visitor):
    await site.start()
    await site.wecom.say("li", "/console")
    site.wecom.unknown_users |= {"buyer", "sun"}
    await site.wecom.say("buyer", "hello")
    await site.wecom.say("sun", "/console")
    store = site.gateway.services.store
    happened = [decode(body)[2] for who in ("buyer", "sun") for body in (await store.load(f"wecom:{who}")).events]
    answer, *_, invitation = [event for event in happened if isinstance(event, events.Queued)]
    await site.wecom.say("other", f"转人工 {answer.id}")
    site.wecom.unknown_users.clear()
    operator = await visitor("operator")

    health = await operator.get("/health")
    for page in (
        health,
        await operator.get(await ticket_of(site, "other")),
        await operator.get(f"/timeline?id={answer.id}"),
    ):
        assert page.status == 200 and answer.id[:8] in page.html and answer.id[:9] not in page.html
    assert "/enter/" in health.html and link_in(invitation) not in health.html
    (name,) = health.tree.xpath("//li[p='echo: hello']//input[@name='name']/@value")
    assert [(await operator.post("/health", name=name)).status for _ in range(2)] == [200, 409]
    assert site.wecom.texts("buyer") == ["echo: hello"]
    assert not (await operator.get("/health")).tree.xpath("//li[p='echo: hello']")


async def test_a_failing_channel_and_the_figures_show(site, visitor):
    await site.start()
    await site.wecom.say("buyer", "E123456789 到哪了")
    site.wecom.down = True
    await site.wecom.say("buyer", "hello")
    await site.until(lambda: site.gateway.services.health.faults("wecom"), step=1)
    operator = await visitor("operator")

    assert "Unhealthy" in (await operator.get("/health?lang=en")).html
    charts = (await operator.get("/charts?hours=6")).tree
    assert {figure.get("id") for figure in charts.iter("figure")} == set(UNITS)
    success = charts.get_element_by_id("tool_success")
    assert success.xpath("figcaption//text()") == ["Tool success", "100%"] and success.xpath(".//circle/@cy") == ["8.0"]


async def test_a_request_shows_its_files_to_its_approvers_alone(site, visitor):
    await site.start()
    await site.wecom.send_picture("buyer", b"<script>1</script>")
    await site.wecom.say("buyer", REFUND_REQUEST)
    li, qian = await visitor("li"), await visitor("qian")

    (link,) = (await li.get("/approvals")).tree.xpath("//article//a[contains(@href, '/files/')]/@href")
    file = await li.get(path := link.removeprefix("/console"))
    assert file.body == b"<script>1</script>" and "sandbox" in file.headers["Content-Security-Policy"]
    assert [(await qian.get(path)).status, (await li.get(f"{path}0")).status] == [404, 404]


async def test_the_oldest_approval_and_the_queue_have_a_past(site, visitor):
    await site.start()
    await site.wecom.say("buyer", REFUND_REQUEST)
    totals, samples = site.gateway.services.counts.totals, ("", "samples", "")
    for _ in range(4):
        taken = totals.get(samples, 0)
        await site.advance(300)
        await site.until(lambda taken=taken: totals.get(samples, 0) > taken, step=0.1)
    charts = (await (await visitor("operator")).get("/charts?hours=6")).tree
    heights = [float(y) for y in charts.xpath("//*[@id='oldest_approval']//circle/@cy")]
    assert heights[0] > heights[-1] == 8 and set(charts.xpath("//*[@id='queue_depth']//circle/@cy")) == {"72.0"}
