"""Each figure as it stands, over a line of its past."""

from itertools import groupby
from typing import NamedTuple

from aiohttp import web

from gateway.console.visit import Visit
from gateway.metrics import alerts, figures

_HOURS = ("6", "24", "168")
#: The plot's edges, inside the viewBox of pages/charts.html.
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 256, 8, 72
#: Its x, y, moment and value.
_Point = tuple[float, float, float, str]


class _Chart(NamedTuple):
    name: str
    now: str
    top: str
    path: str
    points: list[_Point]


async def show_charts(visit: Visit) -> web.Response:
    services, query = visit.services, visit.request.query
    hours = query["hours"] if query.get("hours") in _HOURS else "24"
    agent = query["agent"] if query.get("agent") in services.agents else None
    series, now = await figures.series(services, hours=int(hours), agent=agent), await figures.current(services, agent)
    charts = [_chart(name, now.get(name), [(at, each.get(name)) for at, each in series]) for name in figures.UNITS]
    return visit.page(
        "charts",
        charts=charts,
        hours=hours,
        spans=_HOURS,
        agent=agent,
        ends=(series[0][0], series[-1][0]),
        firing=await alerts.firing(services),
    )


def _chart(name: str, now: float | None, past: list[tuple[float, float | None]]) -> _Chart:
    unit, step = figures.UNITS[name], (_RIGHT - _LEFT) / (len(past) - 1)
    top = max([1.0 if unit == "ratio" else 0.0, *(value for _, value in past if value)]) or 1.0

    def point(index: int, at: float, value: float) -> _Point:
        x, y = _LEFT + index * step, _BOTTOM - value / top * (_BOTTOM - _TOP)
        return round(x, 1), round(y, 1), at, _shown(value, unit)

    placed = [None if value is None else point(index, at, value) for index, (at, value) in enumerate(past)]
    # The line breaks where there was nothing to measure, which is not a zero.
    runs = [list(filter(None, run)) for is_known, run in groupby(placed, bool) if is_known]
    path = "".join("M" + "L".join(f"{x} {y}" for x, y, _, _ in run) for run in runs)
    return _Chart(name, _shown(now, unit), _shown(top, unit), path, list(filter(None, placed)))


def _shown(value: float | None, unit: str) -> str:
    if value is None:
        return "–"
    if unit == "ratio":
        return f"{round(value * 100, 1):g}%"
    if unit == "seconds":
        size, symbol = (3600.0, "h") if value >= 7200 else (60.0, "min") if value >= 120 else (1.0, "s")
        return f"{value / size:.3g} {symbol}"
    size, symbol = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e4 else (1, "")
    return f"{value / size:.4g}{symbol}"
