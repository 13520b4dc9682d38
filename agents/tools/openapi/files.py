"""An OpenAPI file as plain data, with the local files that its $refs name."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
import yaml

MAX_BYTES = 64 << 20
MAX_VALUES = 10_000_000
MAX_DEPTH = 200
_MAX_HOPS = 32
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]{0,99})",
    "float": r"[-+]?(?:\.[0-9]+|(?:0|[1-9][0-9]*)(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class Unusable(ValueError):
    """Why a file or an operation cannot be imported."""


class _Loader(yaml.CSafeLoader):
    """YAML as OpenAPI defines it: keys are text, and so are NO, 12:30 and 2024-01-01."""

    yaml_implicit_resolvers = {
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(rf"(?:{form})\Z")) for tag, form in _SCALARS.items()]
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        return {self.construct_scalar(key): self.construct_object(value, deep) for key, value in node.value}


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def prose(value: Any, longest: int) -> str:
    words = " ".join(value[: 4 * longest].split()) if isinstance(value, str) else ""
    return words if len(words) <= longest else words[: longest - 1] + "…"


class Files:
    def __init__(self, file: Path) -> None:
        self._read: dict[Path, Any] = {}
        self._homes: dict[int, Path] = {}
        self._targets: dict[tuple[Path, str], Any] = {}
        self.root = mapping(self._data(file.resolve()))
        if "swagger" in self.root:
            raise Unusable(f"{file} is Swagger 2; convert it to OpenAPI 3 first, for example with swagger2openapi")
        if not re.match(r"3\.[01](\.|$)", prose(str(self.root.get("openapi")), 20)):
            raise Unusable(f"{file} is not OpenAPI 3.0 or 3.1: it needs a key such as openapi: 3.1.0")

    def resolved(self, node: Any) -> dict[str, Any]:
        """The block, or the one that it refers to. Keys beside a $ref win."""
        beside: dict[str, Any] = {}
        for _ in range(_MAX_HOPS):
            beside = mapping(node) | beside
            if not isinstance(beside.pop("$ref", None), str):
                return beside
            node = self.target(node)
        raise Unusable("its $refs go round in a circle")

    def target(self, node: dict[str, Any]) -> Any:
        key = (self._homes[id(node)], node["$ref"])
        if key not in self._targets:
            self._targets[key] = self._look_up(*key)
        return self._targets[key]

    def _look_up(self, home: Path, reference: str) -> Any:
        address, _, pointer = reference.partition("#")
        if urlsplit(address).scheme or address.startswith("//"):
            raise Unusable(f"$ref {reference} is never fetched; save it beside the file and refer to it by its path")
        found = self._data((home.parent / unquote(address)).resolve() if address else home)
        if pointer and not pointer.startswith("/"):
            raise Unusable(f"$ref {reference} names an anchor; write a pointer, such as #/components/schemas/Pet")
        try:
            for part in unquote(pointer).split("/")[1:]:
                found = found[int(part) if isinstance(found, list) else part.replace("~1", "/").replace("~0", "~")]
        except (LookupError, TypeError, ValueError):
            raise Unusable(f"$ref {reference} points to nothing") from None
        return found

    def _data(self, file: Path) -> Any:
        if file not in self._read:
            try:
                self._read[file] = _parsed(file)
            except Unusable as error:
                self._read[file] = error
            self._note_references(file)
        if isinstance(self._read[file], Unusable):
            raise Unusable(str(self._read[file]))
        return self._read[file]

    def _note_references(self, file: Path) -> None:
        """A $ref is relative to the file that it is written in."""
        waiting = [self._read[file]]
        while waiting:
            node = waiting.pop()
            if isinstance(node, dict) and "$ref" in node:
                self._homes[id(node)] = file
            waiting += node.values() if isinstance(node, dict) else sequence(node)


def _parsed(file: Path) -> Any:
    try:
        if file.stat().st_size > MAX_BYTES or not file.is_file():
            raise Unusable(f"it must be a file of {MAX_BYTES >> 20} MiB at most")
        text = file.read_text(encoding="utf-8-sig")
        if re.match(r'\s*\{\s*"', text):
            return msgspec.json.decode(text)
        _check_size(text)
        return yaml.load(text, _Loader)
    except OSError as error:
        raise Unusable(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Unusable(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Unusable(f"{file}:{line}: this is not valid YAML: {error.problem}") from None
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise Unusable(f"cannot read {file}: {error}") from None


def _check_size(text: str) -> None:
    """Before anything is built: libyaml recurses without a limit, and aliases multiply."""
    values = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MAX_VALUES  # until it is closed, an alias of it has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = values - start
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH or values > MAX_VALUES:
            raise Unusable(f"it has over {MAX_DEPTH} levels or {MAX_VALUES:,} values")
