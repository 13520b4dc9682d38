import re
import sys

import pytest
from dotenv import dotenv_values

from gateway.config import load
from gateway.phrases import TEMPLATES
from tests.product.processes import replyline

CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    assert replyline("init", tmp_path / "我的 shop").exit_code == 0
    return tmp_path / "我的 shop"


def test_a_fresh_project_passes_check_with_no_warning_even_without_its_env_file(project):
    with_secrets = replyline("check", "-c", project / "gateway.yaml")
    (project / ".env").unlink()
    without = replyline("check", "-c", project / "gateway.yaml")

    assert [(result.exit_code, result.stderr) for result in (with_secrets, without)] == [(0, "")] * 2


@pytest.mark.skipif(sys.platform == "win32", reason="file modes")
def test_each_project_has_its_own_secrets_in_a_private_file(project, tmp_path):
    replyline("init", tmp_path / "other")

    secrets = [value for folder in (project, tmp_path / "other") for value in dotenv_values(folder / ".env").values()]

    assert len(set(secrets)) == 4 and min(map(len, secrets)) >= 32
    assert (project / ".env").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("existing", ["README.md", "workflows/refund.yaml", "workflows"])
def test_a_file_in_the_way_is_named_and_nothing_is_written(tmp_path, existing):
    (tmp_path / existing).parent.mkdir(exist_ok=True)
    (tmp_path / existing).write_text("mine")

    result = replyline("init", tmp_path)

    assert result.exit_code == 2 and str(tmp_path / existing) in result.stderr
    assert contents(tmp_path) == {tmp_path / existing: b"mine"}


def test_an_env_file_that_is_there_is_kept(tmp_path):
    (tmp_path / ".env").write_text("MODEL_KEY=mine")

    assert replyline("init", tmp_path).exit_code == 0
    assert (tmp_path / ".env").read_text() == "MODEL_KEY=mine"


@pytest.mark.parametrize("name", ["aftersales", "phrases", "../templates/after-sales"])
def test_an_unknown_template_lists_those_that_exist(tmp_path, name):
    result = replyline("init", tmp_path / "shop", "--template", name)

    assert result.exit_code == 2 and "write one of: after-sales" in result.stderr
    assert not (tmp_path / "shop").exists()


@pytest.mark.parametrize("template", ["after-sales", "pre-sales", "inventory"])
def test_the_english_project_is_valid_and_has_chinese_only_in_what_it_listens_for(tmp_path, template):
    replyline("init", tmp_path, "--template", template, "--locale", "en")

    config = load(tmp_path / "gateway.yaml")

    assert (config.settings.locale, config.warnings) == ("en", [])
    steps = [step for workflow in config.settings.workflows.values() for step in workflow.steps.values()]
    said = [step.ask or step.say or step.escalate or (step.approval and step.approval.question) or "" for step in steps]
    files = [tmp_path / "gateway.yaml", *tmp_path.glob("*.py"), *tmp_path.rglob("*.md")]
    said += [re.sub(r'"[^"\n]*[|][^"\n]*"', "", file.read_text("utf-8")) for file in files]  # without patterns
    assert [line for text in said for line in text.splitlines() if CHINESE.search(line)] == []


def test_the_commented_blocks_are_valid_with_the_variables_in_the_example(project):
    file = project / "gateway.yaml"
    file.write_text(re.sub(r"(?m)^( *)# (?= *\w+:(?: |$))", r"\1", file.read_text("utf-8")), "utf-8")
    example = (TEMPLATES / "after-sales" / ".env.example").read_text()
    values = {name: value or "1" * 43 for name, value in re.findall(r"(?m)^# (\w+)=(.*)", example)}
    lines = [f"{name}={value}" for name, value in (values | {"WECOM_AGENT_ID": "1000002"}).items()]
    (project / ".env").write_text("\n".join(lines))

    config = load(file)

    assert list(config.channels) == ["web", "desk", "wecom", "ding", "mail"]
    assert (list(config.settings.models), config.warnings) == (["default"], [])


def test_a_link_keeps_its_token_out_of_what_a_server_sees(project):
    result = replyline("link", "li", "-c", project / "gateway.yaml", "--url", "https://chat.shop.example/")

    assert result.stdout.startswith("https://chat.shop.example/webhooks/desk/?lang=zh-CN#token=")


def test_a_link_starts_with_the_public_url(project):
    file = project / "gateway.yaml"
    file.write_text(file.read_text("utf-8").replace("port: 8080", "public_url: https://desk.shop.example"), "utf-8")

    assert replyline("link", "li", "-c", file).stdout.startswith("https://desk.shop.example/webhooks/desk/")


def test_a_link_that_cannot_be_made_says_why(project):
    file = project / "gateway.yaml"
    stranger, bare_host = replyline("link", "qian", "-c", file), replyline("link", "li", "-c", file, "--url", "shop")
    (project / ".env").unlink()
    unsigned = replyline("link", "li", "-c", file)

    for result, cause in ((stranger, "one of: li, zhao, wang"), (bare_host, "full address"), (unsigned, "desk.secret")):
        assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr
