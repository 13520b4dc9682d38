"""The `replyline` command, run as a user runs it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

from typer.testing import CliRunner

from gateway.cli import app

COMMAND = (sys.executable, "-m", "gateway")
#: What the developer's own shell may set, and a test must not inherit.
_PRIVATE = ("MODEL_", "WEB_SECRET", "DESK_SECRET", "PYTHONPATH")


def replyline(*arguments):
    """For the commands that end by themselves. It runs in this process, which is quicker."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith(_PRIVATE)} | variables


@contextmanager
def started(*command, cwd=None, **variables):
    """A process that has printed its address, as `url`. Both of its streams are in `stdout`."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=cwd, env=environment(**variables), **pipes) as process:
        try:
            first = process.stdout.readline()
            found = re.search(r"http://127\.0\.0\.1:\d+", first)
            assert found, first
            process.url = found[0]
            yield process
        finally:
            process.terminate()
            try:
                process.wait(15)
            finally:
                process.kill()
