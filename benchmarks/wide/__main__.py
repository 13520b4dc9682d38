"""Prints the table of docs/performance.md: python -m benchmarks.wide [GROUP...]"""

import asyncio
import logging
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.wide import agent, commands, desks, messages
from benchmarks.wide.bench import Bench

_IN_ORDER = (
    *(messages.channels, messages.large, agent.conversation, agent.workflows, agent.knowledge),
    *(desks.approvals, desks.tickets, commands.commands),
)
GROUPS = {group.__name__: group for group in _IN_ORDER}


def line(row, runs):
    def cell(name, factor=1):
        return " / ".join(f"{run[name] * factor:,.0f}" for run in runs if run.get(name, "") != "")

    return f"| {row} | {cell('size')} | {cell('cpu', 1000)} | {cell('held', 1000)} | {cell('mib')} |"


async def main(names):
    print("| Feature: what grows | Size | CPU ms | Longest hold ms | MiB |\n|---|---|---|---|---|")
    for name in names:
        table = {}
        try:
            with TemporaryDirectory() as folder:
                async with Bench(Path(folder), table) as bench:
                    await GROUPS[name](bench)
        finally:
            print("\n".join(line(*row) for row in table.items()), flush=True)


if __name__ == "__main__":
    if set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"Choose from: {', '.join(GROUPS)}")
    logging.getLogger("mail.log").setLevel(logging.ERROR)  # aiosmtpd warns at every sign-in
    asyncio.run(main(sys.argv[1:] or GROUPS))
