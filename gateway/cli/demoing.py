"""Runs the after-sales template from a temporary folder."""

import os
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer
from pydantic import ValidationError

from gateway.phrases import Locale


def run(port: int, locale: Locale) -> None:
    # Until the server takes these over: a stop during start-up is as clean as any other.
    _on_stop(lambda *_: sys.exit(0))
    from gateway.cli import basics, serving, starters
    from gateway.demo.site import add_demo

    additions = {"server": {"host": "127.0.0.1", "port": port}, "models": _models()}
    with TemporaryDirectory(prefix="replyline-demo-") as folder:
        try:
            starters.write_project(Path(folder), "after-sales", locale)
            config = basics.configuration(Path(folder, "gateway.yaml"), additions)
            serving.serve(config, extend=add_demo, started=lambda url: _announce(url, locale))
        finally:
            _on_stop(signal.SIG_IGN)  # a second Ctrl-C must not leave the folder behind


def _on_stop(handler: Any) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, handler)


def _models() -> dict[str, Any]:
    from agents.model import ModelSettings
    from gateway.cli.basics import fail

    url, name = os.environ.get("MODEL_BASE_URL"), os.environ.get("MODEL_NAME")
    if not (url and name):
        if url or name:
            typer.echo("warning: running with no model; set both MODEL_BASE_URL and MODEL_NAME to use one", err=True)
        return {}
    model = {"base_url": url, "model": name, "api_key": os.environ.get("MODEL_KEY", "")}
    try:
        ModelSettings.model_validate(model)
    except ValidationError:
        fail("MODEL_BASE_URL: write a full address that starts with https:// or http://", 2)
    return {"default": model}


def _announce(url: str, locale: Locale) -> None:
    in_english = "" if locale == "en" else " For English, add --locale en."
    typer.echo(f"The Replyline demo is at {url}\nCtrl-C stops it and deletes its data.{in_english}")
