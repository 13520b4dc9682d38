import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from agents.model import Model, ModelSettings
from gateway.clock import Clock
from gateway.frustration import FrustrationSettings, Mood, Scorer, Signals, builtin, scorer

REFUND = "订单 E123456789 坏了，我要退款 300 元"


def conversation(*texts):
    moods = []
    for turn, text in enumerate(texts):
        moods.append(builtin.score(text, Signals(texts[:turn], previous=moods[-1].score if moods else 0)))
    return moods


@pytest.mark.parametrize(
    "text",
    [
        REFUND,
        "转人工",
        "你好",
        "垃圾袋怎么操作退货",
        "我没有生气，只是问问",
        "快递到哪了",
        "Order E123456789 arrived broken, I want a refund of 300",
        "I'm not angry, just checking",
    ],
)
def test_calm_words_stay_calm_however_often_they_are_sent(text):
    assert max(mood.score for mood in conversation(*[text] * 30)) < 0.7


@pytest.mark.parametrize(
    "text",
    [
        "什么垃圾客服",
        "氣死我了，你們這些騙子",
        "等了三天了怎么还不发货！！",
        "太差劲了，谢谢你们啊",
        "This is ridiculous",
        "I am very frustrated",
        "WHERE IS MY DAMN ORDER",
        "ｕｓｅｌｅｓｓ bot",
        "我要找不到底" * 100_000 + "气死我了",
    ],
    ids=lambda text: text[-12:],
)
def test_angry_words_pass_the_threshold(text):
    assert builtin.score(text, Signals()).score > 0.7


@pytest.mark.parametrize("texts", [("快点", "快点"), ("快點", "能不能快一点"), ("hurry up", "please hurry up")])
def test_urging_counts_the_second_time(texts):
    first, second = conversation(*texts)
    assert first.score < 0.7 < second.score
    assert "urged_again" in second.reasons


@pytest.mark.parametrize(
    "text",
    [
        "再不退款我就打12315",
        "我要投诉",
        "不解决就投诉你们",
        "再不处理就投诉",
        "消協見",
        "以后再也不买了",
        "Fix it or I'll cancel my account",
        "I’m going to file a complaint",
        "I will never order from you again",
    ],
)
def test_a_threat_is_recognised(text):
    mood = builtin.score(text, Signals())
    assert mood.threat and mood.score > 0.7


@pytest.mark.parametrize(
    "text",
    [
        "我不是要投诉你们",
        "我不会打12315的",
        "12315是什么",
        "订单 E912315678",
        "帮我找12315678这个订单",
        "投诉电话是多少",
        "我要给好评",
        "我要报警器",
        "我会告诉你",
        "I'm not going to file a complaint",
        "Hi, I'm Sue",
        "I can not use the coupon again",
        "I want to cancel my order",
    ],
)
def test_a_mention_is_no_threat(text):
    assert not builtin.score(text, Signals()).threat


def test_failures_and_waiting_raise_the_score():
    assert builtin.score(REFUND, Signals(failures=1)).score < 0.7
    mood = builtin.score(REFUND, Signals(failures=3, waited=180))
    assert mood.score > 0.7
    assert {"failures", "waited"} <= set(mood.reasons)


def test_a_score_carries_over_and_decays():
    soon, later, next_day = (
        builtin.score("在吗", Signals(previous=0.95, since_previous=age)).score for age in (5, 600, 86400)
    )
    assert 0.7 > soon > later > next_day == builtin.score("在吗", Signals()).score


@given(st.text(), st.lists(st.text(), max_size=4), st.integers(0), st.floats(0, 1e12), st.floats(0, 1))
def test_any_input_scores_from_0_to_1(text, history, failures, seconds, previous):
    assert 0 <= builtin.score(text, Signals(history, history, failures, seconds, previous, seconds)).score <= 1


async def test_a_model_scores_and_the_built_in_scorer_stands_in(world, monkeypatch):
    fake = world.model
    model = Model(ModelSettings(**fake.config()), Clock())
    reader = Scorer(FrustrationSettings(model="judge"), {"judge": model})
    fake.play("0.9", "very", "7", "nan", "0.9")
    assert (await reader.read("你好", Signals())).score == 0.9
    own = builtin.score("你好", Signals())
    assert [await reader.read("你好", Signals()) for _ in range(3)] == [own] * 3
    monkeypatch.setattr(scorer, "PATIENCE", 0.01)
    fake.may_answer.clear()
    assert await reader.read("你好", Signals()) == own
    fake.may_answer.set()
    await model.close()


async def test_an_installed_scorer_replaces_the_built_in_one(tmp_path, monkeypatch):
    (info := tmp_path / "moody-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: moody\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[replyline.scorers]\nmoody = moody:read\n")
    (tmp_path / "moody.py").write_text(
        "from gateway.frustration import Mood\ndef read(text, signals): return Mood(1 / len(text), ('short',))"
    )
    monkeypatch.syspath_prepend(tmp_path)
    reader = Scorer(FrustrationSettings(scorer="moody"), {})
    assert await reader.read("hi", Signals()) == Mood(0.5, ("short",))
    assert await reader.read("", Signals()) == builtin.score("", Signals())
    with pytest.raises(ValidationError, match="installed: moody"):
        FrustrationSettings(scorer="mody")


def test_inspect_reads_json_lines_and_names_the_bad_ones():
    urged = json.dumps({"text": "快点", "context": [{"role": "user", "text": "快点"}]})
    data = f'\ufeff{{"text": "同意"}}\r\n\r\n{{"text": 3}}\n{urged}\n'.encode() + b'{"text": "\xff"}\n'
    data += '{"text": "转人工"}'.encode()
    done = subprocess.run([sys.executable, "-m", "gateway", "inspect"], input=data, capture_output=True, timeout=60)
    yes, mistyped, again, undecodable, human = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert (yes["verdict"], yes["wants_human"], human["wants_human"]) == ("approve", False, True)
    assert again["frustration"] > 0.7 > yes["frustration"]
    assert mistyped["error"].startswith("line 3:") and undecodable["error"].startswith("line 5:")
