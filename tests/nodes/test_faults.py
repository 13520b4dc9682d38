"""The short fault run, and proof that its checker can fail."""

import sys

import pytest

from benchmarks.faults.checker import check
from benchmarks.faults.run import Plan, run
from benchmarks.faults.seen import Asked, Fault, Seen, Sent, Write

SHORT = {"messages": 200, "writes": 10, "nodes": 2, "customers": 20, "hang": 0.5, "patience": 40, "calm": 0.3}
ORDER = "E000000102"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fault run uses prlimit")


@pytest.mark.parametrize(
    ("store", "faults"), [("sqlite", ("kill", "fill_disk")), ("redis", ("kill", "freeze", "fill_disk"))]
)
async def test_under_faults_nothing_is_lost_or_done_twice(tmp_path, store, faults):
    seen, verdict = await run(Plan(store, faults, **SHORT), tmp_path)

    assert not verdict.broken
    assert len(seen.faults) == len(faults) and verdict.counts["answered"] > len(seen.asked) * 0.8


@pytest.mark.parametrize(
    ("store", "broken", "finding"),
    [("sqlite", "dedupe", "answered twice"), ("redis", "lease", "repeated without a fault")],
)
async def test_a_safeguard_that_is_broken_on_purpose_is_noticed(tmp_path, store, broken, finding):
    _, verdict = await run(Plan(store, (), **SHORT | {"patience": 3, "writes": 0}, broken=broken), tmp_path)

    assert finding in verdict.broken


@pytest.mark.parametrize(
    ("spoil", "finding"),
    [
        (lambda seen: seen.sent.pop(0), "lost"),
        (lambda seen: seen.sent.reverse(), "out of order"),
        (lambda seen: seen.sent.append(Sent(9, "u2", "Working on q1x0")), "wrong person"),
        (lambda seen: seen.sent.append(Sent(9, "u1", seen.sent[0].text)), "repeated without a fault"),
        (lambda seen: seen.sent.extend([Sent(9, "u1", seen.sent[-1].text)] * 2), "repeated without a fault"),
        (lambda seen: seen.writes.append(seen.writes[0]), "written twice"),
        (lambda seen: seen.yeses.clear(), "written without approval"),
        (lambda seen: seen.writes.clear(), "approved and forgotten"),
        (lambda seen: setattr(seen.writes[0], "customer", "u2"), "wrong write"),
    ],
)
def test_each_promise_is_checked(spoil, finding):
    seen = Seen(
        {"q1x0": Asked("u1", 0, acknowledged=True), "q1x1": Asked("u1", 1), ORDER: Asked("u1", 2, "credit", 5)},
        [Sent(at, "u1", f"Answer {at} on {mark}") for at, mark in ((1, "q1x0"), (2, "q1x1"), (5, ORDER))],
        {("credit", ORDER, 5): 3},
        [Write(4, "credit", ORDER, 5, "u1")],
        [Fault("kill -9", 5.1, 5.2)],
    )
    assert not check(seen).broken

    spoil(seen)

    assert list(check(seen).broken) == [finding]
