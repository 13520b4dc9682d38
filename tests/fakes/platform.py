from gateway.testing import FakePlatform, Received

__all__ = ["FakePlatform", "Received"]
