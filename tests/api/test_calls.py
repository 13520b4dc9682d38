import asyncio

from jsonschema import Draft202012Validator

from tests.world import REFUND_REQUEST


async def test_it_is_closed_without_a_token_and_to_a_wrong_one(world, api):
    await world.start()
    wrong = [await api("POST /messages", token=token, to="li", text="hi") for token in ("", "api-token-2", "令牌")]
    del world.config["server"]["api_token"]
    await world.restart()
    closed = await api("POST /messages", token="", to="li", text="hi")

    assert [answer.status for answer in (*wrong, closed)] == [401, 401, 401, 403]
    assert world.wecom.texts("li") == []


async def test_bad_input_gets_one_error_shape_that_names_the_cause(world, api):
    await world.start()

    for line, body, status, cause in [
        ("GET /nothing", {}, 404, "openapi.json"),
        ("GET /tasks/unknown", {}, 404, "no such task"),
        ("GET /tickets/unknown", {}, 404, "no such ticket"),
        ("DELETE /writes", {}, 405, "GET or PUT"),
        ("GET /approvals?limit=1000", {}, 422, "limit"),
        ("POST /tasks", {"raw": b"{"}, 400, "JSON"),
        ("POST /tasks", {"raw": b'{"text": "\xff"}'}, 400, "UTF-8"),
        ("POST /tasks", {"raw": b'{"text":' + b"[" * 100_000}, 422, "text"),
        ("POST /tasks", {"text": "x" * 300_000}, 413, "262144"),
        ("POST /tasks", {"text": "x" * 20_001}, 422, "20000"),
        ("POST /tasks", {"text": " "}, 422, "text"),
        ("POST /tasks", {"text": "hi", "agnet": "shop"}, 422, "agnet"),
        ("POST /tasks", {"text": "hi", "agent": "clerk"}, 422, "shop"),
        ("POST /tasks", {"text": "hi", "callback": f"{world.shop.url}/refunds"}, 422, "callback"),
        ("POST /tasks", {"text": "hi", "key": "k" * 256}, 400, "Idempotency-Key"),
        ("POST /messages", {"text": "hi", "to": "legal"}, 422, "finance"),
        ("POST /messages", {"text": "hi", "to": "api:x"}, 422, "wecom"),
        ("POST /messages", {"text": "hi", "to": "wecom:"}, 422, "user id"),
    ]:
        answer = await api(line, **body)
        assert (answer.status, set(answer.body["error"])) == (status, {"code", "message"}), (line, cause)
        assert cause in answer.body["error"]["message"]
    assert world.model.requests == []


async def test_a_key_does_its_work_once_and_is_bound_to_its_request(world, api):
    await world.start()
    assert (await api("POST /messages", key="k", to="legal", text="hi")).status == 422

    answers = await asyncio.gather(*(api("POST /messages", key="k", to="finance", text="hi") for _ in range(4)))
    await world.restart()
    again = await api("POST /messages", key="k", text="hi", to="finance")
    other = await api("POST /messages", key="k", to="finance", text="bye")

    assert answers == [again] * 4
    assert (again.status, again.body["to"], other.status) == (202, ["wecom:li"], 422)
    assert world.wecom.texts("li") == ["hi"]


async def test_a_task_goes_to_its_agent_and_is_polled_and_continued(world, api, desk):
    world.config["agents"]["clerk"] = {"instructions": "You count stock."}
    world.config["channels"]["wecom"]["agent"] = "shop"
    await world.start()

    task = (await api("POST /tasks", agent="clerk", text="one", callback="desk")).body["id"]
    await world.restart()
    await api(f"POST /tasks/{task}/messages", text="two")
    polled = (await api(f"GET /tasks/{task}")).body

    assert "You count stock." in world.model.requests[0]["messages"][0]["content"]
    assert (polled["status"], [said["text"] for said in polled["messages"]]) == ("finished", ["echo: one", "echo: two"])
    assert len(desk.got("task.finished")) == 2
    assert task in desk.got("task.finished")[0].values()


async def test_a_task_waits_for_an_approval_and_acts_for_its_user(world, api):
    await world.start()
    task = (await api("POST /tasks", user="buyer", text=REFUND_REQUEST)).body["id"]
    waiting = (await api(f"GET /tasks/{task}")).body
    assert (waiting["status"], len(waiting["approvals"])) == ("needs_approval", 1)

    await world.wecom.say("li", "ok")

    assert (await api(f"GET /tasks/{task}")).body["status"] == "finished"
    assert [body["customer"] for _, body in world.shop.refund_calls] == ["buyer"]


async def test_the_switch_stops_a_write(world, api):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)

    await api("PUT /writes", on=False)
    await world.wecom.say("li", "ok")

    assert (await api("GET /writes")).body == {"on": False}
    assert world.shop.refund_calls == []


async def test_a_linked_customer_reaches_the_tool(world, api):
    world.config["tools"]["refund"] |= {"bind": {"customer": "sender.customer"}}
    await world.start()
    unread = await api("POST /customers/links", address="wecom:Buyer", customer="C-17")
    world.config["customers"] = {}
    await world.kill()
    await world.start()

    await api("POST /customers/links", address="wecom:Buyer", customer="C-17")
    await world.wecom.say("buyer", REFUND_REQUEST)

    assert unread.status == 409
    assert "C-17" in world.wecom.last("li").text


async def test_real_answers_fit_the_document(world, api):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.wecom.say("other", "转人工")
    document = (await api("GET /openapi.json")).body

    for path in ("/approvals", "/tickets"):
        responses = document["paths"][f"/api/v1{path}"]["get"]["responses"]
        schema = responses["200"]["content"]["application/json"]["schema"] | {"components": document["components"]}
        page = (await api(f"GET {path}")).body
        assert Draft202012Validator(schema).is_valid(page)
        assert not Draft202012Validator(schema).is_valid(page | {"items": [{}]})
        assert len(page["items"]) == 1


async def test_a_task_in_a_workflows_wait_asks_nothing_of_its_caller(world, api):
    steps = {"pause": {"wait": "1h", "on_success": "tell"}, "tell": {"say": "done"}}
    world.config["workflows"] = {"flow": {"triggers": ["go"], "steps": steps}}
    world.config["agents"]["shop"]["workflows"] = ["flow"]
    await world.start()
    task = (await api("POST /tasks", text="go")).body["id"]
    assert (await api(f"GET /tasks/{task}")).body["status"] == "waiting"
    await world.advance(3601)
    assert (await api(f"GET /tasks/{task}")).body["status"] == "finished"


async def test_an_agent_with_a_chinese_name_can_be_asked_about(world, api):
    world.config["agents"]["售后"] = {}
    world.config["channels"]["wecom"]["agent"] = "shop"
    await world.start()

    assert (await api("GET /agents/售后/state")).body["agent"] == "售后"
