"""The code in docs/channels/custom.md, as another package's author would run it."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from gateway.testing import ChannelContract

PAGE = Path(__file__).parents[2] / "docs/channels/custom.md"


def run_the_page(folder, *options, change=("", "")):
    page = PAGE.read_text("utf-8")
    assert change[0] in page
    for name, code in re.findall(r"(?ms)^`(\S+)`:\n\n```\w+\n(.*?)^```", page.replace(*change)):
        (folder / name).write_text(code, "utf-8")
    # What an installer writes, from the page's pyproject.toml.
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    (installed := folder / "replyline_pigeon-1.0.dist-info").mkdir()
    (installed / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    ((group, points),) = project["entry-points"].items()
    (installed / "entry_points.txt").write_text("\n".join([f"[{group}]", *map(" = ".join, points.items())]))
    command = [sys.executable, "-m", "pytest", "-q", "-p", "pytest_asyncio.plugin", *options]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=100).stdout


def test_the_pages_channel_keeps_the_contract(tmp_path):
    output = run_the_page(tmp_path)

    assert re.search(r"^9 passed in", output, re.MULTILINE), output


def test_a_channel_that_acknowledges_early_is_caught(tmp_path):
    early = ("await self.host.accept(", "(lambda m: __import__('asyncio').ensure_future(self.host.accept(m)))(")

    assert "before the message was stored" in run_the_page(tmp_path, "-k", "acknowledged", "--tb=line", change=early)


def test_a_misspelt_feature_is_named():
    with pytest.raises(ValueError, match=r"sockets.*choose from"):
        type("Misspelt", (ChannelContract,), {"lacks": {"sockets"}})
