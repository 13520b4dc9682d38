"""Calls a unary gRPC method once, and says how sure the outcome is."""

import asyncio
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.message import DecodeError, EncodeError
from google.protobuf.message_factory import GetMessageClass

from agents.tools.failure import ToolFailure
from agents.tools.sources.base import Attempt, Connections
from agents.tools.sources.proto import compiled
from agents.tools.sources.results import LONGEST_DETAIL, bounded, too_large
from agents.tools.sources.settings import GrpcSource, revealed

#: The statuses that promise that nothing was done. Any other may follow an effect.
_REFUSALS = {
    "NOT_FOUND": "not_found",
    "UNAUTHENTICATED": "unauthorized",
    **dict.fromkeys(("INVALID_ARGUMENT", "FAILED_PRECONDITION", "OUT_OF_RANGE"), "refused"),
    **dict.fromkeys(("ALREADY_EXISTS", "PERMISSION_DENIED", "UNIMPLEMENTED"), "refused"),
}
_FAULTS = {"UNAVAILABLE": "unreachable", "DEADLINE_EXCEEDED": "timeout", "RESOURCE_EXHAUSTED": "throttled"}


class _Channel:
    def __init__(self, source: GrpcSource, max_bytes: int) -> None:
        options = [
            ("grpc.enable_retries", 0),
            ("grpc.enable_http_proxy", 0),
            ("grpc.max_receive_message_length", max_bytes),
            # The default grows to two minutes, during which every call fails although the server is back.
            ("grpc.max_reconnect_backoff_ms", 1000),
        ]
        if source.tls:
            self.channel = grpc.aio.secure_channel(source.target, grpc.ssl_channel_credentials(), options)
        else:
            self.channel = grpc.aio.insecure_channel(source.target, options)

    async def connected(self, seconds: float) -> bool:
        settled = (grpc.ChannelConnectivity.READY, grpc.ChannelConnectivity.TRANSIENT_FAILURE)
        try:
            async with asyncio.timeout(seconds):
                while (state := self.channel.get_state(try_to_connect=True)) not in settled:
                    await self.channel.wait_for_state_change(state)
        except TimeoutError:
            return False
        return state == grpc.ChannelConnectivity.READY

    async def close(self) -> None:
        await self.channel.close(None)


class GrpcTool:
    def __init__(self, source: GrpcSource, connections: Connections, *, timeout: float) -> None:
        self._source, self._connections, self._timeout = source, connections, timeout
        found = compiled(source, connections.folder)
        method, self._pool = found.methods[source.method], found.pool
        self._request, self._response = GetMessageClass(method.input_type), GetMessageClass(method.output_type)

    async def __call__(self, arguments: dict[str, Any], attempt: Attempt) -> Any:
        source, limit = self._source, attempt.max_bytes
        try:
            request = json_format.ParseDict(arguments, self._request(), descriptor_pool=self._pool).SerializeToString()
        except (json_format.ParseError, EncodeError) as error:
            raise ToolFailure("invalid_arguments", str(error)[:LONGEST_DETAIL]) from None
        metadata = {name.lower(): value for name, value in {**revealed(source.headers), **attempt.headers}.items()}
        if attempt.idempotency_key:
            metadata["idempotency-key"] = attempt.idempotency_key
        shared = self._connections.shared(f"grpc {source.target} {source.tls} {limit}", lambda: _Channel(source, limit))
        # UNAVAILABLE does not say whether the request left, so find out first, and before the caller gives up.
        if not await shared.connected(self._timeout * 0.8):
            raise ToolFailure("unreachable", "cannot connect", status="UNAVAILABLE", transient=True)
        call: Any = shared.channel.unary_unary(f"/{source.method}")
        try:
            answer = await call(request, metadata=tuple(metadata.items()), timeout=self._timeout)
        except grpc.aio.AioRpcError as error:
            raise _failure(error, limit) from None
        return bounded(self._data(answer), limit)

    def _data(self, answer: bytes) -> Any:
        try:
            return json_format.MessageToDict(
                self._response.FromString(answer),
                always_print_fields_with_no_presence=True,
                preserving_proto_field_name=True,
                descriptor_pool=self._pool,
                unquote_int64_if_possible=True,
            )
        except (DecodeError, json_format.Error, TypeError, ValueError):
            raise ToolFailure("bad_response", f"it does not fit {self._source.proto}", uncertain=True) from None


def _failure(error: grpc.aio.AioRpcError, limit: int) -> ToolFailure:
    status, details = error.code().name, error.details() or ""
    if status in _REFUSALS:
        return ToolFailure(_REFUSALS[status], f"{status} {details[:LONGEST_DETAIL]}".strip(), status=status)
    if status == "RESOURCE_EXHAUSTED" and "larger than max" in details:
        return too_large(limit)
    kind = _FAULTS.get(status, "server_error")
    return ToolFailure(kind, status, status=status, transient=status != "DATA_LOSS", uncertain=True)
