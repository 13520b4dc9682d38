"""Lets a Python function carry its own contract."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])
_ATTRIBUTE = "__replyline_tool__"


@overload
def tool(function: FunctionT, /) -> FunctionT: ...
@overload
def tool(**contract: Any) -> Callable[[FunctionT], FunctionT]: ...
def tool(function: Callable[..., Any] | None = None, /, **contract: Any) -> Any:
    """Takes any key of a tool's block. The docstring and annotations give `description`, `input` and `output`."""
    if function is not None and not callable(function):
        raise TypeError('@tool takes keywords, such as @tool(access="read")')

    def mark(function: FunctionT) -> FunctionT:
        setattr(function, _ATTRIBUTE, contract)
        return function

    return mark if function is None else mark(function)


def keys_of(function: Callable[..., Any]) -> dict[str, Any] | None:
    """None if it is not decorated."""
    return getattr(function, _ATTRIBUTE, None)
