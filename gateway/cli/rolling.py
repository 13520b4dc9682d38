"""Shows or moves a rollout."""

import msgspec

from gateway.cli import basics
from gateway.config import Config
from gateway.rollout.comparing import rollouts_of
from gateway.rollout.progress import Standing
from gateway.store import Store


def act(config: Config, agent: str, action: str) -> str:
    if agent not in config.settings.rollouts:
        basics.fail(
            f"{agent} has no entry under `rollouts`; these have: {', '.join(config.settings.rollouts) or 'none'}", 2
        )

    async def standing(store: Store) -> Standing:
        rollout = rollouts_of(config, store)[agent]
        if action == "back":
            return await rollout.roll_back("by an operator")
        return await (rollout.advance() if action == "advance" else rollout.refresh())

    return msgspec.json.format(msgspec.json.encode(basics.with_store(config, standing, may_create=True)).decode())
