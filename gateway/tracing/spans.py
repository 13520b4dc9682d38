"""Sends each task to an OpenTelemetry collector as one trace. Spans carry names, codes and counts."""

import asyncio
import hashlib
from typing import Any

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import Link, SpanContext, SpanKind, Status, StatusCode, TraceFlags

from agents.events import CallFinished, ModelUsed, TaskEnded, TaskStarted
from agents.tools.tool import trace_id
from agents.work import root_of
from gateway.conversation.events import Event
from gateway.conversation.log import Conversation
from gateway.tracing.settings import TracingSettings

#: Tasks whose start is remembered. One that ends on another node never leaves this node's list otherwise.
_MOST_OPEN = 100_000
#: Seconds for one export with its retries, and so the longest that a dead collector holds up a stop.
_TIMEOUT = 2
_SCOPE = InstrumentationScope("replyline")


class Spans:
    """A span is made whole when it ends, with ids worked out from the task's, so a trace outlives a restart."""

    def __init__(self, settings: TracingSettings) -> None:
        headers = {name: value.get_secret_value() for name, value in settings.headers.items()}
        endpoint = f"{settings.otlp_endpoint.removesuffix('/v1/traces')}/v1/traces"
        self._processor = BatchSpanProcessor(OTLPSpanExporter(endpoint, headers=headers, timeout=_TIMEOUT))
        self._resource = Resource.create({"service.name": settings.service_name})
        self._started: dict[str, float] = {}

    def observe(self, conversation: Conversation, event: Event) -> None:
        attributes: dict[str, Any]
        match event:
            case TaskStarted():
                self._started[event.task] = conversation.services.clock.now()
                if len(self._started) > _MOST_OPEN:
                    del self._started[next(iter(self._started))]
            case ModelUsed():
                attributes = {
                    "gen_ai.operation.name": "chat",
                    "gen_ai.request.model": event.model,
                    "gen_ai.usage.input_tokens": event.prompt_tokens,
                    "gen_ai.usage.output_tokens": event.completion_tokens,
                }
                own = f"model {conversation.version}"
                self._send(conversation, event.task, own, f"chat {event.model}", event.took, attributes)
            case CallFinished():
                tool = conversation.state.agent.call(event.call).tool
                attributes = {
                    "gen_ai.operation.name": "execute_tool",
                    "gen_ai.tool.name": tool,
                    "replyline.outcome": event.outcome,
                }
                if event.problem:
                    attributes["error.type"] = event.problem.kind
                self._send(conversation, event.task, event.call, f"execute_tool {tool}", event.took, attributes)
            case TaskEnded():
                now, agent = conversation.services.clock.now(), conversation.agent_name
                attributes = {
                    "gen_ai.operation.name": "invoke_agent",
                    "gen_ai.agent.name": agent,
                    "replyline.channel": conversation.place.channel,
                    "replyline.outcome": event.how,
                }
                took = now - self._started.pop(event.task, now)
                self._send(conversation, event.task, "", f"invoke_agent {agent}", took, attributes)

    async def close(self) -> None:
        await asyncio.to_thread(self._processor.shutdown)

    def _send(
        self, conversation: Conversation, task: str, part: str, name: str, took: float, attributes: dict[str, Any]
    ) -> None:
        """An empty `part` is the task itself."""
        ended = int(conversation.services.clock.now() * 1e9)
        span = ReadableSpan(
            name,
            _context(task, part),
            parent=_context(task) if part else None,
            resource=self._resource,
            attributes=attributes | {"replyline.task": task},
            links=[Link(_context(root_of(task)))] if not part and root_of(task) != task else [],
            kind=SpanKind.CLIENT if part else SpanKind.INTERNAL,
            status=Status(StatusCode.ERROR if "error.type" in attributes else StatusCode.UNSET),
            start_time=ended - int(took * 1e9),
            end_time=ended,
            instrumentation_scope=_SCOPE,
        )
        self._processor.on_end(span)


def _context(task: str, part: str = "") -> SpanContext:
    span = int.from_bytes(hashlib.sha256(f"{task}/{part}".encode()).digest()[:8])
    return SpanContext(int(trace_id(task), 16), span, is_remote=False, trace_flags=TraceFlags(TraceFlags.SAMPLED))
