import pytest


@pytest.fixture
async def nodes(world):
    """Each call starts one more. The fakes speak to whichever `world.url` names."""
    started = []

    async def start():
        await world.spawn()
        started.append((world.process, world.url))
        return started[-1]

    world.config["channels"]["wecom"]["rate_limit"] = False
    yield start
    for process, _ in started:
        if process.returncode is None:
            process.kill()
            await process.wait()
