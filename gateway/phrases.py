"""Every sentence that the gateway itself says. They are data, in templates/phrases."""

from functools import cache
from pathlib import Path
from typing import Literal

import yaml

TEMPLATES = Path(__file__).parent.parent / "templates"
Locale = Literal["zh-CN", "en"]


class Phrases:
    def __init__(self, locale: Locale) -> None:
        self._sentences: dict[str, str] = {}
        for path in sorted((TEMPLATES / "phrases" / locale).glob("*.yaml")):
            self._sentences |= yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))

    def __call__(self, key: str, /, **values: object) -> str:
        return self._sentences[key].format(**values).strip()


phrases_in = cache(Phrases)
