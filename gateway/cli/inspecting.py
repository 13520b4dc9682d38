"""Shows how input is understood, one JSON line each."""

import codecs
import json
import sys
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
import typer

from agents.understanding.entities import entities
from agents.understanding.times import time_range
from gateway.cli.progress import progress
from gateway.frustration import Signals, builtin
from gateway.replies.verdict import read_verdict
from gateway.replies.wants_human import wants_human

_CONTEXT_READ = 20


class _Turn(msgspec.Struct):
    role: Literal["user", "assistant"]
    text: str


class _Message(msgspec.Struct):
    text: str
    context: list[_Turn] | None = None


def run(files: list[Path], timezone: str) -> bool:
    """False if any file or line could not be read."""
    is_watched = sys.stdout.isatty() or (not files and sys.stdin.isatty())  # progress would only be in the way
    with progress("Read: {:,}", wanted=not is_watched) as note:
        return _mails(files, note) if files else _messages(sys.stdin.buffer, timezone, note)


def _messages(lines: Iterable[bytes], timezone: str, note: Callable[[int], None]) -> bool:
    try:
        zone = ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise typer.BadParameter("name a zone such as Asia/Shanghai or UTC", param_hint="--timezone") from None
    all_read = True
    for number, raw in enumerate(lines, 1):
        note(number)
        if not (line := raw.removeprefix(codecs.BOM_UTF8).strip()):
            continue
        try:
            message = msgspec.json.decode(line, type=_Message)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            _show({"error": f"line {number}: {error}"})
            all_read = False
        else:
            _show(_understood(message, datetime.now(zone)))
    return all_read


def _understood(message: _Message, now: datetime) -> dict[str, object]:
    mood = builtin.score(message.text, _replayed(message.context or []))
    period = time_range(message.text, now)
    return {
        "verdict": read_verdict(message.text).verdict,
        "frustration": mood.score,
        "reasons": mood.reasons,
        "wants_human": wants_human(message.text),
        "entities": [{"tag": tag, "value": value} for tag, value in entities(message.text)],
        "time_range": {"start": period[0].isoformat(), "end": period[1].isoformat()} if period else None,
    }


def _replayed(context: list[_Turn]) -> Signals:
    """Scores the earlier messages in turn, as if no time had passed between them."""
    signals = Signals()
    for turn in context[-_CONTEXT_READ:]:
        if turn.role == "user":
            previous = builtin.score(turn.text, signals).score
            signals = signals._replace(earlier=[*signals.earlier, turn.text], previous=previous)
        else:
            signals = signals._replace(answers=[*signals.answers, turn.text])
    return signals


def _mails(files: list[Path], note: Callable[[int], None]) -> bool:
    from channels import Malformed
    from channels.email import read_mail

    all_read = True
    for number, file in enumerate(files, 1):
        note(number)
        try:
            mail = read_mail(file.read_bytes())
            _show({"file": str(file), "class": mail.kind, "text": mail.text})
        except (Malformed, OSError) as error:
            _show({"file": str(file), "error": getattr(error, "strerror", None) or str(error)})
            all_read = False
    return all_read


def _show(fields: dict[str, object]) -> None:
    typer.echo(json.dumps(fields, ensure_ascii=False))
