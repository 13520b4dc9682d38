"""The `replyline` command. Each command imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

import typer

ConfigFile = Annotated[Path, typer.Option("--config", "-c", metavar="FILE", help="The configuration.")]
DEFAULT_FILE = Path("gateway.yaml")

app = typer.Typer(
    help="A durable gateway between a company's agent and its chat channels.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they would print local variables, and so secrets
)


@app.command()
def serve(config: ConfigFile = DEFAULT_FILE) -> None:
    """Run the gateway. It drains and exits 0 on SIGTERM."""
    from gateway.cli import serving

    serving.serve(serving.configuration(config))


@app.command()
def check(config: ConfigFile = DEFAULT_FILE) -> None:
    """Validate the configuration, its tool contracts and its workflows."""
    from gateway.cli import serving

    settings = serving.configuration(config).settings
    counts = [
        f"{name}: {len(getattr(settings, name))}" for name in ("channels", "agents", "tools", "workflows", "people")
    ]
    typer.echo(f"{config} is valid ({', '.join(counts)})")


def main() -> None:
    app()
