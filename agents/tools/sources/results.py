from typing import Any

import msgspec

from agents.tools.failure import ToolFailure

LONGEST_DETAIL = 500


def too_large(limit: int) -> ToolFailure:
    return ToolFailure("bad_response", f"the response is over {limit} bytes", uncertain=True)


def bounded(result: Any, limit: int) -> Any:
    if len(msgspec.json.encode(result)) > limit:
        raise too_large(limit)
    return result
