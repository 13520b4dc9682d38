"""Follows a Jinja template or condition through the schemas of what it reads."""

from collections.abc import Iterable, Mapping

from jinja2 import Environment, nodes
from jinja2.parser import Parser

from agents.checks.values import Reader, Value, shape_of
from agents.tools.shapes import Schema

Locals = dict[str, Value]

_environment = Environment()
_PICKS = {"first", "last", "random", "min", "max"}
_KEEPS = {"list", "sort", "reverse", "unique", "select", "reject", "selectattr", "rejectattr", "default", "d"}
#: Where a filter takes the name of a field, besides as `attribute=`.
_FIELD_ARGUMENT = {"selectattr": 0, "rejectattr": 0, "groupby": 0, "sum": 0, "join": 1, "unique": 1, "sort": 2}


def condition_faults(condition: str, schemas: Mapping[str, Schema | None]) -> list[str]:
    """What a valid condition uses that these named values lack. A value whose schema is None may hold anything."""
    reader = TemplateReader({name: shape_of(schema) for name, schema in schemas.items()})
    reader.condition(condition)
    return list(dict.fromkeys(reader.problems))


class TemplateReader(Reader):
    def template(self, source: str) -> None:
        self._all(_environment.parse(source).body, {})

    def condition(self, source: str) -> None:
        self._read(Parser(_environment, source, state="variable").parse_expression(), {})

    def _all(self, body: Iterable[nodes.Node], names: Locals) -> Locals:
        for node in body:
            self._read(node, names)
        return names

    def _read(self, node: nodes.Node, names: Locals) -> Value:
        match node:
            case nodes.Name(name=name) if name in names or name in _environment.globals:
                return names.get(name, Value())
            case nodes.Name(name=name):
                return self.field(self.top, name)
            case nodes.Getattr():
                return self.field(self._read(node.node, names), node.attr)
            case nodes.Getitem():
                return self._subscript(self._read(node.node, names), node.arg, names)
            case nodes.Call(node=nodes.Getattr() as method):
                owner = self._read(method.node, names)
                self._all(node.iter_child_nodes(exclude=("node",)), names)
                if method.attr == "get" and node.args:
                    return self._subscript(owner, node.args[0], names)
            case nodes.Filter():
                return self._filter(node, names)
            case nodes.Or(right=nodes.List(items=[]) | nodes.Dict(items=[])):
                return self._read(node.left, names)
            case nodes.Stmt():
                self._statement(node, names)
            case _:
                self._all(node.iter_child_nodes(), names)
        return Value()

    def _subscript(self, value: Value, key: nodes.Node, names: Locals) -> Value:
        self._read(key, names)
        if isinstance(key, nodes.Slice):
            return value
        if isinstance(key, nodes.Const) and isinstance(key.value, str):
            return self.field(value, key.value)
        return value.item() if value.is_list else Value()

    def _filter(self, node: nodes.Filter, names: Locals) -> Value:
        value = self._read(node.node, names) if node.node else Value()
        self._all(node.iter_child_nodes(exclude=("node",)), names)
        position = _FIELD_ARGUMENT.get(node.name, len(node.args))
        named = [*node.args[position : position + 1], *(each.value for each in node.kwargs if each.key == "attribute")]
        for argument in named:
            if isinstance(argument, nodes.Const) and isinstance(argument.value, str):
                fields = [self.follow(value.item(), name) for name in argument.value.split(",")]
                if node.name == "map":
                    return Value([fields[0].known], fields[0].path)
        if node.name in _PICKS:
            return value.item()
        return value if node.name in _KEEPS and (value.is_list or node.name in ("default", "d")) else Value()

    def _statement(self, node: nodes.Stmt, names: Locals) -> None:
        match node:
            case nodes.Assign():
                names |= _bound(node.target, self._read(node.node, names))
            case nodes.AssignBlock():
                self._all(node.body, dict(names))
                names |= _bound(node.target, Value())
            case nodes.For():
                inner = names | _bound(node.target, self._read(node.iter, names).item()) | {"loop": Value()}
                self._all([*filter(None, [node.test]), *node.body], inner)
                self._all(node.else_, dict(names))
            case nodes.With():
                inner = dict(names)
                for target, source in zip(node.targets, node.values, strict=True):
                    inner |= _bound(target, self._read(source, names))
                self._all(node.body, inner)
            case nodes.If():
                self._all([branch.test for branch in (node, *node.elif_)], names)
                bodies = [*(branch.body for branch in (node, *node.elif_)), node.else_]
                outcomes = [self._all(body, dict(names)) for body in bodies]
                for name in {name for outcome in outcomes for name in outcome}:
                    first, *rest = [outcome[name] for outcome in outcomes if name in outcome]
                    names[name] = first if all(other == first for other in rest) else Value()
            case nodes.Macro() | nodes.CallBlock():
                if isinstance(node, nodes.Macro):
                    names[node.name] = Value()
                own = ("varargs", "kwargs", "caller", *(argument.name for argument in node.args))
                self._all(node.iter_child_nodes(), names | dict.fromkeys(own, Value()))
            case _:
                self._all(node.iter_child_nodes(), names)


def _bound(target: nodes.Node, value: Value) -> Locals:
    if isinstance(target, nodes.Name):
        return {target.name: value}
    return {name.name: Value() for name in target.find_all(nodes.Name)}
