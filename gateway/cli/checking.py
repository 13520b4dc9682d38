"""`replyline check`: what loading the configuration has not already found."""

from pathlib import Path

import typer

from gateway.cli import basics
from gateway.config import Config

_COUNTED = ("channels", "agents", "tools", "workflows", "people")


def check(file: Path, *, is_live: bool) -> bool:
    """Whether every credential that was tried works."""
    config = basics.configuration(file)
    with basics.exit_on_faults():
        _read_knowledge(config)
    counts = ", ".join(f"{name}: {len(getattr(config.settings, name))}" for name in _COUNTED)
    typer.echo(f"{file} is valid ({counts})")
    if not is_live:
        return True
    from gateway.cli import live

    return basics.run(live.check(config))


def _read_knowledge(config: Config) -> None:
    """Read every folder as `serve` would, without calling an embeddings endpoint."""
    for name, agent in config.settings.agents.items():
        if agent.knowledge:
            from agents.knowledge.documents import read_folder
            from gateway.runtime import knowledge_faults

            with knowledge_faults(name):
                read_folder(config.folder / agent.knowledge.folder)
