"""Every channel, in every mode, against the one contract. Malformed input is signed, so that it reaches the parser."""

from gateway.testing import ChannelContract
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.mail import TOKEN as MAIL_TOKEN
from tests.fakes.mail import FakeMail
from tests.fakes.slack import FakeSlack
from tests.fakes.web import FakeWeb
from tests.fakes.wecom_app import FakeWeComApp
from tests.fakes.wecom_bot import FakeWeComBot
from tests.fakes.wecom_crypto import seal, xml
from tests.fakes.wecom_kf import FakeWeComKf


async def post(platform, **request):
    async with platform.world.http.post(platform.webhook, **request) as response:
        assert response.status in (200, 400)


class OverSocket(ChannelContract):
    async def deliver_raw(self, platform, body):
        wire = (await platform.connection()).wire
        await wire.send_bytes(body)
        await wire.send_str(body.decode(errors="replace"))


class SealedXml(ChannelContract):
    lacks = {"socket"}

    async def deliver_raw(self, platform, body):
        encrypted, query = seal(body)
        await post(platform, params=query, data=xml(Encrypt=encrypted))


class TestWeComApp(SealedXml):
    def platform(self):
        return FakeWeComApp()


class TestWeComKf(SealedXml):
    def platform(self):
        return FakeWeComKf()


class TestWeComBotWebSocket(OverSocket):
    lacks = {"token", "acknowledgement"}

    def platform(self):
        return FakeWeComBot("websocket")


class TestWeComBotWebhook(ChannelContract):
    lacks = {"token", "socket", "buttons"}

    def platform(self):
        return FakeWeComBot("webhook")

    async def deliver_raw(self, platform, body):
        encrypted, query = seal(body, receiver="")
        await post(platform, params=query, json={"encrypt": encrypted})


class TestDingTalkStream(OverSocket):
    def platform(self):
        return FakeDingTalk("stream")


class TestDingTalkWebhook(ChannelContract):
    lacks = {"socket"}

    def platform(self):
        return FakeDingTalk("webhook")

    async def deliver_raw(self, platform, body):
        assert (await platform.post(body)).status in (200, 400)


class TestSlackSocket(OverSocket):
    def platform(self):
        return FakeSlack("socket")


class TestSlackEvents(ChannelContract):
    lacks = {"socket"}

    def platform(self):
        return FakeSlack("events")

    async def deliver_raw(self, platform, body):
        assert (await platform.post(body.decode(errors="replace"))).status in (200, 400)


class TestMail(ChannelContract):
    lacks = {"token", "socket", "buttons", "verified senders"}

    def platform(self):
        return FakeMail()

    async def deliver_raw(self, platform, body):
        await post(platform, data=body, headers={"Authorization": f"Bearer {MAIL_TOKEN}"})


class TestWeb(ChannelContract):
    lacks = {"token", "socket", "throttling"}

    def platform(self):
        return FakeWeb()

    async def deliver_raw(self, platform, body):
        assert (await platform.call("POST", "messages", platform.token("ann"), data=body))[0] == 400
