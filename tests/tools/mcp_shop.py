"""A real MCP server: over stdio, or over HTTP on the port that it is given."""

import os
import signal
import sys
import time

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("shop", log_level="CRITICAL")


class Order(BaseModel):
    total: int
    pid: int


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def lookup(order: str) -> Order:
    """Find an order."""
    if order != "E1":
        raise ToolError("no such order")
    return Order(total=300, pid=os.getpid())


@server.tool(structured_output=False)
def refund(amount: int, context: Context):
    if amount < 0:
        os._exit(1)
    if amount == 0:
        raise ToolError("nothing to refund")
    key = (context.request_context.meta or {}).get("replyline/idempotency-key")
    return {"amount": amount, "key": key, "token": (context.headers or {}).get("authorization")}


if __name__ == "__main__":
    with open("starts", "a") as starts:
        starts.write(".")
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
        if os.environ.get("STUBBORN"):
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            time.sleep(20)
