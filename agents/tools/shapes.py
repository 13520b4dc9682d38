"""What a JSON Schema says about one place in a value, seen through $ref, allOf, anyOf and oneOf."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

Schema = dict[str, Any]
_SEPARATORS = re.compile(r"[\s_-]")
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}


def type_of(value: Any) -> str:
    return _TYPES.get(type(value), "null")


def folded(name: str) -> str:
    """The same for totalAmount, TotalAmount and total_amount."""
    return _SEPARATORS.sub("", name).casefold()


def similar(name: str, others: Iterable[str]) -> str | None:
    spellings = {folded(other): other for other in others}
    return next((spellings[close] for close in get_close_matches(folded(name), spellings, 1)), None)


def is_id(name: str) -> bool:
    return name.endswith(("_id", "Id"))


def plain_values(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each text, number and boolean in `value`, with the name of its field."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from plain_values(item, str(key))
    elif isinstance(value, list):
        for item in value:
            yield from plain_values(item, name)
    elif value is not None:
        yield name, value


class Shapes:
    """One schema's shapes. Each is worked out once, so a recursive schema has finitely many."""

    def __init__(self, schema: Schema) -> None:
        # An empty registry: a $ref is never fetched from the network.
        self._resolver = Registry[Any]().resolver_with_root(DRAFT202012.create_resource(schema))
        self._targets: dict[str, Any] = {}
        self._shapes: dict[frozenset[int], Shape] = {}
        self._types: dict[int, frozenset[str] | None] = {}
        self.top = self.of([schema])

    def target(self, reference: str) -> Any:
        """None if it names no schema."""
        if reference not in self._targets:
            try:
                found = self._resolver.lookup(reference).contents
            except (Unresolvable, ValueError, TypeError):
                found = None
            self._targets[reference] = found if isinstance(found, dict | bool) else None
        return self._targets[reference]

    def of(self, schemas: Iterable[Any]) -> "Shape":
        distinct = {id(schema): schema for schema in schemas if isinstance(schema, dict)}
        if (key := frozenset(distinct)) not in self._shapes:
            self._shapes[key] = Shape(self, list(distinct.values()))
        return self._shapes[key]

    def parts(self, schemas: list[Schema], applies: Callable[[Any], bool] = lambda _: True) -> list[Schema]:
        """These, and all that they bring in for the same value. `applies` picks among alternatives."""
        found: dict[int, Schema] = {}
        waiting: list[Any] = schemas[::-1]
        while waiting:
            if isinstance(schema := waiting.pop(), dict) and id(schema) not in found:
                found[id(schema)] = schema
                alternatives = filter(applies, (*schema.get("anyOf", ()), *schema.get("oneOf", ())))
                waiting += [*self._joined(schema), *alternatives]
                if "if" in schema:
                    waiting += [schema.get("then") if applies(schema["if"]) else None]
                    waiting += [schema.get("else") if applies({"not": schema["if"]}) else None]
        return list(found.values())

    def types(self, schema: Any) -> frozenset[str] | None:
        """None allows any. With number comes integer."""
        if not isinstance(schema, dict):
            return None
        if id(schema) not in self._types:
            self._types[id(schema)] = None  # ends a cycle
            limits = [_own_types(schema), *map(self.types, self._joined(schema))]
            for keyword in schema.keys() & {"anyOf", "oneOf"}:
                options = [self.types(option) for option in schema[keyword]]
                limits.append(None if None in options else frozenset[str]().union(*filter(None, options)))
            known = [limit for limit in limits if limit is not None]
            self._types[id(schema)] = frozenset.intersection(*known) if known else None
        return self._types[id(schema)]

    def tags(self) -> dict[str, str]:
        """Each `x-tag` by its field's name, at any depth."""
        seen: dict[tuple[str, Shape], Any] = {}
        waiting = [("", self.top)]
        while waiting:
            name, shape = waiting.pop()
            if (name, shape) not in seen:
                seen[name, shape] = shape.keywords.get("x-tag")
                waiting += [*shape.fields.items(), (name, shape.item()), ("", shape.others or shape)]
        return {name: str(tag) for (name, _), tag in seen.items() if name and tag}

    def _joined(self, schema: Schema) -> list[Any]:
        return [self.target(schema["$ref"]) if "$ref" in schema else None, *schema.get("allOf", ())]


