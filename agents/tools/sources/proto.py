"""Reads a .proto file into descriptors, and those into JSON Schemas."""

import subprocess
import sys
from collections.abc import Collection
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet, MethodOptions
from google.protobuf.descriptor_pool import DescriptorPool

from agents.tools.sources.flat_schema import flattened
from agents.tools.sources.results import LONGEST_DETAIL
from agents.tools.sources.settings import GrpcSource

_INTEGERS = ("int", "uint", "sint", "fixed", "sfixed")
#: Keyed by the names that scalars and their wrapper messages share. JSON holds a large 64-bit number as text.
_SCALARS: dict[str, dict[str, Any]] = {
    "string": {"type": "string"},
    "bytes": {"type": "string", "contentEncoding": "base64"},
    "bool": {"type": "boolean"},
    **{name: {"type": "number"} for name in ("float", "double")},
    **{f"{name}32": {"type": "integer"} for name in _INTEGERS},
    **{f"{name}64": {"type": ["integer", "string"], "pattern": "^-?[0-9]+$"} for name in _INTEGERS},
}
_WELL_KNOWN: dict[str, dict[str, Any]] = {
    "timestamp": {"type": "string", "format": "date-time"},
    "duration": {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]+)?s$"},
    "fieldmask": {"type": "string"},
    "struct": {"type": "object", "additionalProperties": True},
    "any": {"type": "object", "additionalProperties": True},
    "listvalue": {"type": "array"},
    "value": {},
    **{f"{name}value": schema for name, schema in _SCALARS.items()},
}


class Compiled(NamedTuple):
    pool: DescriptorPool
    #: By package.Service/Method.
    methods: dict[str, Any]
    #: By the full name of a method or field.
    comments: dict[str, str]


def compiled(source: GrpcSource, folder: Path) -> Compiled:
    """Raises ValueError, unless the source's method is there and unary."""
    file = (folder / source.proto).resolve()
    if not file.is_file():
        raise ValueError(f"there is no file {source.proto}")
    roots = (*((folder / each).resolve() for each in source.include), file.parent)
    found = _compile(file, roots, file.stat().st_mtime_ns)
    if (method := found.methods.get(source.method)) is None:
        raise ValueError(f"{source.proto} has no method {source.method}; it has: {', '.join(found.methods) or 'none'}")
    if method.client_streaming or method.server_streaming:
        raise ValueError(f"{source.method} streams; only a unary method can be a tool")
    return found


@cache
def _compile(file: Path, roots: tuple[Path, ...], _changed_at: int) -> Compiled:
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "descriptors")
        options = [*(f"-I{root}" for root in roots), f"-o{out}", "--include_imports", "--include_source_info"]
        command = [sys.executable, "-P", "-m", "grpc_tools.protoc", *options, str(file)]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if run.returncode:
            raise ValueError(f"cannot compile {file.name}: {' '.join(run.stderr.split())[:LONGEST_DETAIL]}")
        files = FileDescriptorSet.FromString(out.read_bytes()).file
    found = Compiled(DescriptorPool(), {}, {})
    for each in files:
        for service in found.pool.AddSerializedFile(each.SerializeToString()).services_by_name.values():
            found.methods.update({f"{service.full_name}/{method.name}": method for method in service.methods})
        for location in each.source_code_info.location:
            if comment := " ".join((location.leading_comments or location.trailing_comments).split()):
                found.comments[_name_at(each, list(location.path))] = comment
    return found


def _name_at(file: Any, path: list[int]) -> str:
    """A path alternates the number of a descriptor's field with an index into it."""
    node, names = file, [file.package]
    for number, index in zip(path[::2], [*path[1::2], None], strict=False):
        field = node.DESCRIPTOR.fields_by_number[number].name
        if index is None or field not in ("message_type", "nested_type", "field", "service", "method"):
            return ""
        node = getattr(node, field)[index]
        names.append(node.name)
    return ".".join(names).lstrip(".")


def declared(source: GrpcSource, folder: Path, written: Collection[str]) -> dict[str, Any]:
    """A schema that is `written` already is not derived, so a message too large for that can still be used."""
    found = compiled(source, folder)
    method = found.methods[source.method]
    reads = method.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS
    messages = {"input": method.input_type, "output": method.output_type}
    return {
        "description": found.comments.get(method.full_name, ""),
        "access": "read" if reads else "approve",
        **{key: _schema(each, found.comments, key == "input") for key, each in messages.items() if key not in written},
    }


def _schema(root: Any, comments: dict[str, str], is_input: bool) -> dict[str, Any]:
    definitions: dict[str, Any] = {}

    def of_message(message: Any) -> dict[str, Any]:
        if message.file.package == "google.protobuf" and message.name.lower() in _WELL_KNOWN:
            return _WELL_KNOWN[message.name.lower()]
        if message.full_name not in definitions:
            definitions[message.full_name] = schema = dict[str, Any](type="object")
            schema["properties"] = {field.name: of_field(field) for field in message.fields}
            if required := [field.name for field in message.fields if field.is_required]:
                schema["required"] = required
        return {"$ref": f"#/$defs/{message.full_name}"}

    def of_value(field: Any) -> dict[str, Any]:
        if field.message_type:
            return of_message(field.message_type)
        if field.enum_type:
            # A newer server may answer with a value that the file lacks, which reads as its number.
            names = [value.name for value in field.enum_type.values]
            return {"type": "string", "enum": names} if is_input else {"type": ["string", "integer"]}
        return _SCALARS[FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()]

    def of_field(field: Any) -> dict[str, Any]:
        if field.message_type and field.message_type.GetOptions().map_entry:
            schema = {"type": "object", "additionalProperties": of_value(field.message_type.fields_by_name["value"])}
        else:
            schema = {"type": "array", "items": of_value(field)} if field.is_repeated else of_value(field)
        return schema | ({"description": comments[field.full_name]} if field.full_name in comments else {})

    return flattened({**of_message(root), "$defs": definitions})
