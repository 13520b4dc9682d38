"""Structured logs that carry ids, and never what people wrote."""

import logging
import re
import sys
import traceback
from contextlib import suppress
from typing import TextIO, cast

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

#: What a `reason` from a platform, a parser or someone's own channel might repeat.
_PRIVATE = re.compile(
    r"(?<=://)[^\s/@]*@"  # a URL's password
    r"|\?[\w.-]+=\S*"  # its query
    r"|[\w.+%-]+@[\w.-]+"  # a mail address
    r"|(?<![\d.])\+?\d(?:[ -]?\d){8,}"  # a telephone number; error codes are shorter
    r"|(?=[a-z_-]*\d)[a-z0-9_-]{24,}",  # a token, or a channel_message_id
    re.ASCII | re.IGNORECASE,
)
_LONGEST_REASON = 500


class _Forgiving:
    """A full disk or a closed pipe must cost log lines, and not the work that they are about."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()


def configure(level: int = logging.INFO) -> None:
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    steps: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        _without_exception_text,
        _without_private_reason,
    ]
    structlog.configure(
        processors=[*steps, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(cast(TextIO, _Forgiving(sys.stderr))),
    )
    libraries = logging.StreamHandler()
    chain = [_without_library_text, *steps]
    libraries.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=chain))
    libraries.addFilter(_note_template)
    libraries.setLevel(max(level, logging.WARNING))  # some set a level of their own
    logging.basicConfig(handlers=[libraries], level=max(level, logging.WARNING), force=True)


def _note_template(record: logging.LogRecord) -> bool:
    """Only a message with arguments is known to be the library's own wording."""
    record.template = str(record.msg) if record.args else ""
    return True


def _without_library_text(_logger: WrappedLogger, _method: str, entry: EventDict) -> EventDict:
    """Libraries log URLs, peers' addresses, response bodies and the text of exceptions."""
    record = entry["_record"]
    where = f"{record.pathname}:{record.lineno}"
    return {**entry, "event": "library.logged", "logger": record.name, "where": where, "reason": record.template}


def _without_private_reason(_logger: WrappedLogger, _method: str, entry: EventDict) -> EventDict:
    if "reason" in entry:
        entry["reason"] = _PRIVATE.sub("***", str(entry["reason"])[:_LONGEST_REASON])
    return entry


def _without_exception_text(_logger: WrappedLogger, _method: str, entry: EventDict) -> EventDict:
    """An exception's text can hold a URL with a token, or a customer's words. Its type and place cannot."""
    if info := entry.pop("exc_info", None):
        given = info[1] if isinstance(info, tuple) else info
        error = given if isinstance(given, BaseException) else sys.exception()
        frames = traceback.extract_tb(error.__traceback__) if error else ()
        entry["error"] = type(error).__name__
        entry["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return entry
