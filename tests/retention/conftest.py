import pytest


@pytest.fixture(autouse=True)
def own_logging(monkeypatch):
    """A command run in this process must not silence the gateway beside it."""
    monkeypatch.setattr("gateway.logs.configure", lambda *_: None)


@pytest.fixture(params=["sqlite", "redis"])
def store_url(request):
    return request.getfixturevalue("redis_url") if request.param == "redis" else "sqlite:///data/replyline.db"
