"""The examples are model-written and model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.replies.references import new_reference, typed_in
from gateway.replies.verdict import read_verdict
from gateway.replies.wants_human import wants_human

YES = [
    "ok",
    "ＯＫ！",
    "同意",
    "可以，退吧",
    "好的👍🏻",
    "沒問題",
    "Approved, thanks",
    "no problem",
    "同意退款300元",
    "yes\n\nRegards,\nLi",
]
NO = ["no", "不同意", "拒绝，没有照片", "駁回", "不行。", "No, wrong amount", "do not approve", "👎"]
NEITHER = [
    "ok?",
    "收到",
    "ok let me check",
    "同意，但只退一半",
    "同意退款200元",
    "ok...",
    "不错",
    "no idea",
    "可以吗",
    "好像可以",
    "行了",
    "已退款",
    "请批准",
    "is it ok",
    "yes no",
    "不是不同意",
    "不同意的话会怎样",
    "先不批",
    "",
    "ok\nPS only half",
]


@pytest.mark.parametrize(("texts", "verdict"), [(YES, "approve"), (NO, "reject"), (NEITHER, "unclear")])
def test_verdicts(texts, verdict):
    assert {text: read_verdict(text, ["300"], ["Li Wei"]).verdict for text in texts} == dict.fromkeys(texts, verdict)


@given(
    st.sampled_from(YES),
    st.sampled_from(["但是", "if", "不", "not", "?", "明天", "200", "除非", "later"]),
    st.booleans(),
)
def test_one_doubtful_word_spoils_any_yes(yes, word, before):
    assert read_verdict(f"{word} {yes}" if before else f"{yes} {word}", ["300"], ["Li"]).verdict != "approve"


@given(st.text(max_size=60))
def test_nothing_that_follows_a_no_makes_a_yes(text):
    assert read_verdict(f"不同意{text}").verdict != "approve"


@given(st.text(st.sampled_from("好的ok ，\n"), max_size=12), st.sampled_from(["#", "＃", "# "]), st.booleans())
def test_a_reference_is_found_however_it_is_typed(text, mark, lower):
    reference = new_reference(())

    typed = typed_in(f"{text} {mark}{reference.lower() if lower else reference} {text}", {reference})

    assert (typed.known, typed.unknown) == ({reference}, False)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            [
                "转人工",
                "人工",
                "我要找人工客服！",
                "轉真人",
                "有没有活人",
                "叫你们经理来",
                "talk to a human",
                "Agent please",
                "can I speak with someone?",
                "不要机器人，转人工",
            ],
            True,
        ),
        (
            [
                "不用转人工",
                "人工智能是什么",
                "要人工费吗",
                "客服电话多少",
                "I don't want to talk to a human",
                "human hair wig",
                "I need a refund",
                "我要退款",
            ],
            False,
        ),
    ],
)
def test_asking_for_a_person(texts, expected):
    assert {text: wants_human(text) for text in texts} == dict.fromkeys(texts, expected)
