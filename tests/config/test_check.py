from pathlib import Path
from string import Formatter

import pytest
import yaml
from typer.testing import CliRunner

from gateway.cli import app
from gateway.config import load
from gateway.phrases import TEMPLATES
from tests.fakes.wecom_crypto import AES_KEY

GOOD = Path(__file__).with_name("full.yaml").read_text(encoding="utf-8")
ENV = f"API_TOKEN=a\nMODEL_KEY='k: #{{x'\nWECOM_SECRET=hunter2\nWECOM_AES_KEY={AES_KEY}\n"


@pytest.fixture
def check(tmp_path):
    def run(text=GOOD, env=ENV, encoding="utf-8", command="check"):
        (tmp_path / "gateway.yaml").write_bytes(text.encode(encoding))
        (tmp_path / ".env").write_bytes(env.encode("utf-8-sig"))
        return CliRunner().invoke(app, [command, "-c", str(tmp_path / "gateway.yaml")])

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_is_valid(check, tmp_path, encoding):
    result = check(GOOD.replace("\n", "\r\n"), ENV.replace("\n", "\r\n"), encoding)

    assert (result.exit_code, result.stderr) == (0, "")
    assert load(tmp_path / "gateway.yaml").settings.models["default"].api_key.get_secret_value() == "k: #{x"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("agent_id:", "agentid:", ":17: channels.wecom.agentid: unknown key; did you mean agent_id?"),
        ("    corp_id: ww0000example\n", "", ":13: channels.wecom.corp_id: this key is missing"),
        ("wecom_app", "wechat", ":14: channels.wecom.type: write one of: "),
        ("port: 8080", "port: http", ":1: server.port: Input should be a valid integer"),
        ("agent: shop", "agent: shpo", ":15: channels.wecom.agent: there is no agent shpo; write one of: shop"),
        ("by: finance", "by: fin", ":29: tools.refund.approval.by: there is no team fin"),
        ("{by: finance}", "{bye: finance}", "tools.refund.approval.bye: unknown key; did you mean by?"),
        ('"wecom:li"', '"ding:li"', ":23: people.li.addresses.0: there is no channel ding"),
        ('"wecom:wang"', '"wecom:LI"', ":24: people.wang.addresses.0: li has this address too"),
        ("tools: [refund]", "tools: [refunds]", ":37: agents.shop.tools.0: there is no tool refunds"),
        ("MODEL_KEY", "NOT_THERE", ":9: models.default.api_key: NOT_THERE is not set"),
        ("WECOM_AES_KEY", "WECOM_SECRET", ":20: channels.wecom.encoding_aes_key: copy the 43-character"),
        ("locale: zh-CN", "locale: en\nlocale: zh-CN", ":4: locale: this key is written twice"),
        ("    model: qwen", "\tmodel: qwen", ":10: this is not valid YAML"),
        ("type: number", "type: money", ":31: tools.refund.input: this is not a JSON Schema"),
        ("access: approve", "access: write", ":27: tools.refund: `approval` would be ignored"),
        ("sqlite:///data", "mysql://data", ":2: store: write sqlite:///"),
        ("Asia/Shanghai", "Beijing", ":4: timezone: write a name from the tz database"),
        ("agents:", "workflows: {w: gone.yaml}\nagents:", ":35: workflows.w: cannot read"),
        ("agents:", "x: &a [*a]\nagents:", "over 64 levels"),
    ],
)
@pytest.mark.parametrize("command", ["check", "serve"])
def test_a_fault_names_file_line_key_and_fix(check, old, new, expected, command):
    result = check(GOOD.replace(old, new), command=command)

    assert result.exit_code == 2
    assert "gateway.yaml" in result.stderr
    assert expected in result.stderr
    assert "hunter2" not in result.stderr


def test_a_fault_in_a_workflow_file_names_that_file(check, tmp_path):
    (tmp_path / "w.yaml").write_text("triggers: [no]\nsteps:\n  one: {say: hi, on_success: two}\n")

    result = check(GOOD + "workflows: {w: w.yaml}\n")

    assert "w.yaml:3: workflows.w.steps.one.on_success: there is no step two" in result.stderr


def test_another_encoding_gets_a_message(check):
    assert "save the file as UTF-8" in check(encoding="gbk").stderr


def test_every_locale_has_the_same_sentences_with_the_same_blanks():
    def blanks(locale):
        files = [yaml.safe_load(path.read_bytes()) for path in (TEMPLATES / "phrases" / locale).iterdir()]
        return {
            key: {name for _, name, *_ in Formatter().parse(text) if name}
            for file in files
            for key, text in file.items()
        }

    assert blanks("en") == blanks("zh-CN")
