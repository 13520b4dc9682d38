"""Calls a Python function as a tool."""

import asyncio
import importlib
import importlib.util
import inspect
import sys
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
import structlog

from agents.tools.failure import Refusal, ToolFailure
from agents.tools.sources.base import Attempt
from agents.tools.sources.decorator import keys_of
from agents.tools.sources.results import bounded
from agents.tools.sources.signature import TypedSignature

log = structlog.get_logger()


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """Import `file.py:function` or `package.module:function`. Raises ValueError with the fix."""
    where, _, name = reference.rpartition(":")
    if not where:
        raise ValueError("write it as file.py:function, or package.module:function")
    try:
        module = _load_file(folder / where) if where.endswith(".py") else importlib.import_module(where)
    except Exception as error:  # the user's own module can raise anything
        raise ValueError(f"cannot import {where}: {type(error).__name__}: {error}") from error
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        raise ValueError(f"{where} has no function named {name}")
    return function


def _load_file(path: Path) -> ModuleType:
    name = f"replyline_tools_{path.stem}_{zlib.crc32(bytes(path.resolve())):x}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def declared(reference: str, folder: Path) -> dict[str, Any]:
    try:
        function = load_function(reference, folder)
    except ValueError:  # the configuration's checks report it, at the `python` key
        return {}
    if (keys := keys_of(function)) is None:
        return {}
    try:
        schemas = TypedSignature(function).schemas()
    except Exception as error:  # evaluating the user's annotations can raise anything
        reason = str(error).partition("\n")[0].partition(". ")[0]
        raise ValueError(f"the signature of {reference} gives no schema: {reason}") from error
    return {"description": inspect.getdoc(function) or "", **schemas, **keys}


class PythonTool:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._takes_key = "idempotency_key" in inspect.signature(function).parameters
        self._signature = None if keys_of(function) is None else TypedSignature(function)

    async def __call__(self, arguments: dict[str, Any], attempt: Attempt) -> Any:
        try:
            # Either way a copy: the frozen ones must stay as they are.
            arguments = self._signature.typed(arguments) if self._signature else _plain(arguments)
            if self._takes_key:
                arguments["idempotency_key"] = attempt.idempotency_key
            if inspect.iscoroutinefunction(self._function):
                result = await self._function(**arguments)
            else:
                result = await _in_own_thread(lambda: self._function(**arguments))
            return bounded(_plain(self._signature.plain(result) if self._signature else result), attempt.max_bytes)
        except ToolFailure:
            raise
        except Refusal as refusal:
            raise ToolFailure("refused", str(refusal)) from None
        except (Exception, SystemExit) as error:
            log.exception("tool.raised", function=getattr(self._function, "__name__", ""))
            transient = isinstance(error, ConnectionError | TimeoutError)
            raise ToolFailure("tool_error", type(error).__name__, transient=transient, uncertain=True) from None


def _plain(value: Any) -> Any:
    """The value as it will read when it comes back from the log."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=lambda model: model.model_dump(mode="json")))


def _in_own_thread(job: Callable[[], Any]) -> asyncio.Future[Any]:
    """A function that hangs cannot be stopped, so it must hold neither a shared pool nor the process's exit."""
    result: Future[Any] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(job())
            except BaseException as error:  # noqa: BLE001 - raised again by whoever awaits
                result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(result)
