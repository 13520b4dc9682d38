"""Writes a starter project from a template."""

import os
import re
import secrets
from pathlib import Path

import yaml

from gateway.phrases import TEMPLATES, Locale

_NOT_COPIED = {"locales", "data", "__pycache__", ".env"}
_EMPTY_VARIABLE = re.compile(r"^\w+=$", re.MULTILINE)


class NotWritten(Exception):
    """The text says why, and what to do."""


def template_names() -> list[str]:
    return sorted(file.parent.name for file in TEMPLATES.glob("*/gateway.yaml"))


def write_project(folder: Path, template: str, locale: Locale) -> None:
    """Write all of the project or none of it. A .env that is there already is kept."""
    if template not in template_names():
        raise NotWritten(f"there is no template {template}; write one of: {', '.join(template_names())}")
    files = {folder / path: text for path, text in _files(TEMPLATES / template, locale).items()}
    if taken := [str(path) for path in files if os.path.lexists(path)]:
        raise NotWritten(f"nothing was written, because these exist: {', '.join(taken)}; choose another folder")
    if (example := files.get(folder / ".env.example")) and not os.path.lexists(folder / ".env"):
        files[folder / ".env"] = _EMPTY_VARIABLE.sub(lambda found: found[0] + secrets.token_hex(32), example)
    written: list[Path] = []
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600 if path.name == ".env" else 0o666, exist_ok=False)
            written.append(path)
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        for path in written:
            path.unlink()
        raise NotWritten(f"cannot write {error.filename or folder}: {error.strerror}; choose another folder") from None


def _files(template: Path, locale: Locale) -> dict[Path, str]:
    paths = [path.relative_to(template) for path in sorted(template.rglob("*")) if path.is_file()]
    files = {path: (template / path).read_text("utf-8") for path in paths if _NOT_COPIED.isdisjoint(path.parts)}
    catalogue = template / "locales" / f"{locale}.yaml"
    if not catalogue.exists():  # the language that the template is written in
        return files
    translations: dict[str, str] = yaml.safe_load(catalogue.read_bytes())
    originals = re.compile("|".join(map(re.escape, sorted(translations, key=len, reverse=True))))
    return {path: originals.sub(lambda found: translations[found[0]], text) for path, text in files.items()}
