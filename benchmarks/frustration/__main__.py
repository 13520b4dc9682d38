"""How well frustration is scored, through `replyline inspect`: python -m benchmarks.frustration FILE.jsonl..."""

import json
import subprocess
import sys
import time
from bisect import bisect_left, bisect_right
from pathlib import Path
from statistics import mean, median

from gateway.frustration import FrustrationSettings, Signals, builtin

THRESHOLD = FrustrationSettings().threshold


def auc(upset, calm):
    """The chance that a frustrated message outscores a calm one. A tie counts half."""
    calm = sorted(calm)
    return mean(bisect_left(calm, score) + bisect_right(calm, score) for score in upset) / (2 * len(calm))


def share_above(scores):
    return mean(score > THRESHOLD for score in scores)


def milliseconds(row):
    context = row.get("context", [])
    signals = Signals(*([turn["text"] for turn in context if turn["role"] == role] for role in ("user", "assistant")))
    start = time.thread_time()
    builtin.score(row["text"], signals)
    return (time.thread_time() - start) * 1000


def main(*paths):
    areas, all_calm = [], []
    print(f"| File | ROC AUC | Calm above {THRESHOLD} | Frustrated above {THRESHOLD} | CPU ms, median / 99th |")
    for path in map(Path, paths):
        data = path.read_bytes()
        shown = subprocess.run(
            [sys.executable, "-m", "gateway", "inspect"], input=data, capture_output=True, check=True
        )
        rows, scores = [json.loads(line) for line in data.splitlines()], {True: [], False: []}
        for row, line in zip(rows, shown.stdout.splitlines(), strict=True):
            scores[row["frustrated"]].append(json.loads(line)["frustration"])
        areas.append(auc(scores[True], scores[False]))
        all_calm += scores[False]
        times = sorted(map(milliseconds, rows))
        print(
            f"| {path.stem} | {areas[-1]:.3f} | {share_above(scores[False]):.1%} | {share_above(scores[True]):.1%} "
            f"| {median(times):.2f} / {times[len(times) * 99 // 100]:.2f} |"
        )
    print(f"mean ROC AUC {mean(areas):.3f}; {share_above(all_calm):.1%} of all calm messages above {THRESHOLD}")


if __name__ == "__main__":
    main(*sys.argv[1:])
