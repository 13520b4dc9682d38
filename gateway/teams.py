"""Teams, and when they work."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from channels import Settings
from gateway.phrases import Locale

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_DAY_IN_MINUTES = 24 * 60
_SHIFT = re.compile(r"\s*(\d\d?)[:：]([0-5]\d)\s*[-–~～]\s*(\d\d?)[:：]([0-5]\d)\s*")


def _days(value: Any) -> tuple[date, date]:
    try:
        ends = [date(*map(int, re.split(r"[-/]", end))) for end in str(value).split("..")]
    except (ValueError, TypeError, OverflowError):
        ends = []
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise ValueError("write a date such as 2027-10-01, or a range such as 2027-10-01..2027-10-07")
    return ends[0], ends[-1]


def _shift(value: Any) -> tuple[int, int]:
    """In minutes from midnight. One that ends before it starts runs into the next day."""
    found = _SHIFT.fullmatch(str(value))
    start, end = (int(found[1]) * 60 + int(found[2]), int(found[3]) * 60 + int(found[4])) if found else (0, 0)
    if start == end or start >= _DAY_IN_MINUTES or end > _DAY_IN_MINUTES:
        raise ValueError("write hours such as 09:00-18:00")
    return start, end if end > start else end + _DAY_IN_MINUTES


Days = Annotated[tuple[date, date], BeforeValidator(_days, json_schema_input_type=str)]
Shift = Annotated[tuple[int, int], BeforeValidator(_shift, json_schema_input_type=str)]


class TeamSettings(Settings):
    members: list[str] = Field([], description="Beside the people who name the team themselves.")
    chat: str = Field("", description='Its group: "<channel name>:<group id>", or "<channel name>:" for a webhook.')
    locale: Locale | None = Field(None, description="The language of its tickets.")
    hours: list[Shift] = Field([], description="Such as 09:00-18:00. Without any, it works all day.")
    days: list[Annotated[Weekday, BeforeValidator(lambda day: str(day).lower()[:3])]] = Field(
        [], description="Defaults to mon to fri where there are `hours`, and else to every day."
    )
    holidays: list[Days] = []
    workdays: list[Days] = Field([], description="Worked whatever their weekday (调休).")
    raise_after: float = Field(900, gt=0, description="Seconds before an unclaimed ticket is raised again.")
    next: str | None = Field(None, description="The team that gets it when it is still unclaimed after that.")
    close_after: float = Field(86_400, gt=0, description="Seconds of silence after which a claimed ticket closes.")

    def next_open(self, now: datetime, all_away: Callable[[date], bool] = lambda _: False) -> datetime | None:
        """`now` while it is at work. None if it is not within a year."""
        for offset in range(-1, 367):  # from yesterday, whose night shift may still be running
            day = now.date() + timedelta(offset)
            if not self._works_on(day) or all_away(day):
                continue
            midnight = datetime.combine(day, time(), now.tzinfo)
            for start, end in sorted(self.hours or [(0, _DAY_IN_MINUTES)]):
                if now < midnight + timedelta(minutes=end):
                    return max(now, midnight + timedelta(minutes=start))
        return None

    def _works_on(self, day: date) -> bool:
        if any(first <= day <= last for first, last in self.workdays):
            return True
        is_holiday = any(first <= day <= last for first, last in self.holidays)
        week = get_args(Weekday)
        return week[day.weekday()] in (self.days or (week[:5] if self.hours else week)) and not is_holiday
