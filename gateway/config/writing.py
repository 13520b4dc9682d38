"""Writes YAML that a Document reads back unchanged."""

import re
from typing import Any

import yaml

from gateway.config.document import escaped

#: PyYAML follows YAML 1.1, and would leave 1e5 bare.
_NOT_TEXT = re.compile(r"[-+.0-9][-+.0-9e]*|true|false|null", re.IGNORECASE)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        quote = '"' if not text.isprintable() else "'" if _NOT_TEXT.fullmatch(text) else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, quote)


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(data: Any, *, compact: bool = False) -> str:
    """`compact` puts each block of plain values on one line."""
    style = None if compact else False
    return yaml.dump(
        _literal(data), Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=style, width=118
    )


def _literal(value: Any) -> Any:
    """A ${NAME} in the data must not read the environment."""
    if isinstance(value, dict):
        return {key: _literal(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_literal(item) for item in value]
    return escaped(value) if isinstance(value, str) else value
