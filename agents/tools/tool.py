"""A contract, ready to use: makes a call within its bounds, and retries where that is safe."""

import asyncio
import hashlib
import os
import re
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import msgspec
from msgspec.structs import replace

from agents.events import Problem
from agents.journal import Clock, Sender
from agents.retry_after import LONGEST_RETRY_AFTER, RETRY_WAITS
from agents.tools.arguments import InputContract
from agents.tools.breaker import Breaker
from agents.tools.cache import Cache
from agents.tools.contract import OnError, ToolSettings
from agents.tools.failure import ToolFailure
from agents.tools.output import OutputContract
from agents.tools.schemas import without_extensions
from agents.tools.shapes import Shapes
from agents.tools.sources.base import Attempt, Connections
from agents.tools.sources.registry import open_source

#: Bytes. Checking more would hold up the event loop.
_LARGE = 8192


class Credential(Protocol):
    @property
    def is_broken(self) -> bool:
        """Its latest refresh failed, and no token is left."""

    async def call(self, request: Callable[[Mapping[str, str]], Awaitable[Any]]) -> Any:
        """Run `request` with its headers. Raises ToolFailure("no_credential") if it has none to give."""


class Caller(NamedTuple):
    sender: Sender
    task: str
    #: Told of each transient failure that is about to be retried.
    retrying: Callable[[Problem], None] = lambda problem: None


def trace_id(task: str) -> str:
    """A task's id as W3C Trace Context writes one."""
    return hashlib.sha256(task.encode()).hexdigest()[:32]


class Tool:
    def __init__(
        self,
        name: str,
        contract: ToolSettings,
        connections: Connections | None,
        credentials: Mapping[str, Credential],
        clock: Clock,
    ) -> None:
        self.name = name
        self.contract = contract
        self.writes = contract.writes
        self.input = InputContract(contract)
        self.breaker = Breaker(clock)
        self.cache = Cache()
        self._clock = clock
        self._credentials = credentials
        self._output = OutputContract(contract.output, finds_renames=not self.writes) if contract.output else None
        self.source = open_source(contract, connections) if connections else None
        self._slots = asyncio.Semaphore(contract.max_concurrency)

    @property
    def is_builtin(self) -> bool:
        return self.source is None

    @property
    def may_repeat(self) -> bool:
        return self.contract.retry and (self.contract.idempotent or not self.writes)

    @cached_property
    def output_tags(self) -> dict[str, str]:
        return Shapes(self.contract.output).tags() if self.contract.output else {}

    def offer(self) -> dict[str, Any]:
        parameters = without_extensions(self.input.schema)
        function = {"name": self.name, "description": self.contract.description, "parameters": parameters}
        return {"type": "function", "function": function}

    def bound(self, arguments: dict[str, Any], sender: Sender) -> dict[str, Any]:
        """Also guards the calls that the gateway makes by itself: fallbacks, undos and status look-ups."""
        if self.contract.bind and sender.in_group:
            raise ToolFailure("private", "this is personal, and the chat is a group")
        if "sender.customer" in self.contract.bind.values() and not sender.customer:
            raise ToolFailure("unknown_customer", "no customer is linked to this address")
        identity = {name: getattr(sender, path.removeprefix("sender.")) for name, path in self.contract.bind.items()}
        return {**arguments, **identity}

    def scope(self, sender: Sender) -> str:
        """Who may share a cached result. A bare id is not enough: two channels can issue the same one."""
        return f"{self._credential_name(sender)} {sender.address if self.contract.bind else ''}"

    def credential(self, sender: Sender) -> Credential | None:
        return self._credentials.get(self._credential_name(sender))

    def is_down(self, sender: Sender) -> bool:
        credential = self.credential(sender)
        return self.breaker.is_open or bool(credential and credential.is_broken)

    def rule_for(self, problem: Problem) -> OnError:
        status, rules = problem.status, self.contract.errors
        keys = (status, f"{status[:1]}xx", problem.kind, "default")
        return next((rules[key] for key in keys if key in rules), OnError())

    async def call(
        self, arguments: dict[str, Any], caller: Caller, key: str | None = None, *, uncertain: bool = False
    ) -> Any:
        """`uncertain` says that an earlier attempt may have taken effect, so this one is needed to settle it."""
        if not uncertain and not self.breaker.admits():
            raise ToolFailure("unavailable", "it has been failing, and is not called for a while", transient=True)
        waits = iter(RETRY_WAITS if self.may_repeat else ())
        while True:
            try:
                result = await self._attempt(arguments, caller, key)
                self.breaker.count(failed=False)
                return await self._conforming(result)
            except ToolFailure as failure:
                uncertain = failure.uncertain = uncertain or failure.uncertain
                too_long = failure.retry_after > LONGEST_RETRY_AFTER
                if not failure.transient or too_long or (wait := next(waits, None)) is None:
                    self.breaker.count(failed=failure.transient)
                    failure.problem = self._explained(replace(failure.problem, status=failure.status))
                    raise
                caller.retrying(failure.problem)
                await self._clock.sleep(max(wait, failure.retry_after))

    async def _attempt(self, arguments: dict[str, Any], caller: Caller, key: str | None) -> Any:
        async def request(headers: Mapping[str, str]) -> Any:
            assert self.source
            traced = {**headers, "traceparent": f"00-{trace_id(caller.task)}-{os.urandom(8).hex()}-01"}
            try:
                async with asyncio.timeout(self.contract.timeout):
                    return await self.source(arguments, Attempt(key, traced, self.contract.max_response_bytes))
            except TimeoutError:
                detail = f"no answer in {self.contract.timeout:g} s"
                raise ToolFailure("timeout", detail, transient=True, uncertain=True) from None

        credential = self.credential(caller.sender)
        async with self._slots:
            return await (credential.call(request) if credential else request({}))

    async def _conforming(self, result: Any) -> Any:
        if self._output and len(msgspec.json.encode(result)) > _LARGE:
            return await asyncio.to_thread(self._output.conforming, result)
        return self._output.conforming(result) if self._output else result

    def _credential_name(self, sender: Sender) -> str:
        named = self.contract.credential or ""
        return named if isinstance(named, str) else named.get(sender.channel, named.get("default", ""))

    def _explained(self, problem: Problem) -> Problem:
        """With what the contract says that it means, and the parameter that it is about."""
        rule = self.rule_for(problem)
        is_refusal = problem.kind in ("refused", "not_found")
        named = [field for field in self.input.fields if is_refusal and _mentions(problem.detail, field)]
        detail = f"{rule.means} ({problem.detail})" if rule.means else problem.detail
        return replace(problem, detail=detail, field=rule.field or (named[0] if len(named) == 1 else ""))


def _mentions(text: str, name: str) -> bool:
    """As a whole word: "invalid" does not mention `id`."""
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.ASCII))
