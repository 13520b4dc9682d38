"""Working hours, raising and idle tickets."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.teams import TeamSettings
from tests.world import REFUND_REQUEST

ZONE, WEEK, DAY = ZoneInfo("Asia/Shanghai"), ["mon", "tue", "wed", "thu", "fri", "sat", "sun"], 86_400
OFFICE = {"hours": ["09:00-18:00"], "holidays": ["2030-10-01..2030-10-07"], "workdays": ["2030-10-12"]}
MONDAY = datetime(2030, 9, 30, tzinfo=ZONE)
dates = st.lists(st.dates(date(2030, 9, 28), date(2030, 10, 9)), max_size=5)


def move_to(world, moment):
    world.clock.advance(datetime.fromisoformat(f"2030-{moment}+08:00").timestamp() - world.clock.now())


@given(
    st.lists(st.tuples(st.integers(0, 23), st.integers(1, 23)), min_size=1, max_size=3),
    st.lists(st.sampled_from(WEEK), min_size=1),
    dates,
    dates,
    st.integers(0, 7 * 1440),
)
def test_next_open_is_the_first_moment_of_work(shifts, days, holidays, workdays, minutes):
    hours = [f"{start}:00-{(start + length) % 24}:00" for start, length in shifts]
    team = TeamSettings(hours=hours, days=days, holidays=holidays, workdays=workdays)
    worked = {
        midnight + timedelta(hours=start + hour)
        for midnight in (MONDAY + timedelta(n) for n in range(-1, 20))
        if midnight.date() in workdays or (WEEK[midnight.weekday()] in days and midnight.date() not in holidays)
        for start, length in shifts
        for hour in range(length)
    }
    now = MONDAY + timedelta(minutes=minutes)

    assert team.next_open(now) == (now if now.replace(minute=0) in worked else min(h for h in worked if h > now))


@pytest.mark.parametrize(
    ("team", "leave", "now", "told"),
    [
        (OFFICE, [], "09-30 17:59", "请稍候"),
        (OFFICE, [], "09-30 18:00", "10-08 09:00"),
        (OFFICE, [], "10-11 20:00", "10-12 09:00"),
        (OFFICE, ["2030-10-08..2030-10-09"], "10-08 10:00", "10-10 09:00"),
        ({"holidays": ["2030-10-01"]}, [], "10-01 12:00", "10-02 00:00"),
    ],
)
async def test_the_customer_is_told_when_to_expect_someone(world, team, leave, now, told):
    world.config["teams"], world.config["people"]["wang"]["leave"] = {"support": team}, leave
    move_to(world, now)
    await world.start()
    await world.wecom.say("buyer", "转人工")
    assert told in world.wecom.last("buyer").text and world.wecom.to("wang")


async def test_it_is_raised_in_working_hours_and_then_goes_to_the_next_team(world):
    leads = {"members": ["li"], "locale": "en", "hours": ["14:00-18:00"]}
    world.config["teams"] = {"support": OFFICE | {"next": "leads"}, "leads": leads}
    move_to(world, "10-08 17:55")
    await world.start()
    await world.wecom.say("buyer", "转人工")
    for seconds in (901, 15 * 3600):
        await world.advance(seconds)
    assert len(world.wecom.to("wang")) == 1

    await world.advance(901)
    assert "还没有人接单" in world.wecom.last("wang").text and not world.wecom.to("li")
    await world.restart()
    await world.advance(901)

    assert "已转给leads" in world.wecom.last("wang").text
    assert "Ticket: the customer asked for a person" in world.wecom.last("li").text
    assert "10-09 14:00" in world.wecom.last("buyer").text
    await world.wecom.say("wang", f"{world.wecom.last('wang').reference} too late")
    await world.wecom.say("li", f"{world.wecom.last('li').reference} hello")
    assert world.wecom.texts("buyer")[2:] == ["hello"]


async def answered(world, *first):
    await world.start()
    for text in (*first, "转人工"):
        await world.wecom.say("buyer", text)
    await world.wecom.say("wang", f"{world.wecom.last('wang').reference} 已补发，单号 SF1")


async def test_an_idle_ticket_closes_and_the_agent_knows_what_staff_said(world):
    await answered(world)
    await world.advance(DAY - 60)
    await world.restart()
    assert "已结束" not in world.wecom.last("buyer").text

    await world.advance(120)

    assert "已结束" in world.wecom.last("buyer").text and "自动结单" in world.wecom.last("wang").text
    await world.wecom.say("buyer", "单号是多少")
    assert "SF1" in str(world.model.requests[-1])


async def test_after_the_customers_last_word_its_owner_is_reminded_first(world):
    await answered(world)
    await world.wecom.say("buyer", "好的")
    await world.advance(DAY + 1)
    assert "还在您手上" in world.wecom.last("wang").text
    await world.advance(DAY + 1)
    assert "已结束" in world.wecom.last("buyer").text


async def test_one_with_a_paused_approval_never_closes_by_itself(world):
    await answered(world, REFUND_REQUEST)
    for _ in range(3):
        await world.advance(DAY + 1)
    assert "还在您手上" in world.wecom.last("wang").text and "SF1" in world.wecom.last("buyer").text
