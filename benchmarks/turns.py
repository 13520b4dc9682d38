"""Turns on the WeCom path, beside a bare bot that stores nothing: python -m benchmarks.turns"""

import argparse

import uvloop

from benchmarks.rig import BOTS, chat, report, rig

#: Conversations at once, and the model's delay in seconds.
LOADS = {"busy": (64, 0.0), "slow-model": (500, 1.0), "alone": (1, 0.0)}


async def measure(bot, conversations, model_delay, seconds):
    async with rig(model_delay) as world:
        await world.spawn(BOTS[bot])
        await chat(world, 8, 1)
        return await chat(world, conversations, seconds)


async def main(options):
    for load in options.loads:
        runs = {bot: [] for bot in options.bots}
        for _ in range(options.runs):
            for bot in options.bots:  # in turns, so that a noisy minute hits both
                runs[bot].append(await measure(bot, *LOADS[load], options.seconds))
        for bot, figures in runs.items():
            report(f"{load}, {bot}", figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loads", nargs="+", choices=LOADS, default=list(LOADS))
    parser.add_argument("--bots", nargs="+", choices=BOTS, default=list(BOTS))
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--runs", type=int, default=3)
    uvloop.run(main(parser.parse_args()))
