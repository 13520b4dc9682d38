import json
import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.understanding.entities import AMOUNT, MAIL, MOST_CHARACTERS, ORDER, PHONE, entities
from agents.understanding.times import time_range

NOW = datetime(2026, 3, 11, 15, 30, tzinfo=ZoneInfo("Asia/Shanghai"))  # a Wednesday
ZONES = st.sampled_from([ZoneInfo(name) for name in ("Asia/Shanghai", "America/New_York", "UTC")])
MOMENTS = st.datetimes(datetime(2001, 1, 1), datetime(2090, 1, 1), timezones=ZONES)
BITS = "上 个 月 日 号 周 年 天 最近 前 到 三 十 两 万 零 块 元 半 0 1 31 2026 9999 - . , ¥ @ last past may days ago"
SOUP = st.lists(st.sampled_from([*BITS.split(), " "]), max_size=12).map("".join) | st.text()
unhurried = settings(deadline=None, max_examples=200)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "退¥1,200.50，单E123456789，+86 138-0013-8000",
            [(AMOUNT, "1200.50"), (ORDER, "E123456789"), (PHONE, "13800138000")],
        ),
        ("发到li.12345678@example.com。", [(MAIL, "li.12345678@example.com")]),
        ("三百元，三百五十块，一千零五元，1万2元", [(AMOUNT, value) for value in ("300", "350", "1005", "12000")]),
        ("九块九，1.5万元", [(AMOUNT, "9.9"), (AMOUNT, "15000.0")]),
        ("订单Ｅ１２３４５６７８９", [(ORDER, "E123456789")]),
        ("order #1234 and SO-2026-001", [(ORDER, "1234"), (ORDER, "SO-2026-001")]),
        ("订单号13800138000", [(ORDER, "13800138000")]),
        ("2026-03-05 买的 iPhone15，两三百元，一块儿退，两块电池，2026元旦", []),
    ],
)
def test_entities(text, expected):
    assert entities(text) == expected


def test_a_contracts_pattern_finds_whole_values_inside_a_sentence():
    patterns = {"sku": r"(?i)^[^\W\d_a-w]{3}$|^k\^\d$"}
    assert entities("要 XYZ 和k^1，不要 XYZZ", patterns) == [("sku", "XYZ"), ("sku", "k^1")]


def test_an_id_cut_by_the_size_limit_is_not_reported():
    assert entities(" " * (MOST_CHARACTERS - 7) + "E123456789") == []


@unhurried
@given(st.integers(1, 10**11), st.sampled_from(["退¥{:,}。", "共{}元", "pay ${:,}.", "{:,} yuan"]))
def test_a_written_amount_reads_back(cents, form):
    amount = Decimal(cents).scaleb(-2)
    assert entities(form.format(amount)) == [(AMOUNT, str(amount))]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("上个月的订单", "2026-02-01", "2026-02-28"),
        ("昨天", "2026-03-10", "2026-03-10"),
        ("最近三天", "2026-03-09", "2026-03-11"),
        ("上周五", "2026-03-06", "2026-03-06"),
        ("上周一到周三", "2026-03-02", "2026-03-04"),
        ("3月1日至5日", "2026-03-01", "2026-03-05"),
        ("12月25日到1月3日", "2025-12-25", "2026-01-03"),
        ("去年3月到5月", "2025-03-01", "2025-05-31"),
        ("上个月15号", "2026-02-15", "2026-02-15"),
        ("3月5日以来", "2026-03-05", "2026-03-11"),
        ("Last week", "2026-03-02", "2026-03-08"),
        ("past 7 days", "2026-03-05", "2026-03-11"),
        ("last Monday", "2026-03-09", "2026-03-09"),
        ("Friday last week", "2026-03-06", "2026-03-06"),
        ("between March 1 and March 5", "2026-03-01", "2026-03-05"),
        ("March 1 to March 5, 2024", "2024-03-01", "2024-03-05"),
        ("in February", "2026-02-01", "2026-02-28"),
    ],
)
def test_periods(text, first, last):
    start, end = time_range(text, NOW)
    assert (str(start.date()), str(end.date() - timedelta(1))) == (first, last)


@pytest.mark.parametrize(
    "text",
    [
        "最近",
        "昨天还是前天",
        "2月30日",
        "三月2026号",
        "01/02/2026",
        "两三天前",
        "七天无理由",
        "may I",
        "3月5日之前",
        "我的日本订单",
        "花了一个月",
    ],
)
def test_no_single_period(text):
    assert time_range(text, NOW) is None


@unhurried
@given(
    st.dates(date(1990, 1, 1), date(2090, 1, 1)),
    st.sampled_from(["%Y年%m月%d日", "%F", "%B %d, %Y", "%d %b %Y"]),
    MOMENTS,
)
def test_a_written_date_reads_back(day, form, now):
    start, end = time_range(day.strftime(form), now)
    assert (start.date(), end.date(), start.hour) == (day, day + timedelta(1), 0)


@unhurried
@given(
    st.sampled_from([("昨天", "today"), ("last week", "本周"), ("上个月", "this month"), ("去年", "this year")]),
    MOMENTS,
)
def test_the_last_period_ends_where_the_current_one_starts(texts, now):
    last, current = (time_range(text, now) for text in texts)
    assert last[1] == current[0] <= now < current[1]


@unhurried
@given(SOUP, MOMENTS)
def test_any_text_gives_a_sound_result(text, now):
    if period := time_range(text, now):
        assert period[0] < period[1] and period[0].tzinfo is period[1].tzinfo is now.tzinfo
    assert all(Decimal(value) >= 0 for tag, value in entities(text) if tag == AMOUNT)


def test_inspect_shows_both_in_the_chosen_zone():
    def inspect(zone):
        command = [sys.executable, "-m", "gateway", "inspect", "--timezone", zone]
        return subprocess.run(command, input='{"text": "2026年3月5日付了三百元"}'.encode(), capture_output=True)

    shown = json.loads(inspect("Asia/Tokyo").stdout)
    assert shown["entities"] == [{"tag": AMOUNT, "value": "300"}]
    assert shown["time_range"] == {"start": "2026-03-05T00:00:00+09:00", "end": "2026-03-06T00:00:00+09:00"}
    assert b"name a zone" in inspect("Beijing").stderr
