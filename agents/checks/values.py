"""Values as they are known before anything runs: by their place and their schema."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from agents.tools.shapes import Schema, Shape, Shapes, similar

#: Where in the block, and what is wrong with a fix.
Fault = tuple[tuple[str | int, ...], str]
#: A schema, named values, a list of one kind of value, or None for what cannot be compared.
Known = Shape | dict[str, "Known"] | list["Known"] | None


def shape_of(schema: Schema | None) -> Shape | None:
    return Shapes(schema).top if schema else None


def at(path: tuple[str | int, ...], problems: Iterable[str]) -> Iterator[Fault]:
    return ((path, problem) for problem in problems)


def no_such(kind: str, name: str, known: Iterable[str]) -> str:
    return f"there is no {kind} {name}; the {kind}s are: {', '.join(known) or 'none'}"


@dataclass(frozen=True)
class Value:
    known: Known = None
    path: tuple[str, ...] = ()

    @property
    def types(self) -> frozenset[str]:
        return self.known.types if isinstance(self.known, Shape) else frozenset()

    @property
    def is_list(self) -> bool:
        return isinstance(self.known, list) or self.types - {"null"} == {"array"}

    def item(self, index: int | None = None) -> "Value":
        if isinstance(self.known, Shape):
            return Value(self.known.item(index), (*self.path, "*"))
        return Value(self.known[0] if isinstance(self.known, list) else None, (*self.path, "*"))


class Reader:
    """Follows names into values, and notes each use and each problem."""

    def __init__(self, scope: dict[str, Known]) -> None:
        self.top = Value(scope)
        self.problems: list[str] = []
        self.used: list[tuple[str, ...]] = []

    def follow(self, value: Value, dotted: str) -> Value:
        for name in dotted.split("."):
            value = self.field(value, name)
        return value

    def field(self, value: Value, name: str) -> Value:
        known, where, path = value.known, ".".join(value.path), (*value.path, name)
        self.used.append(path)
        if name.isdecimal() and (value.is_list or "array" in value.types):
            return value.item(int(name))
        if isinstance(known, dict):
            if name in known:
                return Value(known[name], path)
            kind = "step" if value.path == ("steps",) else "name"
            self.problems.append(no_such(kind, name if kind == "step" else ".".join(path), known))
        elif value.is_list or (value.types and "object" not in value.types):
            self.problems.append(f"{where} has no field {name}; its type is {spelt(value.types) or 'array'}")
        elif isinstance(known, Shape):
            # A response's other spellings are renamed, so not even an open object keeps them.
            if known.declared_name(name) in (name, None) and (field := known.field(name)):
                return Value(field, path)
            self.problems.append(f"{where} has no field {name}; {_mapping(name, known, value.path)}")
        return Value(None, path)


def spelt(types: frozenset[str]) -> str:
    return " or ".join(sorted(types - {"integer"} if "number" in types else types))


def _mapping(name: str, shape: Shape, path: tuple[str, ...]) -> str:
    if declared := shape.declared_name(name):
        return f"write {declared}, its declared name"
    if not (close := similar(name, shape.fields)):
        return f"its fields are: {', '.join(shape.fields) or 'none'}"
    if path[0] == "arguments":
        return f"did you mean {close}?"
    return f"if it became {close}, write that here, or declare it as {name} with x-aliases: [{close}]"


def leaves(value: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value
