"""The period that a message names, in Chinese or English."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache

from agents.understanding.numerals import narrow, number

Range = tuple[datetime, datetime]
_Reader = Callable[[dict[str, str], datetime], Range]
#: A period in the text, and what reads it.
_Named = tuple[re.Match[str], _Reader]
MOST_CHARACTERS = 2_000
#: A date with no year is the latest one that is at most this far ahead.
_AHEAD = timedelta(days=31)

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_SHORT_MONTHS = [month[:3] for month in _MONTHS]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_UNITS = {"小时": "hour", "天": "day", "日": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month"}
_UNITS |= {"季度": "quarter", "年": "year", "周末": "weekend"}
_SHIFTS = {"大前": -3, "前": -2, "昨": -1, "去": -1, "今": 0, "明": 1, "后": 2, "大后": 3, "上上": -2, "上": -1}
_SHIFTS |= {"这": 0, "本": 0, "下": 1, "下下": 2, "last": -1, "previous": -1, "this": 0, "next": 1, "today": 0}
_SHIFTS |= {"tonight": 0, "yesterday": -1, "last night": -1, "tomorrow": 1, "this morning": 0, "this afternoon": 0}
_SHIFTS |= {"day before yesterday": -2, "day after tomorrow": 2}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

_HINT = re.compile(rf"[天日号周期拜月年季晚早时]|\d[-/.－／．]\d|\b(?:{'|'.join(_SHORT_MONTHS)}|q\d)")
_ENGLISH_HINTS = ("day", "week", "month", "year", "quarter", "night", "hour", "morning", "noon", "in ", "since ")
_N = "(?<![0-9一二两三四五六七八九十百几])(?:[0-9]{1,4}|[一二两三四五六七八九十百]{1,5})"
_COUNT = rf"(?:[0-9]{{1,4}}|an?|{'|'.join(_COUNTS)})"
_UNIT, _ENGLISH_UNIT = "小时|天|日|周|星期|礼拜|月|季度|年", "hour|day|week|month|quarter|year"
_MONTH = f"(?P<month>{'|'.join([*_MONTHS, 'sept', *_SHORT_MONTHS])})"
_YEAR = "(?:(?P<year>[0-9]{4}|[今去前明]) ?年 ?)"
_ENGLISH_YEAR = "(?:,? (?P<year>[0-9]{4}))?"
_JOIN = r" ?(?:到|至|-|~|—|–|to|through|until) ?"
_DAYS = rf"(?P<day>{_N})(?: ?[日号]?{_JOIN}(?P<last>{_N}))? ?[日号]"
_ENGLISH_DAY = "(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"


def time_range(text: str, now: datetime) -> Range | None:
    """Start and exclusive end, in the zone of `now`. None for no period, several, or an impossible one."""
    text = text[:MOST_CHARACTERS].lower()
    if not _HINT.search(text) and not any(map(text.__contains__, _ENGLISH_HINTS)):
        return None
    text = narrow(text)
    matches = [(match, read) for pattern, read in _forms() for match in pattern.finditer(text)]
    named: list[_Named] = []
    for match, read in sorted(matches, key=lambda one: (one[0].start(), -one[0].end())):
        if not named or match.start() >= named[-1][0].end():
            named.append((match, read))
    try:
        return _combined(text, named, now) if named else None
    except (ValueError, OverflowError):  # 2月30日, 3月2026号, 两三天前
        return None


def _combined(text: str, named: list[_Named], now: datetime) -> Range | None:
    periods = [read(match.groupdict(""), now) for match, read in named]
    start, end = periods[0]
    before, after = text[: named[0][0].start()], text[named[-1][0].end() :]
    between = text[named[0][0].end() : named[-1][0].start()]
    if len(named) == 2 and (re.fullmatch(_JOIN, between) or (between == " and " and before.endswith("between "))):
        start, end = _from_to(named[0], named[1], (start, periods[1][1]), now)
    elif len(set(periods)) > 1 or re.match("[之以]前|[之以]后", after) or before.endswith(("before ", "after ")):
        return None
    elif before.endswith("since ") or re.match("以来|至今|到现在| (?:to|until) now", after):
        end = _period("day", 0, now)[1]
    return (start, end) if start < end else None


def _from_to(first: _Named, last: _Named, as_written: Range, now: datetime) -> Range:
    """One end borrows what it leaves out from the other: 去年3月到5月, 上周一到周五."""
    (first_match, read_first), (last_match, read_last) = first, last
    first_parts, parts = first_match.groupdict(""), last_match.groupdict("")
    start, end = as_written
    if read_last is _weekday and not parts["shift"]:
        end = _weekday(parts, start)[1]
    elif read_first is read_last is _date and parts.get("year") and not first_parts.get("year"):
        start = _date(first_parts | {"year": parts["year"]}, now)[0]
        start = start if start < end else _moved(start, "year", -1)
    elif read_last is _date and not parts.get("year") and not parts.get("shift"):
        end = _date(parts | {"year": str(start.year)}, now)[1]
        if end <= start and _month(parts["month"]) < start.month - 6:  # over the new year
            end = _date(parts | {"year": str(start.year + 1)}, now)[1]
    return start, end


def _count(text: str) -> int:
    if text in _COUNTS:
        return _COUNTS.index(text) + 1
    value = 1 if text in ("", "a", "an") else number(text)
    if value is None:
        raise ValueError("not an exact number")
    return int(value)


def _month(text: str) -> int:
    return _SHORT_MONTHS.index(text[:3]) + 1 if text[:3] in _SHORT_MONTHS else _count(text)


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)


def _moved(moment: datetime, unit: str, count: int) -> datetime:
    if unit == "hour":  # elapsed time, also across a change of the clocks
        return (moment.astimezone(UTC) + timedelta(hours=count)).astimezone(moment.tzinfo)
    if unit not in _MONTHS_IN:
        return moment + timedelta(days=count * (7 if unit == "week" else 1))
    year, month = divmod(moment.year * 12 + moment.month - 1 + count * _MONTHS_IN[unit], 12)
    first = moment.replace(year=year, month=month + 1, day=1)
    length = ((first + timedelta(days=31)).replace(day=1) - first).days
    return first.replace(day=min(moment.day, length))


def _period(unit: str, shift: int, now: datetime) -> Range:
    """The calendar period that lies `shift` periods from the current one."""
    if unit == "weekend":
        end = _period("week", shift, now)[1]
        return end - timedelta(days=2), end
    start = now.replace(minute=0, second=0, microsecond=0) if unit == "hour" else _midnight(now)
    if unit == "week":
        start -= timedelta(days=start.weekday())
    elif unit in _MONTHS_IN:
        start = start.replace(day=1, month=start.month - (start.month - 1) % _MONTHS_IN[unit])
    return _moved(start, unit, shift), _moved(start, unit, shift + 1)


def _unit(parts: dict[str, str]) -> str:
    unit = parts.get("unit", "day")
    return _UNITS.get(unit, unit)


def _relative(parts: dict[str, str], now: datetime) -> Range:
    return _period(_unit(parts), _SHIFTS[parts["shift"]], now)


def _ago(parts: dict[str, str], now: datetime) -> Range:
    return _period(_unit(parts), -_count(parts["count"]), now)


def _recent(parts: dict[str, str], now: datetime) -> Range:
    unit = _unit(parts)
    if parts["count"] == "半":
        unit, count = {"year": ("month", 6), "month": ("day", 15)}.get(unit, (unit, 0))
    else:
        count = _count(parts["count"])
    if unit == "hour":
        return _moved(now, unit, -count), now
    return _moved(_midnight(now), unit, -count) + timedelta(days=1), _period("day", 0, now)[1]


def _weekday_number(name: str) -> int:
    """Monday is 0."""
    if name in _WEEKDAYS:
        return _WEEKDAYS.index(name)
    return 6 if name in "日天" else _count(name) - 1


def _weekday(parts: dict[str, str], now: datetime) -> Range:
    name = parts["day"]
    days = _weekday_number(name) - now.weekday()
    # "last Friday" is the latest one, while 上周五 and "Friday last week" are that of last week.
    if name in _WEEKDAYS and parts["shift"] == "last" and "week" not in parts:
        return _period("day", days % 7 - 7, now)
    return _period("day", days + 7 * _SHIFTS.get(parts["shift"], 0), now)


def _date(parts: dict[str, str], now: datetime) -> Range:
    year, day = parts.get("year"), parts.get("day")
    if parts.get("shift"):
        first = _period("month", _SHIFTS[parts["shift"]], now)[0]
    else:
        first = _midnight(now).replace(month=_month(parts["month"]) if parts.get("month") else 1, day=1)
        if year:
            first = first.replace(year=now.year + _SHIFTS[year] if year in _SHIFTS else int(year))
        else:
            years = [_moved(first, "year", shift) for shift in (1, 0, -1)]
            into_month = timedelta(days=_count(day or "1") - 1)
            first = max(one for one in years if one + into_month <= now + _AHEAD)
    if not day:
        return _period("month" if parts.get("month") else "year", 0, first)
    return first.replace(day=_count(day)), first.replace(day=_count(parts.get("last") or day)) + timedelta(days=1)


@cache
def _forms() -> list[tuple[re.Pattern[str], _Reader]]:
    shift = "(?P<shift>上上|下下|(?<![马晚早线网以])上|(?<![一线以])下|这|本)一?个?"
    chinese: list[tuple[str, _Reader]] = [
        ("(?<![之以目提然最以])(?P<shift>大前|大后|前|昨|今|明|后)(?:天|日|晚|早)", _relative),
        ("(?<![之以目提过])(?P<shift>前|去|今|明)(?P<unit>年)", _relative),
        (f"{shift}(?P<unit>周末|周|星期|礼拜|月|季度)", _relative),
        (
            f"(?:{shift}|(?<![0-9一两二三每]))(?:周|星期|礼拜)(?P<day>[一二三四五六日天1-7])(?![次共直起定般下])",
            _weekday,
        ),
        (f"(?:最近|过去|近|这(?=[两三]))的? ?(?P<count>{_N}|半) ?个?(?P<unit>{_UNIT})", _recent),
        (f"(?P<count>{_N}) ?个?(?P<unit>小时|天|周|星期|礼拜|(?<=个)月|(?<![0-9]{{4}})年)[之以]?前", _ago),
        (f"{_YEAR}?(?P<month>{_N}) ?月份? ?(?:{_DAYS}|(?![0-9]))", _date),
        (f"{shift}月的?{_DAYS}", _date),
        ("(?<![0-9])(?P<year>(?:19|20)[0-9]{2})年", _date),
    ]
    english: list[tuple[str, _Reader]] = [
        (
            f"(?P<shift>{'|'.join(word for word in _SHIFTS if re.search('day|night|morn|noon|morrow', word))})",
            _relative,
        ),
        ("(?P<shift>last|previous|this|next) (?P<unit>weekend|week|month|quarter|year)", _relative),
        (f"(?:(?P<shift>last|this|next) )?(?P<day>{'|'.join(_WEEKDAYS)})", _weekday),
        (f"(?P<day>{'|'.join(_WEEKDAYS)}) (?:of )?(?P<shift>last|this|next) (?P<week>week)", _weekday),
        (f"(?:past|last(?= {_COUNT} )) (?:(?P<count>{_COUNT}) )?(?P<unit>{_ENGLISH_UNIT})s?", _recent),
        (f"(?P<count>{_COUNT}) (?P<unit>{_ENGLISH_UNIT})s? ago", _ago),
        (rf"{_MONTH}\.? {_ENGLISH_DAY}(?:{_JOIN}(?P<last>[0-9]{{1,2}})(?:st|nd|rd|th)?)?{_ENGLISH_YEAR}", _date),
        (f"{_ENGLISH_DAY} (?:of )?{_MONTH}{_ENGLISH_YEAR}", _date),
        (rf"(?:(?<=\bin )|(?<=since )|(?=[a-z]+ [0-9]{{4}})){_MONTH}{_ENGLISH_YEAR}", _date),
        (r"(?P<year>(?:19|20)[0-9]{2})[-/.](?P<month>[0-9]{1,2})[-/.](?P<day>[0-9]{1,2})", _date),
    ]
    bounded = [(f"(?<![a-z0-9]){pattern}(?![a-z0-9])", read) for pattern, read in english]
    return [(re.compile(pattern), read) for pattern, read in chinese + bounded]
