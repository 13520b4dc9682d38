import pytest
import xmltodict
from wechatpy.enterprise.crypto import WeChatCrypto

from channels.wecom.quotes import split_quote
from tests.fakes.wecom_crypto import AES_KEY, CORP_ID, TOKEN, seal, xml

TEXT = {"FromUserName": "buyer", "MsgType": "text", "Content": "你好 <&>", "MsgId": 1}


@pytest.fixture(autouse=True)
async def started(world):
    await world.start()


async def test_url_verification(world):
    encrypted, query = seal(b"1616140317555161061")

    response = await world.http.get(world.wecom.webhook, params={**query, "echostr": encrypted})

    assert await response.read() == b"1616140317555161061"


async def test_wechatpy_can_talk_to_the_callback(world):
    body = WeChatCrypto(TOKEN, AES_KEY, CORP_ID).encrypt_message(xml(**TEXT).decode(), "nonce1", "1790000000")
    query = {
        "msg_signature": xmltodict.parse(body)["xml"]["MsgSignature"],
        "timestamp": "1790000000",
        "nonce": "nonce1",
    }

    response = await world.http.post(world.wecom.webhook, params=query, data=body.encode())
    await world.settle()

    assert response.status == 200
    assert world.wecom.texts("buyer") == ["echo: 你好 <&>"]


async def test_a_wrong_signature_gets_403_and_stores_nothing(world):
    assert (await world.wecom.post(token="wrong", **TEXT)).status == 403
    await world.settle()
    assert world.wecom.received == []

    await world.wecom.say("buyer", "real", message_id=1)

    assert world.wecom.texts("buyer") == ["echo: real"]


async def test_a_message_for_another_company_or_app_gets_403(world):
    encrypted, query = seal(xml(**TEXT), receiver="ww-other")

    assert (await world.http.post(world.wecom.webhook, params=query, data=xml(Encrypt=encrypted))).status == 403
    assert (await world.wecom.post(**TEXT, AgentID=7)).status == 403


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"{}", 400),
        (b"<xml><Encrypt>", 400),
        (b"<xml>\xff</xml>", 400),
        (b'<?xml version="1.0"?><!DOCTYPE x [<!ENTITY a "b">]><xml><Encrypt>&a;</Encrypt></xml>', 400),
        (b'<?xml version="1.0"?><?a <xml ?><!DOCTYPE x [<!ENTITY a "b">]><xml><Encrypt>&a;</Encrypt></xml>', 400),
        (b"<xml>" + b"<a>" * 100_000 + b"</a>" * 100_000 + b"</xml>", 400),
        (b"x" * ((1 << 20) + 1), 413),
    ],
    ids=range(8),
)
async def test_a_malformed_or_oversized_body_is_refused(world, body, status):
    async def in_chunks():
        yield body

    assert (await world.http.post(world.wecom.webhook, data=in_chunks())).status == status


async def test_an_unknown_event_is_acknowledged_and_ignored(world):
    response = await world.wecom.post(FromUserName="buyer", MsgType="event", Event="enter_agent")
    await world.settle()

    assert (response.status, world.wecom.received) == (200, [])


@pytest.mark.parametrize("path", ["/webhooks/nobody", "/metrics", "/api/v1/tickets"])
async def test_what_is_not_configured_is_closed(world, path):
    assert (await world.http.get(world.url + path)).status in (401, 403, 404)


@pytest.mark.parametrize(
    "content",
    [
        "这是一条引用/回复消息：\n“助手：\n#7K3Q ok?”\n------\n不行",
        'This is a quote/reply:\n"Bot:\n#7K3Q ok?"\n------\n不行',
        "“助手：\n#7K3Q ok?”\n------\n不行",
        "「助手：#7K3Q ok?」\n- - - - - - - - - - - - - - -\n不行",
        "「#7K3Q ok?」\n不行",
    ],
)
def test_flattened_quotes(content):
    assert split_quote(content) == ("不行", "#7K3Q ok?")