def _own_types(schema: Schema) -> frozenset[str] | None:
    listed = [schema["const"]] if "const" in schema else schema.get("enum", ())
    declared = schema.get("type") or [type_of(value) for value in listed]
    names = {declared} if isinstance(declared, str) else set(declared)
    return frozenset(names | {"integer"} if "number" in names else names) or None


class Shape:
    """What any of its alternatives declares counts as declared."""

    def __init__(self, shapes: Shapes, schemas: list[Schema], parts: list[Schema] | None = None) -> None:
        self._shapes = shapes
        self.schemas = schemas
        self._parts = shapes.parts(schemas) if parts is None else parts
        self._branches = any(part.keys() & {"anyOf", "oneOf", "if"} for part in self._parts)
        self._narrowed: dict[frozenset[int], Shape] = {}

    def narrowed(self, applies: Callable[[Any], bool]) -> "Shape":
        """Without the alternatives that do not apply."""
        if not self._branches:
            return self
        parts = self._shapes.parts(self.schemas, applies)
        if (key := frozenset(map(id, parts))) not in self._narrowed:
            self._narrowed[key] = Shape(self._shapes, self.schemas, parts)
        return self._narrowed[key]

    @cached_property
    def types(self) -> frozenset[str]:
        """Empty if it does not say."""
        return frozenset[str]().union(*filter(None, map(self._shapes.types, self.schemas)))

    @cached_property
    def keywords(self) -> Schema:
        """Those of all its parts, the nearest winning. They describe it, and are not for validating."""
        merged = {key: value for part in reversed(self._parts) for key, value in part.items()}
        if self.types and not any("type" in schema for schema in self.schemas):
            merged["type"] = sorted(self.types)
        return merged

    @cached_property
    def listed(self) -> frozenset[str]:
        """The values that the schema itself gives, as text. Examples are not among them."""
        given = [part[key] for part in self._parts for key in ("enum", "const", "default") if key in part]
        return frozenset(str(value) for _, value in plain_values(given))

    @cached_property
    def fixed_form(self) -> Schema:
        """Its keywords, or none if one of its alternatives is free text."""
        texts = [part for part in self._parts if "string" in (_own_types(part) or ())]
        is_free = self._branches and any(not part.keys() & {"pattern", "enum", "const"} for part in texts)
        return {} if is_free and len(texts) > 1 else self.keywords

    @cached_property
    def fields(self) -> dict[str, "Shape"]:
        schemas: dict[str, list[Any]] = {}
        for part in self._parts:
            for name in (*part.get("properties", ()), *part.get("required", ())):
                schemas.setdefault(name, []).append(part.get("properties", {}).get(name))
        return {name: self._shapes.of(each) for name, each in schemas.items()}

    def field(self, name: str) -> "Shape | None":
        """None if a field of this name is trimmed away."""
        if name in self.fields:
            return self.fields[name]
        patterns = (each for part in self._parts for each in part.get("patternProperties", {}).items())
        if matching := [schema for pattern, schema in patterns if re.search(pattern, name)]:
            return self._shapes.of(matching)
        return self.others

    @cached_property
    def others(self) -> "Shape | None":
        """The fields that it does not name. An object that names none is kept whole."""
        extras = [part.get("additionalProperties", False) for part in self._parts]
        closed = all(extra is False for extra in extras) and any("properties" in part for part in self._parts)
        return None if closed else self._shapes.of(extras)

    def item(self, index: int | None = None) -> "Shape":
        """Without an index, any item."""
        schemas = []
        for part in self._parts:
            every = [*part.get("prefixItems", ()), part.get("items")]
            schemas += every if index is None else [every[min(index, len(every) - 1)]]
        return self._shapes.of(schemas)

    def declared_name(self, key: str) -> str | None:
        """The one field of which `key` is a spelling or an alias."""
        if key in self.fields:
            return key
        names = self._spellings.get(folded(key), ())
        return next(iter(names)) if len(names) == 1 else None

    @cached_property
    def _spellings(self) -> dict[str, set[str]]:
        spellings: dict[str, set[str]] = {}
        for name, field in self.fields.items():
            lists = [aliases for part in field._parts if isinstance(aliases := part.get("x-aliases"), list)]
            for spelling in (name, *(str(alias) for aliases in lists for alias in aliases)):
                spellings.setdefault(folded(spelling), set()).add(name)
        return spellings
