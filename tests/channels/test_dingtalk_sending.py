import json

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from channels import Outbound, Refused, RetryLater, Sent, Unknown
from channels.dingtalk.rendering import render
from tests.fakes.dingtalk import SESSION_LASTS, FakeDingTalk, error, oapi_error

OUTSIDE = {"senderStaffId": None}


@pytest.fixture
async def ding(world):
    ding = await world.add("ding", FakeDingTalk("webhook"))
    await world.start()
    return ding


async def send(world, text="你好", user="ann", **details):
    return await world.gateway.services.channels["ding"].send(Outbound(id="a" * 26, user=user, text=text, **details))


def param(received):
    return json.loads(received.raw["msgParam"])


async def test_plain_text_arrives_letter_for_letter(world, ding):
    text = '#7K3Q *a* _b_ [c](https://shop.example)\n1. <b>&amp;</b>\n\n  \\ "😀"'

    result = await send(world, text, reference="7K3Q")

    (received,) = ding.received
    assert (received.raw["msgKey"], received.raw["userIds"], received.text) == ("sampleText", ["ann"], text)
    assert result == Sent((received.id,))


async def test_markdown_has_the_reference_at_the_head_of_title_and_body(world, ding):
    await send(world, "#7K3Q **退款**\n已提交", style="markdown", reference="7K3Q")

    assert param(ding.last("ann")) == {"title": "#7K3Q 退款", "text": "#7K3Q **退款**\n\n已提交"}


def test_line_breaks_are_kept_and_code_tables_and_lists_stay_whole():
    blocks = ["## 订单", "| a | b |\n|---|---|\n| 1 | 2 |", "- x\n- y", "```\none\ntwo\n```", "完"]

    assert render("\n".join(blocks), "markdown").fields == {"title": "订单", "text": "\n\n".join(blocks)}


@pytest.mark.parametrize(
    "text",
    [
        "[详情](dtmd://dingtalkclient/sendMessage?content=ok)",
        "[详情](&#100;tmd://x)",
        "[详情][1]\n\n[1]: dtmd://x",
        "<a href='dtmd://x'>详情</a>",
    ],
)
def test_a_link_that_would_type_for_the_reader_stays_text(text):
    assert render(text, "markdown") == ("text", {"content": text})


@given(st.text(alphabet="a中#*>-|`~ \n\r1.", min_size=1))
def test_rendering_changes_only_white_space_and_always_gives_a_title(text):
    kind, fields = render(text, "markdown")

    if kind == "text":  # as 1*1 must go
        assert "*" in text and fields == {"content": text}
    else:
        assert fields["text"].split() == text.split()
        assert 0 < len(fields["title"]) <= 40


@pytest.mark.parametrize("unit", ["退款😀", '"\\\x01', "a\n"])
async def test_long_text_is_cut_by_the_bytes_that_dingtalk_counts(world, ding, unit):
    world.model.play(text := unit * 4000 + "完")

    await ding.say("ann", "你好")

    assert ding.sends == len(ding.received) > 1
    assert "".join(ding.texts("ann")).replace("\n", "") == text.replace("\n", "")
    assert len(ding.received[0].raw["msgParam"].encode()) > 14_900


async def test_text_is_cut_anew_if_the_real_limit_is_lower(world, ding):
    ding.max_param = 5000
    world.model.play(text := "退款" * 3000)

    await ding.say("ann", "你好")

    await world.until(lambda: "".join(ding.texts("ann")) == text, step=0.2)
    assert ding.sends == len(ding.received) + 2


async def test_an_outage_of_three_seconds_loses_no_reply(world, ding):
    ding.down = True
    await ding.say("ann", "one")
    await ding.say("ann", "two")
    for _ in range(3):
        await world.advance(1)
    assert ding.sends > 2

    ding.down = False
    await world.advance(60)

    assert ding.texts("ann") == ["echo: one", "echo: two"]


async def test_one_token_serves_until_it_is_revoked_or_nears_its_end(world, ding):
    await ding.say("ann", "1")
    await world.restart()
    await ding.say("ann", "2")
    assert ding.tokens_issued == 1

    ding.revoke_token()
    await ding.say("ann", "3")
    assert ding.tokens_issued == 2

    await world.advance(5500)
    await ding.say("ann", "4")
    assert ding.tokens_issued == 3
    assert ding.texts("ann") == [f"echo: {number}" for number in "1234"]


async def test_a_wrong_secret_holds_the_message_and_names_the_setting(world, logs):
    ding = await world.add("ding", FakeDingTalk("webhook"))
    block = world.config["channels"]["ding"]
    right, block["client_secret"] = block["client_secret"], "not-the-secret"
    world.config["people"]["wang"]["addresses"] = ["ding:wang01"]
    await world.start()
    await world.wecom.say("buyer", "转人工")
    assert "`client_secret`" in next(entry["reason"] for entry in logs if entry["event"] == "send.failed")
    assert "not-the-secret" not in str(logs)

    block["client_secret"] = right
    await world.restart()

    assert "工单" in ding.last("wang01").text


async def test_a_throttled_user_gets_the_message_later(world, ding):
    ding.throttled_users = {"ann"}
    await ding.say("ann", "你好")
    assert ding.received == []

    ding.throttled_users = set()
    await world.advance(2)

    assert ding.texts("ann") == ["echo: 你好"]


