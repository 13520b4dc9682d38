import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.tools.failure import ToolFailure
from agents.tools.output import OutputContract

LINE = {
    "type": "object",
    "properties": {
        "total_amount": {"type": "integer", "x-aliases": ["sum"]},
        "sub_lines": {"type": "array", "items": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/line"}]}},
        "by_name": {"additionalProperties": {"allOf": [{"$ref": "#/$defs/line"}]}},
    },
    "required": ["total_amount"],
}
LINES = OutputContract({"$ref": "#/$defs/line", "$defs": {"line": LINE}})


@st.composite
def lines(draw, depth=2):
    """A line as declared, and as it may arrive."""
    amount = draw(st.integers(-999, 999))
    key = draw(st.sampled_from(["total_amount", "totalAmount", "TotalAmount", "total-amount", "sum"]))
    clean, sent = {"total_amount": amount}, {key: draw(st.sampled_from([amount, str(amount)])), "internal": "x"}
    if depth:
        inner = draw(st.lists(lines(depth - 1), max_size=2))
        clean |= {"sub_lines": [a for a, _ in inner], "by_name": {f"K{i}": a for i, (a, _) in enumerate(inner)}}
        sent |= {"subLines": [b for _, b in inner], "ByName": {f"K{i}": b for i, (_, b) in enumerate(inner)}}
    return clean, sent


def refusal(contract, response):
    with pytest.raises(ToolFailure) as caught:
        contract.conforming(response)
    assert (caught.value.problem.kind, caught.value.uncertain) == ("bad_response", True)
    return caught.value.problem.detail


@settings(deadline=None, max_examples=60)
@given(lines())
def test_any_spelling_at_any_depth_gives_the_declared_result(pair):
    clean, sent = pair
    assert LINES.conforming(sent) == clean == LINES.conforming(clean)


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (
            {"sum": 1, "subLines": [{"totalNetAmount": "SECRET"}]},
            "sub_lines.0.total_amount: is required, and missing; totalNetAmount arrived",
        ),
        ({"sum": 1, "totalAmount": "SECRET"}, "total_amount: arrived with different values, as sum and as totalAmount"),
        ({"sum": 1, "by_name": {"SECRET": {"sum": "SECRET"}}}, "by_name.*.total_amount: breaks `type`"),
        ("<html>SECRET", "expected object, got string"),
        *(({"sum": unclear}, "total_amount: breaks `type`") for unclear in ("1,200", "100%", "007", "1.5", True)),
    ],
)
def test_drift_names_the_field_and_no_value(response, expected):
    detail = refusal(LINES, response)
    assert expected in detail
    assert "SECRET" not in detail


def test_recursive_alternatives_are_trimmed_to_the_one_that_fits_without_doubling_the_work():
    def kind(name):
        return {"properties": {"next": {"$ref": "#"}, "kind": {"const": name}, name: {"type": "integer"}}}

    contract = OutputContract({"oneOf": [kind("a"), kind("b")]})
    sent, clean, broken = {"kind": "a"}, {"kind": "a"}, {"kind": "b", "b": "x"}
    for _ in range(50):
        sent, clean = {"kind": "b", "next": sent, "a": 1}, {"kind": "b", "next": clean}
        broken = {"kind": "b", "next": broken}

    assert contract.conforming(sent) == clean
    assert "next.b: breaks `type`" in refusal(contract, broken)
    for _ in range(20):
        sent = {"kind": "b", "next": sent}
    assert "over 64 levels" in refusal(contract, sent)
