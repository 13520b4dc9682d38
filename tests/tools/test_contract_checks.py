import pytest
from typer.testing import CliRunner

from agents.checks.templates import condition_faults
from gateway.cli import app

GOOD = """\
people: {li: {name: Li, teams: [support], addresses: ["web:li"]}}
channels: {web: {type: web}}
tools:
  risk:
    http: {method: GET, url: "http://127.0.0.1:9/risk"}
    input: {properties: {id: {type: string}, depth: {type: integer}}, required: [id]}
    output:
      properties: {risk_score: {type: number}, at: {type: string}, flags: {type: array, items: {$ref: "#/$defs/flag"}}}
      $defs: {flag: {properties: {code: {type: string}}}}
    as_of: at
    examples: [{input: {id: a}, output: {at: now}}]
    errors: {"404": {then: fallback, value: {flags: []}}, "400": {then: ask, field: id}}
  pay:
    access: write
    http: {method: POST, url: "http://127.0.0.1:9/pay"}
    input: {properties: {id: {type: string}}}
    output: {properties: {receipt: {type: string}}}
    recheck: [risk.at]
    touches: [risk]
    undo: {tool: pay, params: {id: $result.receipt}}
    status: {tool: risk, params: {id: $idempotency_key}, done: result.flags}
workflows:
  w:
    triggers: [pay]
    steps:
      look: {tool: risk, params: {id: $user_input, depth: "3"}, on_success: safe, on_failure: sorry}
      safe: {condition: steps.look.output.risk_score < 1, on_success: pay}
      pay: {tool: pay, params: {id: $steps.look.output.flags.0.code}, on_success: tell}
      tell: {say: "{% set r = steps.look.output %}{% for f in r.flags %}{{ loop }}{{ f.code.upper() }}{% endfor %}"}
      sorry: {escalate: "{{ steps.look.error }}"}
agents: {shop: {workflows: [w]}}
"""


def check(tmp_path, text, command="check"):
    (tmp_path / "gateway.yaml").write_text(text)
    return CliRunner().invoke(app, [command, "-c", str(tmp_path / "gateway.yaml")])


def test_sound_contracts_pass_and_so_does_a_tool_without_output(tmp_path):
    assert check(tmp_path, GOOD).exit_code == 0
    assert check(tmp_path, GOOD.replace("output: {properties: {receipt: {type: string}}}", "")).exit_code == 0


@pytest.mark.parametrize("command", ["check", "serve"])
def test_a_renamed_field_names_the_step_and_proposes_the_mapping(tmp_path, command):
    result = check(tmp_path, GOOD.replace("{risk_score:", "{riskLevelScore:"), command)

    assert result.exit_code == 2
    assert "gateway.yaml:27: workflows.w.steps.safe.condition: steps.look.output has no field" in result.stderr
    assert "has no field risk_score; if it became riskLevelScore" in result.stderr
    assert "x-aliases: [riskLevelScore]" in result.stderr


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("f.code", "f.cod", "tell.say: steps.look.output.flags.* has no field cod"),
        ("in r.flags", "in r.flags | selectattr('bad')", "has no field bad"),
        ("flags.0.code", "risk_score", "has the type number, and pay takes string"),
        ('depth: "3"', "depth: deep", "look.params.depth: risk would refuse this value"),
        ("$user_input", "$steps.pay.output.receipt", "the step pay cannot have run before look"),
        ("look.error", "look.output.at", "only after look has failed"),
        ("[risk.at]", "[risk.when]", "recheck.0: risk.output has no field when"),
        ("[risk.at]", "[when]", "no read gives when"),
        ("as_of: at", "confidence: at", "confidence: at has the type string"),
        ("touches: [risk]", "touches: [pay]", "pay is a write; name a read"),
        ("value: {flags: []}", "value: {flags: 1}", "errors.404.value: this does not fit `output`: flags"),
        ("value: {flags: []}", "tool: pay", "errors.404.tool: pay is a write"),
        ("field: id", "field: di", "there is no parameter di"),
        ("undo: {tool: pay", "undo: {tool: risk", "risk is a read; name a write"),
        ("$result.receipt", "$arguments.ids", "undo.params.id: arguments has no field ids"),
        ("$idempotency_key", "$result.receipt", "status.params.id: there is no name result"),
        ("result.flags", "result.paid", "status.done: result has no field paid"),
        ("input: {id: a}", "input: {id: []}", "examples.0.input.id: this does not fit"),
        ("#/$defs/flag", "#/$defs/gone", "items.$ref: #/$defs/gone is not in this schema"),
        ("as_of: at", "credential: crm", "there is no credential crm"),
        ("as_of: at", "credential: {wbe: crm}", "credential.wbe: there is no channel wbe"),
    ],
)
def test_a_break_is_named(tmp_path, old, new, expected):
    result = check(tmp_path, GOOD.replace(old, new))

    assert result.exit_code == 2
    assert expected in result.stderr


def test_a_condition_is_checked_against_named_schemas():
    schemas = {"order": {"properties": {"total": {}}}, "free": None}

    assert condition_faults("order['total'] > free.a.b", schemas) == []
    assert len(condition_faults("order.get('sum') or other", schemas)) == 2
