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
            printed = ""
            while not (found := re.search(r"http://127\.0\.0\.1:\d+", printed)):
                line = process.stdout.readline()
                assert line, printed
                printed += line
            process.url = found[0]
            yield process
        finally:
            process.terminate()
            try:
                process.wait(15)
            finally:
                process.kill()


def project(folder, template, locale="zh-CN"):
    """The configuration file of a new project, which has passed `check` with no warning."""
    assert replyline("init", folder, "--template", template, "--locale", locale).exit_code == 0
    checked = replyline("check", "-c", folder / "gateway.yaml")
    assert (checked.exit_code, checked.stderr) == (0, "")
    return folder / "gateway.yaml"


def chat(file, lines, *options, **variables):
    """Pipes the lines in. `answers` has what was shown after each."""
    command, typed = [*COMMAND, "chat", "-c", file, *options], "\n".join(lines)
    pipes = {"capture_output": True, "encoding": "utf-8", "errors": "surrogateescape"}
    result = subprocess.run(command, input=typed, env=environment(**variables), timeout=60, **pipes)
    result.answers = re.split(r"(?m)^> .*\n", result.stdout)[1:]
    return result


def assert_story(file, story, *options):
    """Each entry is a line, and then patterns that its answers must match."""
    result = chat(file, [line for line, *_ in story], *options)
    assert result.returncode == 0, result.stderr
    for (line, *patterns), answer in zip(story, result.answers, strict=True):
        assert all(re.search(pattern, answer, re.DOTALL) for pattern in patterns), (line, answer)
    return result
