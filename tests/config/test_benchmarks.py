"""Benchmarks run by hand, so nothing else would notice one that a rename has broken."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_benchmark_imports():
    modules = [".".join(file.relative_to(ROOT).with_suffix("").parts) for file in ROOT.glob("benchmarks/**/*.py")]
    modules.remove("benchmarks.frustration.train")  # it needs scikit-learn
    command = [sys.executable, "-c", f"import {', '.join(modules)}"]

    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60, check=False)

    assert (result.returncode, result.stderr) == (0, "")
