"""Finds a tool's source. A kind's libraries are imported only when it is configured."""

from pathlib import Path
from typing import Any

from agents.tools.contract import ToolSettings
from agents.tools.sources.base import Connections, Source
from agents.tools.sources.declared import with_declared


def completed(block: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A tool's block with what its source declares filled in; the block's own keys win. Raises ValueError."""
    if "openapi" in block:
        from agents.tools.openapi.block import expanded

        return expanded(block, folder)
    return with_declared(block, folder)


def open_source(contract: ToolSettings, connections: Connections) -> Source:
    """It does no I/O."""
    if contract.http:
        from agents.tools.sources.http import HttpTool

        return HttpTool(contract.http, connections, writes=contract.writes)
    if contract.mcp:
        from agents.tools.sources.mcp import McpTool

        return McpTool(contract.mcp, connections, writes=contract.writes, timeout=contract.timeout)
    if contract.grpc:
        from agents.tools.sources.grpc import GrpcTool

        return GrpcTool(contract.grpc, connections, timeout=contract.timeout)
    from agents.tools.sources.python import PythonTool, load_function

    return PythonTool(load_function(contract.python or "", connections.folder))
