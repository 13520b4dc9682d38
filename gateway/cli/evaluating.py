"""`replyline eval`: its progress, its report and its verdict."""

import itertools
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import msgspec
import typer

from gateway.cli import basics
from gateway.config import Config, ConfigError
from gateway.display import brief
from gateway.evaluation import gate
from gateway.evaluation.loading import load_cases
from gateway.evaluation.running import Live, lacks_model, without_models


class Options(NamedTuple):
    paths: list[Path]
    only: str
    repeat: int
    baseline: Path | None
    saves: bool
    no_model: bool
    allows_writes: bool
    as_json: bool


def run(config: Config, options: Options) -> bool:
    """Whether the change may go out."""
    with basics.exit_on_faults():
        return _run(config, options)


def _run(config: Config, options: Options) -> bool:
    folder = config.folder / "cases"
    live: Live = "all" if options.allows_writes else "reads"
    cases = [case for case in load_cases(options.paths or [folder], config) if options.only in case.name]
    if not cases:
        raise ConfigError(f"no case has {options.only} in its name")
    file = options.baseline or folder / "baseline.json"
    has_baseline = file.exists() or bool(options.baseline and not options.saves)
    baseline = gate.read_baseline(file) if has_baseline else {}
    removed = [] if options.paths or options.only else sorted(baseline.keys() - {case.name for case in cases})
    numbers = itertools.count(1)

    def show(result: gate.Result) -> None:
        count = f" ({result.passed}/{result.runs})" if result.runs > 1 else ""
        print(f"[{next(numbers)}/{len(cases)}] {result.status:<9} {brief(result.name)}{count}", file=sys.stderr)

    config = without_models(config) if options.no_model else config
    left_out = {case.name for case in cases if options.no_model and lacks_model(case, config)}
    compared = {name: score for name, score in baseline.items() if name not in left_out}
    results = basics.run(gate.evaluate(cases, config, compared, options.repeat, live, show))
    counts, chances = Counter(result.status for result in results), gate.pass_hat(results, options.repeat)
    ran = any(result.runs for result in results)
    is_ok = ran and (options.saves or not any(result.blocks for result in results))
    if options.saves and ran:
        gate.save_baseline(file, {name: score for name, score in baseline.items() if name not in removed}, results)
    if options.as_json:
        report = {"ok": is_ok, "counts": counts, "pass_hat": chances, "removed": removed, "cases": results}
        typer.echo(msgspec.json.encode(report).decode())
        return is_ok
    for result in results:
        _detail(result, has_transcript=len(cases) == 1)
    if removed:
        typer.echo(f"In the baseline, but no longer there: {brief(', '.join(removed), 1000)}")
    typer.echo(", ".join(f"{count} {status}" for status, count in counts.most_common()))
    if counts["skipped"]:
        typer.echo("The skipped cases need a model, and were not checked.")
    if options.repeat > 1 and ran:
        typer.echo(", ".join(f"pass^{k} {chance:.1%}" for k, chance in chances.items()))
    if options.saves and ran:
        typer.echo(f"Saved the baseline in {file}.")
    else:
        typer.echo(f"The gate {'passes' if is_ok else 'fails'}{'' if has_baseline else ', with no baseline'}.")
    return is_ok


def _detail(result: gate.Result, *, has_transcript: bool) -> None:
    if result.faults:
        typer.echo(f"{result.status.upper()}: {brief(result.name)}")
        lines = [f"{speaker}: {text}" for speaker, text in result.transcript if has_transcript]
        for line in [*lines, *(f"✗ {fault}" for fault in result.faults)]:
            typer.echo(f"  {brief(line, 1000)}")
