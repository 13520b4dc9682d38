"""Replays the reference calls of the τ-bench retail tasks through the gateway, without faults and then with them."""

import argparse
import asyncio
import logging
from collections import Counter
from pathlib import Path

from benchmarks.retail.replay import replay, retail_world
from benchmarks.retail.tasks import read_tasks
from gateway import logs

FAULT_RATE = 0.1


def report_outcomes(title, runs):
    alone, faults = sum(not run.ticket for run in runs), [fault for run in runs for fault in run.faults]
    print(f"{title}: {len(runs)} tasks, {len(faults)} requests, {sum(map(bool, faults))} faults")
    print(f"  same database: {sum(run.same_database for run in runs)}")
    print(f"  without a person: {alone} ({alone / len(runs):.1%})")
    print(f"  writes run twice: {sum(run.written_twice for run in runs)}")
    print(f"  calls that the model repeated: {sum(run.script.repeats for run in runs)}", flush=True)
    for run in runs:
        if run.ticket or run.script.abandoned or not run.same_database:
            print(f"  task {run.task}: same={run.same_database} ticket={run.ticket!r} gave up={run.script.abandoned}")


def report_refusals(runs, verbose):
    refusals = [refusal for run in runs for refusal in run.script.refusals]
    stopped, tasks = {(each.task, each.position) for each in refusals}, {each.task for each in refusals}
    print(f"  the customer supplied {len(refusals)} values, for {len(stopped)} calls in {len(tasks)} tasks")
    for (kind, cause), count in Counter((each.kind, each.cause) for each in refusals).most_common():
        alike = [each for each in refusals if (each.kind, each.cause) == (kind, cause)]
        print(f"    {count} {kind}, {cause}: {dict(Counter(each.field for each in alike).most_common())}", flush=True)
        for each in alike if verbose else ():
            print(f"      task {each.task}: {each.tool} {each.field}={each.value}")


async def main(options):
    tasks = read_tasks(options.folder)
    async with retail_world(options.folder) as world:
        await world.start()
        runs = [await replay(world, task, 0.0, 0) for task in tasks]
        report_outcomes(f"No faults, {sum(len(task.calls) for task in tasks)} reference calls", runs)
        report_refusals(runs, options.verbose)
        for seed in range(1, options.seeds + 1):
            runs = [await replay(world, task, FAULT_RATE, seed) for task in tasks]
            report_outcomes(f"{FAULT_RATE:.0%} faults, seed {seed}", runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.retail", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds db.json, policy.md and tasks.json")
    parser.add_argument("--seeds", type=int, default=3, help="how many runs with faults")
    parser.add_argument("--verbose", action="store_true", help="list every refused value")
    logs.configure(logging.ERROR)
    asyncio.run(main(parser.parse_args()))
