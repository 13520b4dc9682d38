"""Shows how input is understood, one JSON line each."""

import json
from pathlib import Path

import typer


def mails(files: list[Path]) -> bool:
    """False if any could not be read."""
    from channels import Malformed
    from channels.email import read_mail

    all_read = True
    for file in files:
        try:
            mail = read_mail(file.read_bytes())
            _show({"file": str(file), "class": mail.kind, "text": mail.text})
        except (Malformed, OSError) as error:
            _show({"file": str(file), "error": getattr(error, "strerror", None) or str(error)})
            all_read = False
    return all_read


def _show(fields: dict[str, object]) -> None:
    typer.echo(json.dumps(fields, ensure_ascii=False))
