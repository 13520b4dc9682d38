"""Runs a step's `preprocess` function."""

import asyncio
from pathlib import Path
from typing import Any

from agents.tools.failure import ToolFailure
from agents.tools.sources.base import Attempt
from agents.tools.sources.python import PythonTool, load_function

SECONDS = 10
_MOST_BYTES = 1 << 20


async def run(reference: str, folder: Path, arguments: dict[str, Any]) -> Any:
    """Raises ToolFailure."""
    try:
        async with asyncio.timeout(SECONDS):
            function = await asyncio.to_thread(load_function, reference, folder)
            return await PythonTool(function)(arguments, Attempt(None, {}, _MOST_BYTES))
    except TimeoutError:
        raise ToolFailure("timeout", f"no answer in {SECONDS} s") from None
