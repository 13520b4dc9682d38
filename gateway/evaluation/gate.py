"""Runs the cases, and decides against a stored baseline whether a change may go out."""

import re
from collections.abc import Callable
from math import comb
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from gateway.config import Config, ConfigError
from gateway.evaluation.actors import Transcript
from gateway.evaluation.cases import Case
from gateway.evaluation.running import Live, lacks_model, run_case

#: "known" fails no more often than in the baseline, and takes no new wrong step. "failed" has no entry in it.
Status = Literal["passed", "fixed", "known", "failed", "regressed", "skipped"]
#: The start of a fault that is something done, and not something left undone. It is the same in every run.
_WRONG_STEP = re.compile(
    r"(?:turn \d+: )?((?:forbidden call|needless call|broken contract|no stub, so not called): \S+"
    r"|asked .*|the user was told .*)"
)


class Score(Struct, omit_defaults=True):
    passed: Annotated[int, Meta(ge=0)]
    runs: Annotated[int, Meta(ge=1)]
    wrong_steps: list[str] = []


Baseline = dict[str, Score]


class Result(Struct):
    name: str
    status: Status = "skipped"
    passed: int = 0
    runs: int = 0
    #: Of the first run that failed.
    faults: list[str] = []
    transcript: Transcript = []
    #: Of all runs.
    wrong_steps: list[str] = []

    @property
    def blocks(self) -> bool:
        return self.status in ("failed", "regressed")


async def evaluate(
    cases: list[Case], config: Config, baseline: Baseline, repeat: int, live: Live, done: Callable[[Result], None]
) -> list[Result]:
    results = []
    for case in cases:
        result = Result(case.name)
        for _ in range(0 if lacks_model(case, config) else repeat):
            run = await run_case(case, config, live)
            faults = [*(f"no stub, so not called: {call}" for call in run.unanswered), *run.faults]
            result.runs, result.passed = result.runs + 1, result.passed + (not faults)
            if faults and not result.faults:
                result.faults, result.transcript = faults, run.transcript
            steps = (found[1] for found in map(_WRONG_STEP.match, faults) if found)
            result.wrong_steps = sorted({*result.wrong_steps, *steps})
        result.status = _status(result, baseline.get(case.name))
        results.append(result)
        done(result)
    return results


def _status(now: Result, before: Score | None) -> Status:
    if not now.runs:
        if not before or not before.passed:
            return "skipped"
        now.faults = ["it passed with a model that is no longer configured; --no-model skips it"]
        return "regressed"
    if now.passed == now.runs:
        return "fixed" if before and before.passed < before.runs else "passed"
    if before is None:
        return "failed"
    is_worse = now.passed * before.runs < before.passed * now.runs or set(now.wrong_steps) - set(before.wrong_steps)
    return "regressed" if is_worse else "known"


def pass_hat(results: list[Result], repeat: int) -> dict[int, float]:
    """For each k, the chance that k tries of a case all pass, averaged over the cases that ran."""
    ran = [result for result in results if result.runs]
    tries = range(1, repeat + 1) if ran else ()
    return {k: round(sum(comb(r.passed, k) / comb(r.runs, k) for r in ran) / len(ran), 4) for k in tries}


def read_baseline(file: Path) -> Baseline:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Baseline)
    except OSError as error:
        raise ConfigError(f"{file}: cannot read the baseline: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file}: this is no baseline ({error}); delete it, and use --save-baseline") from None


def save_baseline(file: Path, kept: Baseline, results: list[Result]) -> None:
    scores = kept | {each.name: Score(each.passed, each.runs, each.wrong_steps) for each in results if each.runs}
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(msgspec.json.format(msgspec.json.encode(scores, order="sorted")) + b"\n")
    except OSError as error:
        raise ConfigError(f"{file}: cannot write the baseline: {error.strerror}") from None
