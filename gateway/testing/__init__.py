"""Tests a channel against a real gateway. It needs the `testing` extra."""

import pytest

pytest.register_assert_rewrite("gateway.testing.contract", "gateway.testing.scene")

from gateway.testing.contract import ChannelContract  # noqa: E402
from gateway.testing.platform import FakePlatform, Received  # noqa: E402
from gateway.testing.server import FakeServer, free_port  # noqa: E402
from gateway.testing.world import World  # noqa: E402

__all__ = ["ChannelContract", "FakePlatform", "FakeServer", "Received", "World", "free_port"]
