import asyncio
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.config import load
from gateway.config.document import ConfigError
from gateway.schedules import Cron, keep_firing

SHANGHAI, HOUR = ZoneInfo("Asia/Shanghai"), 3600
REPORT = "[stock] echo: count the stock"


def firings(expression, start, count, zone=SHANGHAI):
    cron, moment = Cron(expression, zone), datetime.fromisoformat(start).replace(tzinfo=zone).timestamp()
    return [f"{datetime.fromtimestamp(moment := cron.after(moment), zone):%a %d %H:%M}" for _ in range(count)]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0 9 * * 1-5", ["Fri 01 09:00", "Mon 04 09:00", "Tue 05 09:00"]),
        ("0 9 * * SAT-SUN", ["Sat 02 09:00", "Sun 03 09:00", "Sat 09 09:00"]),
        ("0 9 * * */3", ["Sat 02 09:00", "Sun 03 09:00", "Wed 06 09:00"]),
        ("0 9 5 * 1", ["Mon 04 09:00", "Tue 05 09:00", "Mon 11 09:00"]),
    ],
)
def test_days_are_read_as_cron_reads_them(expression, expected):
    assert firings(expression, "2027-01-01", 3) == expected


@given(st.integers(0, 7), st.integers(0, 7), st.integers(1, 7))
def test_weekday_numbers_are_those_of_the_c_library(one, other, step):
    first, last = sorted((one, other))
    cron, sunday = Cron(f"0 0 * * {first}-{last}/{step}", UTC), datetime(2027, 1, 3, tzinfo=UTC)
    week = [sunday + timedelta(days) for days in range(7)]

    fired = {int(f"{day:%w}") for day in week if cron.after(day.timestamp() - 1) == day.timestamp()}

    assert fired == {day % 7 for day in range(first, last + 1, step)}


def test_a_daily_task_runs_once_on_the_days_when_clocks_change():
    zone = ZoneInfo("America/New_York")

    assert firings("30 1 * * *", "2027-11-07", 2, zone) == ["Sun 07 01:30", "Mon 08 01:30"]
    assert firings("30 * * * *", "2027-11-07T01:00", 3, zone) == ["Sun 07 01:30", "Sun 07 01:30", "Sun 07 02:30"]
    assert firings("30 2 * * *", "2027-03-14", 2, zone) == ["Sun 14 03:30", "Mon 15 02:30"]


@pytest.fixture
async def eight(world):
    """A daily task at nine, and a gateway that started at eight."""
    world.config["schedules"] = {"stock": {"cron": "0 9 * * *", "text": "count the stock", "to": "finance"}}
    tomorrow = datetime.now(SHANGHAI).replace(hour=8, minute=0, second=0) + timedelta(1)
    world.clock.advance(tomorrow.timestamp() - world.clock.now())


async def let_pass(world, seconds=0):
    await asyncio.sleep(0.05)  # the schedule's own loop is no part of what `settle` waits for
    await world.advance(seconds)
    await asyncio.sleep(0.05)
    await world.settle()


async def test_it_fires_once_with_two_nodes_and_a_restart(world, eight, api):
    await world.start()
    second_node = asyncio.create_task(keep_firing("stock", world.gateway.services, world.gateway.scheduler))
    await let_pass(world, HOUR - 30)
    assert world.wecom.texts("li") == []

    await let_pass(world, 40)
    await world.until(lambda: world.wecom.texts("li"))
    second_node.cancel()
    await world.restart()
    await let_pass(world, 60)

    assert world.wecom.texts("li") == [REPORT]
    assert len(world.model.requests) == 1
    task = await api(f"GET /tasks/stock-{datetime.fromtimestamp(world.clock.now(), UTC):%Y%m%d}T0100Z")
    assert task.body["status"] == "finished"


@pytest.mark.parametrize(
    ("cron", "down", "runs"), [("0 9 * * *", 1.5, 1), ("0 9 * * *", 3, 0), ("5,9 * * * *", 0.5, 1)]
)
async def test_a_short_downtime_is_made_up_for_once(world, eight, cron, down, runs):
    world.config["schedules"]["stock"]["cron"] = cron
    await world.start()
    await let_pass(world)
    await world.kill()

    world.clock.advance(down * HOUR)
    await world.start()
    await world.until(lambda: len(world.wecom.texts("li")) >= runs)
    await let_pass(world)

    assert world.wecom.texts("li") == [REPORT] * runs


async def test_a_new_schedule_has_missed_nothing(world, eight):
    world.clock.advance(1.1 * HOUR)
    await world.start()
    await let_pass(world)

    assert world.model.requests == []


@pytest.mark.parametrize(
    ("block", "fault"),
    [
        ({"cron": "0 9 * *"}, "five fields"),
        ({"cron": "0 25 * * *"}, "maximum value"),
        ({"cron": "0 9 * * 8"}, "weekdays as 0 to 7"),
        ({"cron": "0 9 31 2 *"}, "no date fits"),
        ({"to": "legal"}, "there is no team legal"),
        ({"agent": "clerk"}, "there is no agent clerk"),
    ],
)
async def test_a_wrong_schedule_is_named(world, eight, block, fault):
    world.config["schedules"]["stock"] |= block

    with pytest.raises(ConfigError, match=fault):
        load(world.write_config())
