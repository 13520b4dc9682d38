"""OpenAPI schemas as self-contained JSON Schemas of bounded size."""

from collections import deque
from typing import Any, NamedTuple

from agents.tools.openapi import keywords
from agents.tools.openapi.files import Files, mapping, sequence

MAX_LEVELS = 10
_STRUCTURE = ("properties", "items", "additionalProperties", "oneOf", "anyOf")


class _Place(NamedTuple):
    source: Any
    written: dict[str, Any]
    #: The structures that it lies inside.
    inside: tuple[tuple[int, ...], ...]


class Schemas:
    def __init__(self, files: Files) -> None:
        self._files = files
        # By id(). Each entry holds its node, so that the id is never reused.
        self._flat: dict[int, tuple[Any, dict[str, Any]]] = {}
        self._leaves: dict[tuple[int, bool], tuple[dict[str, Any], float]] = {}

    def flat(self, node: Any) -> dict[str, Any]:
        """One level of a schema, with its $ref and allOf folded in."""
        if id(node) not in self._flat:
            self._flat[id(node)] = (node, {})  # what an allOf that includes itself finds
            try:
                self._flat[id(node)] = (node, self._folded(mapping(node)))
            except Exception:
                del self._flat[id(node)]
                raise
        return self._flat[id(node)][1]

    def _folded(self, node: dict[str, Any]) -> dict[str, Any]:
        parts = [self._files.target(node)] if isinstance(node.get("$ref"), str) else []
        parts += sequence(node.get("allOf"))
        folded: dict[str, Any] = {}
        for part in parts:
            folded = keywords.merged(folded, self.flat(part))
        return keywords.merged(folded, {key: value for key, value in node.items() if key not in ("$ref", "allOf")})

    def fields(self, node: Any, *, sent: bool) -> tuple[dict[str, Any], list[str]]:
        """An object's properties that travel in this direction, and the required names."""
        schema = self.flat(node)
        declared = mapping(schema.get("properties"))
        hidden = {name for name, each in declared.items() if self.flat(each).get("readOnly" if sent else "writeOnly")}
        required = (name for name in sequence(schema.get("required")) if isinstance(name, str) and name not in hidden)
        return {name: each for name, each in declared.items() if name not in hidden}, list(dict.fromkeys(required))

    def expanded(self, node: Any, budget: float, *, sent: bool) -> dict[str, Any]:
        """Level by level, until `budget` is spent. What lies deeper, or inside itself, keeps only its own type."""
        top = dict(self._leaf(node, sent)[0])
        waiting = deque([_Place(node, top, ())])
        while waiting:
            source, written, inside = waiting.popleft()
            schema = self.flat(source)
            structure = tuple(id(schema.get(key)) for key in _STRUCTURE)
            if structure in inside or len(inside) >= MAX_LEVELS or (inside and self._width(schema) > budget):
                continue
            keys, children = self._opened(source, sent)
            cost = len(keys.get("required", ())) + sum(self._leaf(child, sent)[1] for child, _ in children)
            if inside and cost > budget:
                budget -= len(children) / 8  # looking takes time too
                continue
            budget -= cost
            written |= keys
            waiting += (_Place(child, place, (*inside, structure)) for child, place in children)
        return top

    def _width(self, schema: dict[str, Any]) -> int:
        return len(mapping(schema.get("properties"))) + len(alternatives(schema))

    def _leaf(self, node: Any, sent: bool) -> tuple[dict[str, Any], float]:
        if (id(node), sent) not in self._leaves:
            schema = self.flat(node)
            leaf = keywords.constraints(schema)
            leaf |= keywords.hints(schema, leaf) if sent else {}
            self._leaves[id(node), sent] = (leaf, keywords.weight(leaf, depth=16))
        return self._leaves[id(node), sent]

    def _opened(self, node: Any, sent: bool) -> tuple[dict[str, Any], list[tuple[Any, dict[str, Any]]]]:
        """The keywords that hold other schemas, and each of those with the place where it is written."""
        schema, children = self.flat(node), []

        def place(child: Any) -> dict[str, Any]:
            written = dict(self._leaf(child, sent)[0])
            children.append((child, written))
            return written

        keys: dict[str, Any] = {}
        properties, required = self.fields(node, sent=sent)
        if properties:
            keys["properties"] = {name: place(child) for name, child in properties.items()}
        if required:
            keys["required"] = required
        if isinstance(schema.get("items"), dict) and "prefixItems" not in schema:
            keys["items"] = place(schema["items"])
        # Never oneOf: branches that differ only in a discriminator, or in what was cut, would match together.
        if branches := alternatives(schema):
            keys["anyOf"] = [*map(place, branches), *([{"type": "null"}] if schema.get("nullable") is True else [])]
        others = schema.get("additionalProperties")
        if others in (True, {}) or schema.get("patternProperties") or (branches and properties):
            keys["additionalProperties"] = True
        elif isinstance(others, dict):
            keys["additionalProperties"] = place(others) if self.flat(others) else True
        elif others is False and sent and not branches:  # in a response, a new field is trimmed, not refused
            keys["additionalProperties"] = False
        return keys, children


def alternatives(schema: dict[str, Any]) -> list[Any]:
    return sequence(schema.get("oneOf") or schema.get("anyOf"))
