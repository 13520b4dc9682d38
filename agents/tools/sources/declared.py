"""Fills a tool's block with what its function, MCP server or .proto file declares."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agents.tools.sources.settings import GrpcSource, McpSource


def with_declared(block: dict[str, Any], folder: Path) -> dict[str, Any]:
    try:
        declared = _declared(block, folder)
    except ValidationError:  # reported key by key, without the values, when the whole block is validated
        return block
    if "approval" in block:
        declared.pop("access", None)
    return declared | block


def _declared(block: dict[str, Any], folder: Path) -> dict[str, Any]:
    if isinstance(block.get("python"), str):
        from agents.tools.sources import python

        return python.declared(block["python"], folder)
    if block.get("mcp"):
        _require("mcp", "mcp")
        from agents.tools.sources import mcp

        source = McpSource.model_validate(block["mcp"])
        return {} if "input" in block else mcp.declared(source, folder)
    if block.get("grpc"):
        _require("grpc", "grpc_tools")
        from agents.tools.sources import proto

        return proto.declared(GrpcSource.model_validate(block["grpc"]), folder, block.keys())
    return {}


def _require(extra: str, module: str) -> None:
    if find_spec(module) is None:
        raise ValueError(f"this needs the {extra} extra; run: pip install 'replyline[{extra}]'")
