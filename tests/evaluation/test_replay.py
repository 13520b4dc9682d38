"""`replyline replay` and `replyline record`, on conversations that a real gateway has had."""

import pytest
import yaml
from aiohttp import web
from aiohttp.test_utils import TestServer
from hypothesis import given
from hypothesis import strategies as st

from agents.events import TaskStarted
from gateway.conversation.log import Conversation
from gateway.evaluation.masking import Mask
from tests.evaluation.commands import command
from tests.fakes.mail import FakeMail
from tests.product.processes import project
from tests.world import REFUND_REQUEST


async def latest_task(world, key="wecom:alice"):
    conversation, _ = await Conversation.load(key, world.gateway.services)
    return [event.task for _, _, event in await conversation.history() if isinstance(event, TaskStarted)][-1]


async def refunded(world, request=REFUND_REQUEST):
    await world.start()
    await world.wecom.say("alice", "hello ${HOME}")
    await world.wecom.say("alice", request)
    await world.advance(600)
    await world.wecom.say("li", "ok")
    assert len(world.shop.refunds) == 1
    return await latest_task(world)


def traffic(world):
    return len(world.shop.lookups), len(world.shop.refund_calls), len(world.wecom.to("alice") + world.wecom.to("li"))


async def test_a_replay_touches_nothing_and_shows_what_a_new_policy_changes(world):
    task = await refunded(world)
    before, asked = traffic(world), len(world.model.requests)

    same = await command(world, "replay", task)
    assert same.exit_code == 0 and "li says yes" in same.stdout and "hello" not in same.stdout, same.output

    world.config["tools"]["refund"]["approval"] = {"by": "support"}
    changed = await command(world, "replay", task)
    assert changed.exit_code == 1 and "- asks finance" in changed.stdout and "+ asks support" in changed.stdout
    assert (traffic(world), len(world.model.requests)) == (before, asked)

    world.model.play("Please ring us.")
    live = await command(world, "replay", task, "--model")
    assert live.exit_code == 1 and "+ agent: Please ring us." in live.stdout and traffic(world) == before
    assert (await command(world, "replay", "nothing")).exit_code == 2


@pytest.mark.parametrize("story", ["rejected", "expired", "staff", "two requests", "shop down", "burst"])
async def test_an_unchanged_configuration_replays_the_same(world, story):
    await world.start()
    world.shop.lookup_failures = [404] * (story == "shop down")
    if story == "burst":
        world.model.may_answer.clear()
        await world.wecom.say("alice", "wait")
    await world.wecom.say("alice", REFUND_REQUEST)
    world.model.may_answer.set()
    await world.settle()
    task = await latest_task(world)
    if story == "rejected":
        await world.wecom.say("li", "不同意，超过期限")
    elif story == "expired":
        await world.advance(90_000)
    elif story == "two requests":
        await world.wecom.say("alice", "E000000002 退款 20 元")
        task = await latest_task(world)
        await world.wecom.say("li", "ok", quote=world.wecom.last("li"))
    elif story == "staff":
        await world.wecom.say("alice", "转人工")
        reference = world.wecom.last("wang").reference
        for text in ("我来处理", "/note checked", "/close"):
            await world.wecom.say("wang", f"{reference} {text}")
        await world.wecom.say("li", "ok", quote=world.wecom.last("li"))

    result = await command(world, "replay", task)

    assert result.exit_code == 0 and "no answer" not in result.stdout, result.output
    assert (await command(world, "record", task)).exit_code == 0
    gate = await command(world, "eval")
    assert gate.exit_code == 0, gate.output


async def test_a_quote_by_mail_replays_and_a_new_limit_shows(world):
    world.config = yaml.safe_load(project(world.folder, "pre-sales").read_bytes()) | {"server": {"port": 0}}
    await world.add("mail", FakeMail())
    await world.start()
    await world.mail.say("you@example.com", "请报价 27 寸显示器 20 台")
    assert (await command(world, "replay", "mail:you@example.com")).exit_code == 0

    flow = world.folder / "workflows" / "quote.yaml"
    flow.write_text(flow.read_text().replace("50000", "5000"))

    assert "+ ticket for sales" in (await command(world, "replay", "mail:you@example.com")).stdout


async def test_a_senders_confirmation_by_mail_and_a_ticket_with_no_task_replay_the_same(world):
    await world.add("mail", FakeMail())
    await world.start()
    await world.mail.say("ann@example.org", REFUND_REQUEST)
    await world.mail.say("ann@example.org", "确认", quote=world.mail.last("ann@example.org"))
    approval = world.wecom.last("li").reference
    await world.wecom.say("li", "ok")
    await world.wecom.say("bob", "转人工")
    await world.wecom.say("wang", "我来处理", quote=world.wecom.last("wang"))

    for wanted, step in ((approval, "  the user says yes"), (world.wecom.last("wang").reference, "  staff: 我来处理")):
        result = await command(world, "replay", wanted)
        assert result.exit_code == 0 and step in result.stdout, result.output


