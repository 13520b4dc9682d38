"""YAML files as plain data, with the file and line of every key."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

MAX_BYTES = 8 << 20
MAX_VALUES = 500_000
MAX_DEPTH = 64
KeyPath = tuple[str | int, ...]

_VARIABLE = re.compile(r"\$(\$?)\{(\w+)(?::-([^}]*))?\}")
# YAML 1.2's plain values. Under 1.1, the user id 0123 is the number 83 and the trigger `no` is false.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class ConfigError(Exception):
    """One line for each fault: file, line, key, and the fix."""


def escaped(text: str) -> str:
    """What to write so that it is read as `text`, with no variable filled in."""
    return _VARIABLE.sub(r"$\g<0>", text)


def _composed(text: bytes) -> yaml.Node | None:
    """The depth is checked first: libyaml's composer recurses until the process dies."""
    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > 2 * MAX_DEPTH:  # nearer the limit, the fault is reported with its key
            raise RecursionError
    root: yaml.Node | None = yaml.compose(text, yaml.CBaseLoader)
    return root


class Document:
    def __init__(self, variables: Mapping[str, str | None]) -> None:
        self.faults: list[str] = []
        self._variables = variables
        self._places: dict[KeyPath, str] = {}
        self._values = 0

    def read(self, file: Path, at: KeyPath = ()) -> Any:
        """The file's data. `at` is the key that it stands for, if another file names it."""
        self._places.setdefault(at, f"{file}:1")
        try:
            if file.stat().st_size > MAX_BYTES:
                raise ConfigError(f"{file}: a configuration file may have {MAX_BYTES >> 20} MiB at most")
            root = _composed(file.read_bytes())
        except OSError as error:
            fix = "check the path" if at else "name one with -c FILE, or write a project with `replyline init DIR`"
            raise ConfigError(self.describe(at, f"cannot read {file}: {error.strerror}; {fix}")) from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            fix = "indent with spaces, use an ASCII colon and space after a key, and quote a value that holds : # { ["
            raise ConfigError(f"{file}:{line}: this is not valid YAML: {error.problem}; {fix}") from None
        except yaml.YAMLError:
            raise ConfigError(f"{file}:1: this is not UTF-8 text; save the file as UTF-8") from None
        except RecursionError:
            raise ConfigError(f"{file}:1: this is nested over {MAX_DEPTH} levels deep") from None
        return self._value(root, file, at) if root else {}

    def describe(self, path: KeyPath, message: str) -> str:
        """A key that is missing is reported at the block that lacks it."""
        known = next(path[:length] for length in range(len(path), -1, -1) if path[:length] in self._places)
        return ": ".join(filter(None, (self._places[known], ".".join(map(str, path)), message)))

    def fault(self, path: KeyPath, message: str) -> None:
        self.faults.append(self.describe(path, message))

    def raise_faults(self) -> None:
        if self.faults:
            raise ConfigError("\n".join(dict.fromkeys(self.faults)))

    def _value(self, node: yaml.Node, file: Path, path: KeyPath) -> Any:
        self._values += 1
        self._places.setdefault(path, f"{file}:{node.start_mark.line + 1}")
        if len(path) > MAX_DEPTH or self._values > MAX_VALUES:
            raise ConfigError(self.describe(path[:4], f"over {MAX_DEPTH} levels or {MAX_VALUES:,} values"))
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, file, path)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, file, (*path, index)) for index, item in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        if not node.style and node.value.lower() in _WORDS:
            return _WORDS[node.value.lower()]
        if not node.style and (number := _NUMBER.fullmatch(node.value)):
            return float(node.value) if number[1] or number[2] else int(node.value)
        # After parsing, so that a secret's own characters are never read as YAML.
        return _VARIABLE.sub(lambda found: self._variable(found, path), node.value)

    def _mapping(self, node: yaml.MappingNode, file: Path, path: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key = key_node.value
            if not isinstance(key, str):
                self.fault(path, "a key must be plain text; put quotes around a value that starts with {")
                continue
            self._places[(*path, key)] = f"{file}:{key_node.start_mark.line + 1}"
            if key in own:
                self.fault((*path, key), "this key is written twice; keep one")
            value = self._value(value_node, file, (*path, key))
            parts = value if isinstance(value, list) else [value]
            if key != "<<":
                own[key] = value
            elif all(isinstance(part, dict) for part in parts):
                inherited = {name: item for part in reversed(parts) for name, item in part.items()}
            else:
                self.fault((*path, key), "only a block of keys can be merged")
        return inherited | own

    def _variable(self, found: re.Match[str], path: KeyPath) -> str:
        escaped, name, default = found.groups()
        if escaped:
            return found[0][1:]
        value = self._variables.get(name)
        if value is None and default is None:
            self.fault(path, f"{name} is not set; export it, or add {name}=... to the .env file beside this one")
        return value or default or ""
