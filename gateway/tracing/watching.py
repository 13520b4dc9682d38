"""Attaches what watches events as they are recorded."""

from contextlib import AsyncExitStack

from gateway.config import ConfigError
from gateway.console.passes import void_repeated_links
from gateway.services import Services


def watch(services: Services, stack: AsyncExitStack) -> None:
    services.observers += [services.recent.observe, void_repeated_links]
    if settings := services.config.settings.tracing:
        try:
            from gateway.tracing.spans import Spans
        except ModuleNotFoundError:
            raise ConfigError("tracing: this needs the extra `otel`; install replyline[otel]") from None
        spans = Spans(settings)
        stack.push_async_callback(spans.close)
        services.observers.append(spans.observe)
