"""The long fault run: python -m benchmarks.faults. Exits 1 if a promise was broken."""

import argparse
import asyncio
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.faults.run import FAULTS, Plan, run
from benchmarks.faults.sabotage import BREAKS


def report(plan):
    began, folder = time.monotonic(), Path(tempfile.mkdtemp(prefix="replyline-faults-"))
    seen, verdict = asyncio.run(run(plan, folder))
    print(f"{plan.store}, seed {plan.seed}, {time.monotonic() - began:.0f} s")
    for name, count in sorted((verdict.counts + Counter(f"fault: {f.kind}" for f in seen.faults)).items()):
        print(f"  {name}: {count}")
    print(f"  sends: {len(seen.sent)}")
    for kind in ("kill -9", "freeze"):
        if times := sorted(fault.takeover for fault in seen.faults if fault.kind == kind and fault.takeover):
            print(f"  seconds from {kind} to the answer: {', '.join(f'{each:.1f}' for each in times)}")
    for promise, examples in verdict.broken.items():
        print(f"  BROKEN, {promise}: {len(examples)}, such as {', '.join(examples[:3])}")
    if verdict.broken:
        (folder / "seen.txt").write_text("\n".join(map(repr, [*seen.faults, *seen.sent, *seen.writes])))
        print(f"  the store, the log and what was seen are in {folder}")
    else:
        shutil.rmtree(folder)
    return not verdict.broken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", choices=FAULTS, help="both unless given")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--messages", type=int, default=10_000, help="with one write for every 20")
    parser.add_argument("--rounds", type=int, default=3, help="how often each fault strikes")
    parser.add_argument("--break", dest="broken", choices=BREAKS, default="", help="a safeguard to break on purpose")
    given = parser.parse_args()
    plans = [
        Plan(store, FAULTS[store] * given.rounds, given.seed, given.messages, given.messages // 20, broken=given.broken)
        for store in ([given.store] if given.store else FAULTS)
    ]
    raise SystemExit(0 if all(list(map(report, plans))) else 1)


if __name__ == "__main__":
    main()
