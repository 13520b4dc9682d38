"""Prints an OpenAPI file's contracts as YAML that the configuration reads back unchanged."""

import re
import textwrap
from pathlib import Path
from typing import Any

import typer

from agents.tools.openapi.api import BUDGET, NO_SERVER, Api, Operation
from agents.tools.openapi.files import Unusable, mapping
from gateway.cli.progress import progress
from gateway.config.document import MAX_BYTES, MAX_VALUES
from gateway.config.writing import as_yaml


def run(spec: Path, base_url: str | None, only: list[str]) -> int:
    """The exit code: 2 if nothing could be imported."""
    try:
        if base_url is not None and not re.fullmatch(r"https?://[^/\s{}?#][^\s{}?#]*", base_url):
            raise Unusable("--base-url takes a full address with no query, such as https://api.example.com/v1")
        with progress("Reading the file"):
            api = Api(spec)
        chosen = {each.name: each for each in (api.find(name.strip()) for names in only for name in names.split(","))}
    except Unusable as error:
        _say(str(error))
        return 2
    operations = chosen or api.operations
    # Together they must fit in one configuration file.
    budget = min(BUDGET, MAX_VALUES * 0.4 / max(len(operations), 1))
    skipped = {} if chosen else dict(api.unreadable)
    advice: dict[str, str] = {}
    blocks, hostless = [], False
    with progress(f"Imported: {{:,}} of {len(operations):,}") as note:
        for number, (name, operation) in enumerate(operations.items()):
            note(number)
            try:
                contract = api.contract(operation, base_url, budget)
                blocks.append(_block(api, operation, contract))
            except ValueError as error:
                skipped[f"{name} ({operation.route})"] = str(error)
                continue
            advice |= {scheme: _advice(details) for scheme, details in api.security(operation).items()}
            hostless |= contract["http"]["url"].startswith(NO_SERVER)
    for name, reason in skipped.items():
        _say(f"skipped {name}: {reason}")
    if not blocks:
        _say(f"{spec} has no operation that can be imported")
        return 2
    notes = [f"  {scheme}: {text}" for scheme, text in advice.items()]
    if notes:
        notes.insert(0, "Add what you use of these under a top-level `credentials:`, and name it in `credential:`.")
    if hostless:
        _say(f"warning: {spec} gives no full server address; pass --base-url, or replace {NO_SERVER}")
    document = "".join([*map(_comment, notes), "tools:\n", *blocks]).encode()
    if len(document) > MAX_BYTES:
        _say(f"warning: a configuration file may have {MAX_BYTES >> 20} MiB at most; choose operations with --only")
    typer.echo(document, nl=False)
    return 0


def _say(message: str) -> None:
    typer.echo(_printable(message), err=True)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _comment(text: str) -> str:
    return f"# {_printable(text)}\n"


def _block(api: Api, operation: Operation, contract: dict[str, Any]) -> str:
    text = as_yaml({operation.name: contract}, compact=True)
    schemes = ", ".join(api.security(operation))
    return textwrap.indent((_comment(f"Add `credential:`, for {schemes}.") if schemes else "") + text, "  ")


def _advice(scheme: dict[str, Any]) -> str:
    name = scheme.get("name")
    match scheme.get("type"), scheme.get("in"):
        case "apiKey", "header":
            return f'{{headers: {{{name}: "${{API_KEY}}"}}}}'
        case "apiKey", "cookie":
            return f'{{headers: {{Cookie: "{name}=${{API_KEY}}"}}}}'
        case "apiKey", _:
            return f"no credential; end each tool's url with ?{name}=${{API_KEY}}"
        case "http", _:
            return f'{{headers: {{Authorization: "{str(scheme.get("scheme", "bearer")).title()} ${{API_TOKEN}}"}}}}'
        case "oauth2" | "openIdConnect", _:
            urls = [mapping(flow).get("tokenUrl") for flow in mapping(scheme.get("flows")).values()]
            url = next(filter(None, urls), "URL")
            return (
                f'{{oauth: {{token_url: "{url}", client_id: "${{CLIENT_ID}}", client_secret: "${{CLIENT_SECRET}}"}}}}'
            )
        case kind, _:
            return f"its type, {kind}, is not supported"
