"""Puts a streamed chat completion together again."""

from typing import Any


class Assembly:
    def __init__(self) -> None:
        self.message: dict[str, Any] = {"role": "assistant", "content": ""}
        self._calls: dict[int, dict[str, Any]] = {}
        self._finish_reason: str | None = None
        self._usage: Any = None

    def add(self, chunk: dict[str, Any]) -> None:
        self._usage = chunk.get("usage") or self._usage
        for choice in (chunk.get("choices") or ())[:1]:
            self._finish_reason = choice.get("finish_reason") or self._finish_reason
            delta = choice.get("delta") or {}
            for name, piece in delta.items():
                if name != "role" and isinstance(piece, str):
                    self.message[name] = self.message.get(name, "") + piece
            for piece in delta.get("tool_calls") or ():
                self._add_to_call(piece)

    def completion(self) -> dict[str, Any]:
        if self._finish_reason is None:
            raise ValueError("the stream was cut off")
        return {"choices": [{"message": self.message, "finish_reason": self._finish_reason}], "usage": self._usage}

    def _add_to_call(self, piece: dict[str, Any]) -> None:
        empty = {"type": "function", "function": {"name": "", "arguments": ""}}
        call = self._calls.setdefault(piece.get("index", len(self._calls)), empty)
        call |= {name: value for name, value in piece.items() if value and name not in ("index", "function")}
        for name, text in (piece.get("function") or {}).items():
            call["function"][name] = call["function"].get(name, "") + (text or "")
        self.message["tool_calls"] = list(self._calls.values())
