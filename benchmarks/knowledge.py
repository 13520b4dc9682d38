"""Times a generated 10,000-row FAQ and the two parsers: python -m benchmarks.knowledge"""

import asyncio
import random
import statistics
import tempfile
import time
import timeit
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from agents.knowledge import Knowledge, KnowledgeSettings
from agents.understanding.entities import entities
from agents.understanding.times import time_range


async def faq(folder: Path) -> None:
    dice = random.Random(1)
    vocabulary = [chr(dice.randrange(0x4E00, 0x5600)) + chr(dice.randrange(0x4E00, 0x5600)) for _ in range(3000)]
    weights = [1 / rank for rank in range(1, 3001)]
    rows = [["".join(dice.choices(vocabulary, weights, k=size)) for size in (6, 30)] for _ in range(10_000)]
    (folder / "faq.csv").write_text("\n".join(map(",".join, [["question", "answer"], *rows])), "utf-8")
    knowledge = Knowledge(KnowledgeSettings(folder="."), folder)
    started = time.perf_counter()
    await knowledge.load()
    print(f"load: {time.perf_counter() - started:.1f} s")
    seconds = []
    for question, _ in rows[:300]:
        started = time.perf_counter()
        await knowledge.search(question)
        seconds.append(time.perf_counter() - started)
    print(f"search: median {statistics.median(seconds) * 1000:.1f} ms")


def parsers() -> None:
    texts = ["你好，请问我的快递到哪里了", "Hello, where is my parcel? It is late.", "昨天的E123456789退三百元"]
    for text in [*texts, "1" * 10**6, "1月2日 3元 a-1 " * 10**5]:
        calls = partial(entities, text), partial(time_range, text, datetime.now(UTC))
        best = [min(timeit.repeat(call, number=10, repeat=5)) * 1e5 for call in calls]
        print(f"{text[:20]!r} ({len(text)} characters): entities {best[0]:.1f} µs, time_range {best[1]:.1f} µs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(faq(Path(scratch)))
    parsers()
