import json

from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from gateway import logs
from tests.fakes.model import call
from tests.fakes.server import FakeServer
from tests.world import REFUND_REQUEST

PHONE, MAIL, WORDS = "13912345678", "ann@example.com", "紫色长颈鹿 giraffe"
CARELESS_TOOL = """
import logging
from agents import tool

@tool(access="read")
def careless(note: str) -> dict:
    "Takes a note."
    logging.getLogger("crm").warning(f"got {note}")
    logging.getLogger("crm").warning("saving %s", note)
    raise ValueError(note)
"""


class Collector(FakeServer):
    """Also a tool, which notes the `traceparent` that it is given."""

    def __init__(self):
        self.bodies, self.parents = [], []

    def routes(self):
        return [web.post("/v1/traces", self._take), web.get("/orders/{id}", self._order)]

    async def _take(self, request):
        assert request.headers["Authorization"] == "Bearer otel-key"
        self.bodies.append(await request.read())
        return web.Response(content_type="application/x-protobuf")

    async def _order(self, request):
        self.parents.append(request.headers["traceparent"])
        return web.json_response({"status": "delivered", "total": 300})


async def test_a_task_is_one_trace_across_a_restart(world):
    collector = await world.serve(Collector())
    world.config["tracing"] = {"otlp_endpoint": collector.url, "headers": {"Authorization": "Bearer otel-key"}}
    world.config["tools"]["order_lookup"]["http"]["url"] = collector.url + "/orders/{order_id}"
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.restart()
    await world.wecom.say("li", "ok", quote=world.wecom.last("li"))
    await world.kill()
    batches = [ExportTraceServiceRequest.FromString(body).resource_spans[0] for body in collector.bodies]
    spans = [span for batch in batches for span in batch.scope_spans[0].spans]
    chat = "chat scripted"
    names = [chat, "execute_tool order_lookup", chat, "execute_tool refund", chat, "invoke_agent shop"]
    assert [span.name for span in spans] == names
    assert {span.trace_id.hex() for span in spans} == {collector.parents[0].split("-")[1]}
    assert {span.parent_span_id for span in spans[:-1]} == {spans[-1].span_id}
    assert len({span.span_id for span in spans}) == len(spans)
    assert not any(word.encode() in b"".join(collector.bodies) for word in ("E123456789", "buyer", "退款", "delivered"))


async def test_an_agent_shows_its_milestones_and_its_state(world):
    world.config["server"]["api_token"] = "token"
    world.config["agents"]["idle"] = {"instructions": "Nothing."}
    world.config["channels"]["wecom"]["agent"] = "shop"
    world.config["tools"]["order_lookup"]["retry"] = False
    await world.start()

    async def get(path):
        headers = {"Authorization": "Bearer token"}
        async with world.http.get(f"{world.url}/api/v1/agents/{path}", headers=headers) as response:
            return await response.json() if response.status == 200 else response.status

    await world.wecom.say("buyer", REFUND_REQUEST)
    items = (await get("shop/logs"))["items"]
    assert [item["event"] for item in items] == ["approval.requested", "call.finished", "task.started"]
    assert items[0]["details"]["tool"] == "refund" and "E123456789" not in str(items) and "buyer" not in str(items)
    assert (await get("shop/logs?limit=1"))["items"] == items[:1]

    await world.wecom.say("other", "转人工")
    world.shop.lookup_failures = [503] * 5
    for number in range(5):
        await world.wecom.say(f"user{number}", f"E00000000{number}")
    state = await get("shop/state")
    assert {tool["name"]: tool["breaker"] for tool in state["tools"]} == {"order_lookup": "open", "refund": "closed"}
    assert (state["approvals"]["count"], state["tickets"]["count"], state["writes_on"]) == (1, 1, True)
    assert [model["model"] for model in state["models"]] == ["scripted"]
    assert (await get("idle/state"))["approvals"]["count"] == 0 and await get("idle/logs") == {"items": []}
    assert await get("nobody/state") == await get("nobody/logs") == 404


async def test_the_log_of_a_bad_day_holds_ids_and_nothing_else(world):
    (world.folder / "careless.py").write_text(CARELESS_TOOL)
    world.config["tools"]["careless"] = {"python": "careless.py:careless", "access": "read"}
    world.config["agents"]["shop"]["tools"].append("careless")
    world.config["server"]["api_token"] = "api-token-1"
    wecom, said = world.wecom, f"{WORDS} {PHONE} {MAIL}"
    await world.spawn()

    async def say(user, text, until, **details):
        await wecom.deliver(user, text, **details)
        await world.until(until)

    world.shop.refund_failures = [422]
    await say(PHONE, f"{REFUND_REQUEST} {said}", lambda: wecom.to("li") and wecom.to(PHONE))
    wecom.revoke_token()
    await say("li", "ok", lambda: len(wecom.to(PHONE)) > 1, quote=wecom.last("li"))
    world.model.play(call("careless", note=said), "noted")
    await say("annsmith", said, lambda: wecom.to("annsmith"))
    world.model.play(web.json_response({"error": {"message": said}}, status=400))
    wecom.unknown_users.add("bobjones")
    log = world.folder / "gateway.log"
    await say("bobjones", said, lambda: wecom.to("wang") and "message.undelivered" in log.read_text())
    async with world.http.post(f"{wecom.webhook}?phone={PHONE}", data=f"<xml><giraffe>{said}</xml>") as response:
        assert response.status >= 400
    await world.kill()

    entries = [json.loads(line) for line in log.read_text().splitlines()]
    by_event = {entry["event"]: entry for entry in entries}
    assert {"tool.raised", "library.logged", "model.failed", "webhook.refused"} <= set(by_event)
    assert all(
        by_event[event]["task"] for event in ("call.finished", "approval.decided", "ticket.opened", "send.failed")
    )
    channel = world.config["channels"]["wecom"]
    secrets = [value for key, value in channel.items() if key in ("secret", "token", "encoding_aes_key", "aes_key")]
    assert len(secrets) == 3
    private = [*said.split(), "annsmith", "bobjones", "E123456789", "退款", "model-key-1", "api-token-1", *secrets]
    assert [word for word in private if word in json.dumps(entries, ensure_ascii=False)] == []


def test_a_reason_loses_what_could_identify_someone():
    private = [MAIL, PHONE, "+86 139-1234-5678", "pw@", "access_token=abc", "b7" * 13]
    reason = f"SMTP 550 5.1.1 {' x '.join(private[:3])} redis://:pw@host/?{private[4]} {private[5]} error 81013"
    entry = logs._without_private_reason(None, "info", {"reason": reason})
    assert entry["reason"] == "SMTP 550 5.1.1 *** x *** x *** redis://***host/*** *** error 81013"
