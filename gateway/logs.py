"""Structured logs that carry ids, and never what people wrote."""

import logging
import sys
import traceback

import structlog
from structlog.typing import EventDict, WrappedLogger


def configure(level: int = logging.INFO) -> None:
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    steps = [structlog.processors.add_log_level, structlog.processors.TimeStamper("iso"), _without_exception_text]
    structlog.configure(
        processors=[*steps, renderer],  # type: ignore[list-item]
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    libraries = logging.StreamHandler()
    libraries.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=steps))  # type: ignore[arg-type]
    libraries.setLevel(max(level, logging.WARNING))  # some set a level of their own
    logging.basicConfig(handlers=[libraries], level=max(level, logging.WARNING), force=True)


def _without_exception_text(_logger: WrappedLogger, _method: str, entry: EventDict) -> EventDict:
    """An exception's text can hold a URL with a token, or a customer's words. Its type and place cannot."""
    if info := entry.pop("exc_info", None):
        error = info[1] if isinstance(info, tuple) else info if isinstance(info, BaseException) else sys.exception()
        frames = traceback.extract_tb(error.__traceback__) if error else ()
        entry["error"] = type(error).__name__
        entry["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return entry
