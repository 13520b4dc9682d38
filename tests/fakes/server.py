from gateway.testing import FakeServer, free_port

__all__ = ["FakeServer", "free_port"]