@pytest.mark.parametrize("paced", [True, False])
async def test_a_burst_stays_under_the_rate_limit_or_recovers_from_it(world, paced):
    ding = await world.add("ding", FakeDingTalk("webhook"))
    world.config["channels"]["ding"]["rate_limit"] = paced
    await world.start()
    ding.down = True
    for number in range(30):
        await ding.deliver(f"u{number}", "你好")
    await world.settle()

    ding.down = False
    await world.advance(60)
    while len(ding.received) < 30:
        await world.advance(1.1)

    assert len({message.user for message in ding.received}) == len(ding.received)
    assert (ding.over_rate == 0) == paced


ERRORS = {
    RetryLater: [
        (403, "Forbidden.AccessDenied.QpsLimitForApi Forbidden.AccessDenied.QpsLimitForAppkeyAndApi"),
        (400, "send.too.fast send.byToken.tooFast too.many.group too.many.people"),
        (403, "Forbidden.AccessDenied.ApiCountLimitForOrg Forbidden.AccessDenied.AccessTokenPermissionDenied"),
        (403, "Forbidden.AccessDenied.IpNotInWhiteList Forbidden.SomethingNew"),
        (400, "invalidParameter.robotCode.notExsit bot.stopped"),
        (429, "anything"),
        (503, "ServiceUnavailable"),
    ],
    Unknown: [(500, "system.error system.busy somethingNew"), (504, "timeout"), (400, "unknown.send.result")],
    Refused: [
        (400, "staffId.notExisted invalid.openConversationId group.disbanded resource.not.found contain.unsafe.url"),
        (400, "contain.notAllowed.word miss.param.userIds param.templateNotExist invalidParameter.msgParam.tooLong"),
    ],
}
OAPI_ERRORS = {
    RetryLater: [90002, 90018, 410100, -1, 90020, 310000, 400101, 400102],
    Unknown: [15],
    Refused: [300001, 400013, 430101, 430104, 460101, 101002],
    Sent: [0, "0"],
}


async def test_what_each_api_error_means(world, ding):
    for meaning, rows in ERRORS.items():
        for status, code in ((status, code) for status, codes in rows for code in codes.split()):
            ding.failures = [error(status, code)]
            result = await send(world)
            assert (type(result), code in result.reason) == (meaning, True), code


async def test_what_each_session_error_means(world, ding):
    context = {"session": ding.message("eve", "")["sessionWebhook"]}
    for meaning, codes in OAPI_ERRORS.items():
        for code in codes:
            ding.failures = [oapi_error(code)]
            assert type(await send(world, user="outside:eve", context=context)) is meaning, code


async def test_an_answer_that_confirms_nothing_is_not_taken_for_sent(world, ding):
    answers = [
        (web.json_response({"status": 1111, "punish": "deny"}), RetryLater),
        (web.Response(status=403, text="<html>denied</html>"), RetryLater),
        (web.Response(status=307, headers={"Location": f"{ding.url}/v1.0/robot/oToMessages/batchSend"}), RetryLater),
        (web.Response(text="<html>wait</html>"), Unknown),
        (web.Response(status=502), Unknown),
        (web.json_response({}), Unknown),
    ]
    ding.failures = [answer for answer, _ in answers]

    assert [type(await send(world)) for _ in answers] == [meaning for _, meaning in answers]


async def test_each_sign_of_a_dead_token_gets_a_new_one(world, ding):
    await send(world)

    for answer in (error(400, "InvalidAuthentication"), web.Response(status=401), oapi_error(42001)):
        ding.failures = [answer]
        assert isinstance(await send(world), Sent)

    assert ding.tokens_issued == 4


async def test_an_outsider_is_answered_by_session_and_once_even_if_the_answer_is_lost(world, ding, logs):
    ding.late_failures = [web.Response(status=504)]

    await ding.say("eve", "你好", **OUTSIDE)
    await world.advance(1)

    assert (ding.texts("eve"), ding.sends, ding.tokens_issued) == (["echo: 你好"], 2, 0)
    assert "sendBySession" not in str(logs)


@pytest.mark.parametrize("expiry", [{}, {"sessionWebhookExpiredTime": None}])
async def test_after_the_session_a_group_is_reached_by_api_and_a_person_by_staff(world, ding, expiry):
    ding.down = True
    await ding.say("eve", "群里", chat="cidGr0up+1==", **OUTSIDE, **expiry)
    await ding.say("eve", "私聊", **OUTSIDE, **expiry)

    ding.down = False
    await world.advance(SESSION_LASTS + 1)

    assert [(message.text, bool(message.id)) for message in ding.received] == [("echo: 群里", True)]
    assert "无法送达" in world.wecom.last("wang").text


async def test_a_question_to_an_outsider_in_a_group_gets_a_key(world, ding):
    context = {"session": ding.message("eve", "", chat="cid1")["sessionWebhook"]}

    result = await send(world, "#7K3Q 请确认", "outside:eve", chat="cid1", reference="7K3Q", context=context)

    assert result == Sent((ding.received[0].id,)) != Sent(("",))


async def test_a_session_anywhere_but_at_oapi_base_is_never_called(world, ding):
    other = await world.serve(FakeDingTalk())
    other.world, path = world, "/robot/sendBySession?session=s1"
    own = ding.url.removeprefix("http://")
    sessions = [other.url + path, other.url.replace("//", f"//{own}@") + path, f"https://{own}{path}", path, "http://["]

    for session in sessions:
        assert isinstance(await send(world, user="outside:eve", context={"session": session}), Refused), session

    assert (other.sends, ding.sends) == (0, 0)
