import os

import pytest
from hypothesis import HealthCheck, settings
from structlog.processors import format_exc_info
from structlog.testing import capture_logs

from tests.fakes.redis import RedisServer
from tests.world import World

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@pytest.fixture
def logs():
    with capture_logs([format_exc_info]) as entries:
        yield entries


@pytest.fixture
async def world(tmp_path, logs, request):
    async with World(tmp_path) as world:
        yield world
    if not request.node.get_closest_marker("crashes"):
        crashes = [entry.get("exception", "") for entry in logs if entry["event"].endswith(".crashed")]
        assert not crashes, crashes[0]


@pytest.fixture
async def redis(tmp_path):
    server = await RedisServer(tmp_path / "redis").start()
    yield server
    await server.stop()


@pytest.fixture
def redis_url(redis):
    return redis.url


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"nothing may skip in CI: {report.longrepr}"
    return report
