"""What the command does about ordinary slips, and while it keeps someone waiting."""

import json
import os
import subprocess

import pytest

from tests.product.processes import COMMAND, project, replyline


@pytest.fixture
def file(tmp_path):
    return project(tmp_path, "after-sales")


@pytest.mark.parametrize("command", ["backup b", "export", "trace 7K3Q", "replay 7K3Q", "record 7K3Q", "forget web:a"])
def test_a_store_that_is_not_there_is_not_taken_for_an_empty_one(file, command, monkeypatch):
    monkeypatch.chdir(file.parent)

    result = replyline(*command.split())

    assert (result.exit_code, result.stdout) == (2, "") and "there is no store at" in result.stderr
    assert not (file.parent / "data/replyline.db").exists()


def test_writes_can_be_stopped_before_the_first_start_with_the_file_named_first(file):
    assert replyline("-c", file, "writes", "off").exit_code == 0
    assert '"decided_by"' in replyline("-c", "overruled.yaml", "export", "-c", file).stdout


@pytest.mark.parametrize("command", ["check", "chat"])
def test_an_faq_that_cannot_be_read_is_named(file, command):
    (file.parent / "faq/prices.csv").write_text("")

    result = subprocess.run([*COMMAND, command, "-c", file], input="", capture_output=True, text=True)

    (line,) = result.stderr.splitlines()
    assert result.returncode == 2 and "prices.csv" in line


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
def test_a_full_disk_is_no_traceback():
    with open("/dev/full", "w") as full:
        result = subprocess.run([*COMMAND, "--version"], stdout=full, stderr=subprocess.PIPE, text=True)

    assert result.returncode and "No space left" in result.stderr and "Traceback" not in result.stderr


def test_progress_goes_to_the_terminal_and_not_into_the_output():
    screen, terminal = os.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen([*COMMAND, "inspect"], **pipes) as process, open(screen) as shown:
        os.close(terminal)
        process.stdin.write(b'{"text": "ok"}\n' * 3)
        process.stdin.flush()
        assert any(line.startswith("Read: 3 ") for line in shown)
        output, _ = process.communicate()

    assert [json.loads(line)["verdict"] for line in output.splitlines()] == ["approve"] * 3
