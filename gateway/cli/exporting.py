"""`replyline export`: rows as CSV or JSON lines, written as they are read."""

import csv
import io
import math
import os
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo

import msgspec
import typer

from gateway import display
from gateway.cli.basics import fail, with_store
from gateway.cli.progress import progress
from gateway.config import Config
from gateway.store import Store
from gateway.tracing import reports

_REPORTS = {
    "approvals": (reports.APPROVAL_COLUMNS, reports.approvals),
    "recovery": (reports.RECOVERY_COLUMNS, reports.recovery),
}
#: Excel rounds a longer number, and spills a longer cell into the next row.
_MOST_DIGITS, _LONGEST_CELL = 15, 32_000


def export(config: Config, report: str, form: str, since: str | None, until: str | None, file: Path | None) -> None:
    zone = ZoneInfo(config.settings.timezone)
    period = reports.Period(
        0.0 if since is None else _moment("--since", since, zone),
        math.inf if until is None else _moment("--until", until, zone, days_on=1),
        zone,
    )
    if period.since >= period.until:
        fail("--since must be before --until", 2)
    columns, rows = _REPORTS[report]

    async def write(store: Store) -> None:
        with _opened(file) as out, progress("Read: {:,}") as note:
            put = _csv(out, columns) if form == "csv" else lambda row: out.write(msgspec.json.encode(row) + b"\n")
            async for row in rows(store, period, note):
                put(row)
            out.flush()

    try:
        with_store(config, write)
    except BrokenPipeError:  # typer ends quietly on it, as `| head` expects
        raise
    except OSError as error:
        fail(f"cannot write {file or 'the output'}: {error.strerror}", 1)


def _moment(option: str, written: str, zone: ZoneInfo, days_on: int = 0) -> float:
    try:
        if len(written) <= len("2026-01-31"):
            return datetime.combine(date.fromisoformat(written) + timedelta(days_on), time(), zone).timestamp()
        moment = datetime.fromisoformat(written)
        return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
    except (ValueError, OverflowError):
        fail(f"write {option} as a date or a time, such as 2026-01-31 or 2026-01-31T09:00", 2)


def _opened(file: Path | None) -> AbstractContextManager[BinaryIO]:
    if file is None:
        return nullcontext(typer.get_binary_stream("stdout"))
    return open(file, "wb", opener=lambda path, flags: os.open(path, flags, 0o600))


def _csv(out: BinaryIO, columns: Sequence[str]) -> Callable[[reports.Row], object]:
    def put(cells: Sequence[Any]) -> None:
        csv.writer(line := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
        out.write(line.getvalue().encode())

    out.write("\ufeff".encode())  # without it, Excel reads the system's code page
    put(columns)
    return lambda row: put([_cell(row[column]) for column in columns])


def _cell(value: Any) -> Any:
    if value is None or value == "" or type(value) in (int, float):
        return value
    text = display.exact(value)
    text = text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
    is_formula = unicodedata.normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula or (text.isdecimal() and len(text) > _MOST_DIGITS) else text
