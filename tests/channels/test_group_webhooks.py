import pytest
from aiohttp import web

from channels import Outbound, RetryLater
from tests.fakes.dingtalk import oapi_error, signed
from tests.fakes.platform import FakePlatform, Received
from tests.world import REFUND_REQUEST


class FakeGroup(FakePlatform):
    def routes(self):
        return [web.post(self.path, self._send)]

    async def _send(self, request):
        body = await request.json()
        if code := self.fault(request.query, body):
            return oapi_error(code)
        self.received.append(Received("", body["text"]["content"], raw=body))
        return oapi_error(0)


class DingTalkGroup(FakeGroup):
    path, credential = "/robot/send", "secret"

    def config(self):
        return {"type": "dingtalk_group", "access_token": "tok-1", "secret": "SEC-1", "oapi_base": self.url}

    def fault(self, query, body):
        right = {"access_token": "tok-1", **signed(query["timestamp"], "SEC-1")}
        if abs(int(query["timestamp"]) / 1000 - self.world.clock.now()) > 3600:
            return 310000
        return 310000 if dict(query) != right else 460101 if len(str(body).encode()) > 20_000 else 0


class WeComGroup(FakeGroup):
    path, credential = "/cgi-bin/webhook/send", "key"

    def config(self):
        return {"type": "wecom_group", "key": "key-1", "api_base": self.url}

    def fault(self, query, body):
        return 93000 if query["key"] != "key-1" else 45002 if len(body["text"]["content"].encode()) > 2048 else 0


@pytest.fixture(params=[DingTalkGroup, WeComGroup])
async def ops(world, request):
    world.config["teams"] = {"support": {"chat": "ops:"}, "finance": {"chat": "ops:"}}
    return await world.add("ops", request.param())


async def test_a_teams_tickets_and_requests_are_announced(world, ops):
    await world.start()

    await world.wecom.say("ann", "转人工 <@all>")
    assert len(ops.received) == 1
    await world.wecom.say("bob", REFUND_REQUEST)

    assert len(ops.received) == 2
    assert world.wecom.to("wang")
    assert world.wecom.to("li")
    async with world.http.post(ops.webhook, json={}) as response:
        assert response.status == 404


async def test_no_more_than_twenty_notices_go_in_a_minute(world, ops):
    await world.start()
    for number in range(22):
        await world.wecom.deliver(f"c{number}", "转人工")
    await world.settle()
    assert len(ops.received) == 20

    await world.advance(64)

    assert len(ops.received) == 22


async def test_a_wrong_credential_is_explained_without_being_shown(world, ops):
    world.config["channels"]["ops"][ops.credential] = "not-right"
    await world.start()

    result = await world.gateway.services.channels["ops"].send(Outbound(id="a" * 26, user="", text="hi"))

    assert isinstance(result, RetryLater)
    assert "signature" in result.reason or "`key`" in result.reason
    assert "not-right" not in result.reason


async def test_wecom_text_cannot_mention_everyone(world):
    ops = await world.add("ops", WeComGroup())
    await world.start()

    await world.gateway.services.channels["ops"].send(Outbound(id="a" * 26, user="", text="<@all> hi"))

    assert ops.received[0].text == "<\u200b@all> hi"
