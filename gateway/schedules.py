"""Tasks on a cron schedule. Every node fires each one, and the store's dedupe keeps the first."""

import re
from datetime import UTC, datetime, tzinfo
from typing import TYPE_CHECKING

from pydantic import Field, field_validator

from channels import Settings
from gateway.store import Entry, locks

if TYPE_CHECKING:  # the configuration imports this module
    from gateway.scheduler import Scheduler
    from gateway.services import Services

_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_WEEKDAY_RANGE = re.compile(r"(?:\*|([0-7])(?:-([0-7]))?)(?:/([1-7]))?")
#: A sleep does not notice that the wall clock was set, or the machine suspended.
_LONGEST_SLEEP = 60.0


class Cron:
    """Five fields as cron reads them. APScheduler alone counts weekdays from Monday, and wants both days to match."""

    def __init__(self, expression: str, timezone: tzinfo) -> None:
        from apscheduler.triggers.cron import CronTrigger  # type: ignore[import-untyped]

        if len(fields := expression.lower().split()) != 5:
            raise ValueError('write five fields: minute, hour, day, month and weekday, such as "0 9 * * 1-5"')
        minute, hour, day, month, weekday = fields
        either_day = not day.startswith("*") and not weekday.startswith("*")
        days = [(day, "*"), ("*", weekday)] if either_day else [(day, weekday)]
        self._triggers = [
            CronTrigger(minute=minute, hour=hour, day=day, month=month, day_of_week=_named(weekday), timezone=timezone)
            for day, weekday in days
        ]
        self._timezone, self._at_fixed_hours = timezone, not hour.startswith("*")

    def after(self, moment: float) -> float:
        start = datetime.fromtimestamp(int(moment) + 1, self._timezone)
        times = [found.timestamp() for each in self._triggers if (found := each.get_next_fire_time(None, start))]
        if not times:
            raise ValueError("no date fits this day and month")
        soonest: float = min(times)
        repeated_hour = datetime.fromtimestamp(soonest, self._timezone).fold
        return self.after(soonest) if repeated_hour and self._at_fixed_hours else soonest


def _named(weekdays: str) -> str:
    numbered = re.sub(r"(?<=-)sun", "7", weekdays)
    numbered = re.sub("|".join(_WEEKDAYS), lambda name: str(_WEEKDAYS.index(name[0])), numbered)
    days: list[int] = []
    for part in numbered.split(","):
        match = _WEEKDAY_RANGE.fullmatch(part)
        if not match or (match[2] and match[1] > match[2]):
            raise ValueError("write weekdays as 0 to 7 (both are Sunday) or sun to sat, with ranges that rise")
        first, last, step = match.groups()
        is_one_day = first and not last and not step
        end = int(first if is_one_day else last or 7)
        days += range(int(first or 0), end + 1, int(step or 1))
    return ",".join(_WEEKDAYS[day % 7] for day in days)


class ScheduleSettings(Settings):
    cron: str = Field(description="Minute, hour, day, month and weekday, in the configured time zone.")
    text: str = Field(min_length=1, description="What the agent is told.")
    agent: str | None = Field(None, description="May be left out when there is one agent.")
    to: str | None = Field(None, description="The team or person that gets the answers.")
    catch_up: float = Field(3600, ge=120, le=86_400, description="Seconds for which a missed firing is made up.")

    @field_validator("cron")
    @classmethod
    def _can_fire(cls, cron: str) -> str:
        Cron(cron, UTC).after(0)
        return cron


async def keep_firing(name: str, services: "Services", scheduler: "Scheduler") -> None:
    from gateway.api import channel

    settings, clock = services.config.settings, services.clock
    schedule = settings.schedules[name]
    cron, agent = Cron(schedule.cron, services.timezone), schedule.agent or next(iter(settings.agents))
    context = {"schedule": name, "to": schedule.to} if schedule.to else {}
    # A schedule that is new, or has new times, has missed nothing.
    key = f"schedule/{name}/{settings.timezone}/{schedule.cron}"
    done = float(await locks.update(services.store, key, lambda old: old or str(clock.now())) or 0)
    while True:
        now, latest = clock.now(), None
        upcoming = cron.after(max(done, now - schedule.catch_up))
        while upcoming <= now:
            latest, upcoming = upcoming, cron.after(upcoming)
        if latest:
            place = channel.task_place(agent, "schedule", f"{name}-{datetime.fromtimestamp(latest, UTC):%Y%m%dT%H%MZ}")
            await channel.start_task(services, scheduler, place, schedule.text, context)
            done = latest
            await services.store.put(Entry(key, str(done)))
        await clock.sleep(min(upcoming - clock.now(), _LONGEST_SLEEP))
