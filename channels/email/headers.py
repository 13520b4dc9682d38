"""A mail's decoded headers, whatever their case."""

import re

_ASIDE = re.compile(r'"(?:[^"\\]|\\.)*+"?|\((?:[^()\\]|\\.|\([^()]*+\))*+\)?', re.DOTALL)


class Headers:
    def __init__(self, parsed: dict[str, list[str]]) -> None:
        self._values: dict[str, list[str]] = {}
        for name, values in parsed.items():
            self._values.setdefault(name.strip().lower(), []).extend(values)

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def all(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def first(self, name: str) -> str:
        return self._values.get(name, [""])[0].strip()


def without_comments(value: str) -> str:
    """In lower case, without (comments) and "quoted strings"."""
    return _ASIDE.sub(" ", value).strip().lower()