async def test_a_real_conversation_becomes_a_masked_case_that_passes(world):
    contact = {"name": "欧阳娜娜", "phone": "13912345678", "address": "望京SOHO T3"}
    world.shop.orders["E123456789"] |= {"shipping": contact, "item": {"name": "耳机"}}
    words = "我是欧阳娜娜，电话 139 1234 5678，邮箱 Nana@corp.cn，寄到杭州市西湖区文三路 90 号 3 栋 501 室。大壮也知道"
    task = await refunded(world, f"{REFUND_REQUEST}。{words}")

    assert (await command(world, "record", task, "--mask", "大壮")).exit_code == 0

    (file,) = (world.folder / "cases").iterdir()
    text = file.read_text()
    assert not [
        w for w in ("娜", "1234 5678", "139123", "corp", "杭州", "501 室", "望京", "alice", "大壮") if w in text
    ]
    (case,) = yaml.safe_load(text)["cases"]
    result, said = case["stubs"]["order_lookup"][0]["result"], case["turns"][1]["user"]
    assert result["shipping"]["name"] in said and result["shipping"]["phone"] in said
    assert result["item"] == {"name": "耳机"} and REFUND_REQUEST in said
    before = traffic(world)
    assert (await command(world, "eval")).exit_code == 0 and traffic(world) == before
    assert (await command(world, "record", task)).exit_code == 2


PERSONAL = [
    ("", "13912345678"),
    ("", "+1 (415) 555-0134"),
    ("", "010-88886666"),
    ("", "ann.lee+x@corp.example.org"),
    ("", "330106199003071234"),
    ("my name is ", "Ann Lee"),
    ("收件人：", "张小明"),
    ("地址是", "北京市朝阳区建国路88号2单元301"),
    ("send it to ", "221B Baker Street, Apt 4, Springfield, IL 62704"),
]


@given(st.lists(st.sampled_from(PERSONAL), min_size=1, max_size=6), st.sampled_from(["，", "; ", "\n"]))
def test_each_value_has_one_stand_in_of_its_own_and_the_rest_is_kept(picked, gap):
    kept, mask = "E123456789 退款 300 元", Mask()
    text = gap.join([kept, *map("".join, picked)])
    mask.learn(text)

    stand_ins = {value: mask.applied(value) for _, value in picked}

    assert mask.applied(text) == gap.join([kept, *(lead + stand_ins[value] for lead, value in picked)])
    assert len({*stand_ins, *stand_ins.values()}) == 2 * len(stand_ins)


@pytest.mark.parametrize("piece", ["市", "区路", "a", "1 A ", "a@"])
def test_a_long_message_with_nothing_personal_is_kept(piece):
    text, mask = piece * (20_000 // len(piece)), Mask()
    mask.learn(text)

    assert mask.applied(text) == text


@pytest.mark.parametrize(
    ("data", "secret"),
    [
        ("卡号 6222 0212 3456 7890 128", "6222"),
        ("use 4111111111111111 instead", "41111111"),
        ("vx13912345678", "1234"),
        ("139-123-45678", "45678"),
        ("座机057188886666", "8888"),
        ("call me on 07700 900123", "900123"),
        ("我的微信号是 nana_88x", "nana"),
        ("护照号 E12345678", "1234"),
        ("身份证 330106 19900307 1234", "0307"),
        ({"bank_account": "62220212345"}, "6222"),
        ({"id_number": "H1234567(8)"}, "1234"),
        ({"birthday": "1990-03-07"}, "03-07"),
        ({"openid": "oAbc123xyz"}, "Abc"),
        ({"address": {"line1": "Rose Hill"}}, "Rose"),
        ({"addresses": ["望京SOHO T3"]}, "望京"),
        ({"name": {"first": "Ann"}, "email": "a@b.cn"}, "Ann"),
        ({"by_caller": {"13912345678": 1}}, "1234"),
        ({"zip": 94107}, "94107"),
    ],
)
def test_personal_data_in_other_forms_is_masked(data, secret):
    kept, mask = {"order": "E13912340000", "phone_verified": "yes", "address": {"country": "CN"}}, Mask()
    mask.learn([kept, data])

    assert secret not in str(mask.applied(data)) and mask.applied(kept) == kept


async def test_a_replay_sends_no_spans(world):
    task = await refunded(world)
    requests = []

    async def collect(request):
        requests.append(request)
        return web.Response()

    app = web.Application()
    app.router.add_post("/{path:.*}", collect)
    async with TestServer(app) as collector:
        world.config["tracing"] = {"otlp_endpoint": str(collector.make_url(""))}
        assert (await command(world, "replay", task)).exit_code == 0
    assert not requests
