import pytest

from tests.console.conftest import TOKEN, link_in, ticket_of
from tests.world import REFUND_REQUEST

SIGN_IN = "/console/sign-in"


async def test_a_link_survives_being_opened_works_once_and_leads_to_the_page_asked_for(site, visitor, logs):
    await site.start()
    await site.wecom.say("buyer", "转人工")
    ticket, wang, scanner = await ticket_of(site, "buyer"), await visitor(), await visitor()
    assert (await wang.get(ticket)).path == SIGN_IN

    await wang.post("/sign-in", who="wecom:WANG")
    link = link_in(site.wecom.last("wang"))
    assert (await scanner.get(link)).status == 200
    assert (await scanner.get("/tickets")).path == SIGN_IN

    assert (await wang.post(link)).path == f"/console{ticket}"
    assert (await scanner.post(link)).status == 410
    assert link[-26:] not in str(logs)


async def test_the_page_names_nobody_ignores_the_host_header_and_stops_sending(site, visitor):
    site.config["server"]["public_url"] = "http://desk.example"
    await site.start()
    guest = await visitor()
    cookie = {"Cookie": "; ".join(f"{each.key}={each.value}" for each in guest.http.cookie_jar)}
    headers = {"Host": "other.example", "X-Forwarded-Host": "other.example", **cookie}

    pages = [await guest.post("/sign-in", headers, who=who) for who in ("nobody", "wecom:buyer", *["li"] * 5)]

    assert len({page.tree.text_content() for page in pages}) == 1
    assert [message.user for message in site.wecom.received] == ["li"] * 3
    assert all("\nhttp://desk.example/console/enter/" in text for text in site.wecom.texts("li"))
    assert (await (await visitor("li")).get("/approvals")).path == "/console/approvals"


async def test_another_node_serves_the_link_and_the_session(site, visitor, redis_url):
    site.config["store"] = redis_url
    await site.start()
    await site.wecom.say("wang", "/console")
    wang, first = await visitor(), site.url
    await site.spawn()

    assert site.url != first and (await wang.post(link_in(site.wecom.last("wang")))).path == "/console/tickets"
    site.url = first
    assert (await wang.get("/approvals")).path == "/console/approvals"


async def test_a_customer_gets_no_link(site):
    await site.start()
    await site.wecom.say("buyer", "/console")
    assert site.wecom.texts("buyer") == ["echo: /console"]


async def test_links_and_sessions_expire_and_signing_out_ends_one(site, visitor):
    await site.start()
    wang, sun = await visitor("wang"), await visitor("sun")
    await site.wecom.say("li", "/控制台")
    await sun.post("/sign-out")
    await site.advance(601)
    assert (await (await visitor()).post(link_in(site.wecom.last("li")))).status == 410
    assert [(await each.get("/tickets")).path for each in (wang, sun)] == ["/console/tickets", SIGN_IN]
    await site.advance(12 * 3600)
    assert (await wang.get("/tickets")).path == SIGN_IN


async def test_a_session_outlives_the_process_but_not_its_person_address_or_token(site, visitor):
    await site.start()
    visitors = [await visitor(who) for who in ("wang", "sun", "qian", "operator")]
    del site.config["people"]["sun"]
    site.config["people"]["qian"]["addresses"] = ["wecom:another"]
    site.config["server"]["api_token"] = "api-token-2"
    await site.restart()
    assert [(await each.get("/tickets")).path for each in visitors] == ["/console/tickets", *[SIGN_IN] * 3]


async def test_token_tries_are_limited_and_no_token_admits_nobody(site, visitor):
    await site.start()
    guest = await visitor()
    statuses = [(await guest.post("/sign-in", token=token)).status for token in (*["wrong"] * 10, TOKEN)]
    assert statuses == [403] * 10 + [429]
    del site.config["server"]["api_token"]
    await site.restart()
    await site.advance(600)
    assert (await guest.post("/sign-in", token=" ")).status == 403


@pytest.mark.parametrize("then", ["//other.example", "/../api", "/tickets\r\nX: y"])
async def test_signing_in_stays_in_the_console(site, visitor, then):
    await site.start()
    guest = await visitor()
    data = guest.hidden | {"token": TOKEN, "then": then}
    async with guest.http.post(site.url + SIGN_IN, data=data, allow_redirects=False) as response:
        assert response.headers["Location"] == "/console"


async def test_only_a_post_of_our_own_form_decides(site, visitor):
    await site.start()
    await site.wecom.say("buyer", REFUND_REQUEST)
    li, other = await visitor("li"), await visitor()

    await li.get("/approvals", params=li.hidden | {"verdict": "approve"})
    refused = [
        await li.post("/approvals", verdict="approve", csrf=""),
        await li.post("/approvals", verdict="approve", csrf=other.hidden["csrf"]),
        await li.post("/approvals", {"Sec-Fetch-Site": "same-site"}, verdict="approve"),
    ]
    assert [page.status for page in refused] == [403] * 3 and not site.shop.refund_calls
    await li.post("/approvals", verdict="approve")
    assert len(site.shop.refund_calls) == 1


@pytest.mark.parametrize("sender", ["wang", "buyer"])
async def test_a_link_that_comes_back_in_a_message_is_dead_while_the_model_reads_it(site, visitor, sender):
    await site.start()
    guest = await visitor()
    await site.wecom.say("wang", "/console")
    invitation = site.wecom.last("wang")
    site.model.may_answer.clear()
    await site.wecom.say(sender, "这个打不开", quote=invitation)
    await site.until(lambda: site.model.requests)

    assert (await guest.post(link_in(invitation))).status == 410
    site.model.may_answer.set()
