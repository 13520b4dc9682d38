"""The manual says what the product does."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from gateway.config import load
from gateway.config.document import ConfigError
from gateway.config.settings import GatewaySettings
from gateway.phrases import TEMPLATES
from tests.fakes.wecom_crypto import AES_KEY
from tests.product.processes import replyline

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
EXAMPLES = [
    pytest.param(block, id=f"{page.stem}-{number}")
    for page in sorted(PAGES)
    for number, block in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    # The first two pages' examples are run by their own tests, and loading an MCP tool would call its server.
    if page.stem not in ("evaluation", "custom") and "mcp:" not in block
]
#: An example shows one block, and may name what stands in another, or in a file of the reader's.
ELSEWHERE = re.compile(
    r"there is no |name the |nobody could approve|cannot (import|read)|No such file|does not exist"
    r"|nobody is in|fields are: none|no read gives"
)


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_is_a_valid_part_of_a_configuration(example, tmp_path, monkeypatch):
    for name in re.findall(r"\$\{(\w+)", example):
        monkeypatch.setenv(name, AES_KEY if "AES" in name else "https://a.example" if "URL" in name else "1" * 32)
    blocks = yaml.load(example, yaml.BaseLoader)
    if not blocks.keys() <= GatewaySettings.model_fields.keys():  # keys of one tool
        example = "tools:\n  one:\n    http: {method: POST, url: 'https://a.example'}\n" + re.sub(
            r"(?m)^", "    ", example
        )
    (tmp_path / "gateway.yaml").write_text(example + ("" if "agents" in blocks else "\nagents: {shop: {}}"), "utf-8")

    try:
        faults = [] if load(tmp_path / "gateway.yaml") else None
    except ConfigError as error:
        faults = [fault for fault in str(error).splitlines() if not ELSEWHERE.search(fault)]

    assert faults == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(
        r"\]\((?!https?:)([^)#]+)", re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_what_the_models_give():
    assert (ROOT / "docs/reference.md").read_text("utf-8").endswith(replyline("schema", "--markdown").stdout)


def test_the_schema_takes_each_template_and_refuses_a_misspelt_key():
    validator = jsonschema.Draft202012Validator(json.loads(replyline("schema").stdout))
    for file in TEMPLATES.glob("*/gateway.yaml"):
        config = json.loads(json.dumps(yaml.safe_load(file.read_bytes())))
        validator.validate(config)
        assert not validator.is_valid(config | {"chanels": {}})
