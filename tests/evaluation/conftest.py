import pytest


@pytest.fixture(autouse=True)
def commands_leave_logging_alone(monkeypatch, logs):
    """They run in this process, whose logs are being captured and watched for crashes."""
    monkeypatch.setattr("gateway.logs.configure", lambda level: None)
