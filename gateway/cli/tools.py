"""`replyline tools`: contracts from other descriptions of an API."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Work with tool contracts.", no_args_is_help=True)


@app.command("import")
def import_(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="An OpenAPI 3.0 or 3.1 file, in YAML or JSON.")],
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Replaces the file's server address.")] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="OPERATION", help='An operationId or "GET /path". Repeat it, or use commas.'),
    ] = None,
) -> None:
    """Print one contract for each operation of an OpenAPI file. Anything but a read needs approval."""
    from gateway.cli import importing

    raise typer.Exit(importing.run(spec, base_url, only or []))
