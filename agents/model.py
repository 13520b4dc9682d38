"""The client for any OpenAI-compatible endpoint."""

import asyncio
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
import structlog
from pydantic import Field, SecretStr
from yarl import URL

from agents.journal import Clock
from agents.retry_after import LONGEST_RETRY_AFTER, RETRY_WAITS, retry_after
from agents.settings import HttpUrl, Settings
from agents.streaming import Assembly

_TRANSIENT = {408, 409, 429}
_BYTES_A_TOKEN = 4
# Some servers leave out the opening tag, and a cut-off answer lacks the closing one.
_REASONING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_RAW_TOOL_MARKUP = re.compile(r"<[/|｜]?(?:tool[_▁](?:calls?|response)|tools>|function=)")
log = structlog.get_logger()


class ModelSettings(Settings):
    base_url: HttpUrl
    api_key: SecretStr = SecretStr("")
    model: str
    max_concurrency: int = Field(64, ge=1)
    max_tokens: int | None = Field(4096, ge=1, description="null leaves it out of the request.")
    timeout: float = Field(60, gt=0, description="Seconds for one request.")
    extra_body: dict[str, Any] = Field({}, description="Further request fields, such as enable_thinking: false.")
    vision: bool = Field(False, description="It takes images.")
    price: tuple[float, float] = Field((0, 0), description="Of a million tokens: [prompt, completion].")
    fallback: str | None = Field(None, description="A key of `models`, which is asked when this one fails.")


class ModelUnavailable(Exception):
    def __init__(self, reason: str, *, transient: bool = True, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.transient = transient
        self.retry_after = retry_after


class _Function(msgspec.Struct):
    name: str = ""
    arguments: Any = None


class ToolCall(msgspec.Struct):
    function: _Function
    id: str | None = None


class _Part(msgspec.Struct):
    type: str = ""
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    tool_calls: list[ToolCall] | None = None


class _Choice(msgspec.Struct):
    message: dict[str, Any]
    finish_reason: str | None = None


class Usage(msgspec.Struct):
    prompt_tokens: int | None = 0
    completion_tokens: int | None = 0


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: Usage | None = None


class Answer(NamedTuple):
    text: str
    tool_calls: list[ToolCall]
    #: As it came: some providers refuse a tool round that lacks their own extra fields.
    message: dict[str, Any]
    #: Of the prompt and of the completion. Estimated where the server gives none, so that budgets still hold.
    tokens: tuple[int, int]
    model: str
    cost: float
    cut_off: bool


_decode = msgspec.json.Decoder(_Completion).decode


class Model:
    def __init__(self, settings: ModelSettings, clock: Clock) -> None:
        import openai  # half a second, which commands that call no model are spared

        from agents import sdk

        self.fallback: Model | None = None
        self._settings = settings
        self.sees_images = settings.vision
        #: Some servers open no <think> tag, and their reasoning cannot be told from an answer until it has ended.
        self._safe_to_show: bool | None = None
        self._stream_type = openai.AsyncStream[object]
        self._options = sdk.OPTIONS
        self._url = str(URL(settings.base_url) / "chat/completions")  # whole, or the SDK would join it for each call
        self._clock = clock
        # First come, first served; and a conversation makes one call at a time, so none can crowd others out.
        self._slots = asyncio.Semaphore(settings.max_concurrency)
        self._fields: dict[str, Any] = {"model": settings.model, **settings.extra_body}
        if settings.max_tokens:
            self._fields["max_tokens"] = settings.max_tokens
        self._status_error, self._any_error = openai.APIStatusError, openai.OpenAIError
        self._client = sdk.client(settings.base_url, settings.api_key.get_secret_value(), settings.timeout)

    async def complete(
        self, messages: list[dict[str, Any]], tools: list[dict[str, Any]], show: Callable[[str], None] | None = None
    ) -> Answer:
        waits, endpoints = iter(RETRY_WAITS), [self, *filter(None, [self.fallback])]
        while True:
            errors = []
            for endpoint in endpoints:
                try:
                    return await endpoint._attempt(messages, tools, show)
                except ModelUnavailable as error:
                    log.warning("model.failed", model=endpoint._settings.model, reason=str(error))
                    errors.append(error)
            pauses = [min(error.retry_after, LONGEST_RETRY_AFTER) for error in errors if error.transient]
            if not pauses or (wait := next(waits, None)) is None:
                raise errors[0]
            await self._clock.sleep(max(wait, min(pauses)))

    async def _attempt(
        self, messages: list[dict[str, Any]], tools: list[dict[str, Any]], show: Callable[[str], None] | None
    ) -> Answer:
        request = {**self._fields, "messages": messages}
        if tools:
            request["tools"] = tools
        show = show if self._safe_to_show else None
        if show:
            request |= {"stream": True, "stream_options": {"include_usage": True}}
        body = msgspec.json.encode(request)
        async with self._slots:
            answer = _read(await self._post(body, show), len(body), self._settings)
        if self._safe_to_show is not False:
            content = str(answer.message.get("content"))
            self._safe_to_show = "<think>" in content or "</think>" not in content
        return answer

    async def embed(self, texts: list[str]) -> list[list[float]]:
        from agents import sdk

        try:
            return await sdk.embed(self._client, self._settings.model, texts)
        except ValueError as error:
            raise ModelUnavailable(str(error)) from None

    async def close(self) -> None:
        await self._client.close()

    async def _post(self, body: bytes, show: Callable[[str], None] | None) -> bytes:
        try:
            if show:
                return await self._stream(body, show)
            # Bytes both ways: the SDK's typed request and response cost more than the rest of a turn.
            return await self._client.post(self._url, content=body, cast_to=bytes, options=self._options)
        except self._status_error as error:
            status, wait = error.status_code, retry_after(error.response.headers)
            transient = status >= 500 or status in _TRANSIENT
            raise ModelUnavailable(f"HTTP {status}", transient=transient, retry_after=wait) from None
        except self._any_error as error:
            raise ModelUnavailable(type(error).__name__) from None

    async def _stream(self, body: bytes, show: Callable[[str], None]) -> bytes:
        assembly, shown = Assembly(), 0
        chunks: Any = await self._client.post(
            self._url, content=body, cast_to=object, stream=True, stream_cls=self._stream_type
        )
        try:
            async with chunks:
                async for chunk in chunks:
                    assembly.add(chunk)
                    # Each draft is checked whole, so only drafts that grow by a share keep the cost linear.
                    if (written := len(assembly.message["content"])) <= shown + shown // 16:
                        continue
                    shown = written
                    text = _REASONING.sub("", assembly.message["content"]).strip()
                    if len(text) > len("<think>") and "tool_calls" not in assembly.message:
                        show(text)
                    await asyncio.sleep(0)  # chunks that have already arrived are read without a pause
            return msgspec.json.encode(assembly.completion())
        except Exception as error:  # noqa: BLE001 - mid-stream, the SDK lets its transport's own errors through
            raise ModelUnavailable(f"the stream broke ({type(error).__name__})") from None


def _read(body: bytes, request_size: int, settings: ModelSettings) -> Answer:
    try:
        completion = _decode(body)
        raw = completion.choices[0].message
        message = msgspec.convert(raw, _Message)
    except (ValueError, IndexError, RecursionError):
        raise ModelUnavailable("the answer is not a chat completion") from None
    text = message.content or ""
    if isinstance(text, list):
        text = "".join(part.text for part in text if part.type == "text")
    text = (_REASONING.sub("", text) if "think>" in text else text).strip()
    if not text and not message.tool_calls:
        raise ModelUnavailable("the answer is empty")
    if not message.tool_calls and _RAW_TOOL_MARKUP.search(text):
        raise ModelUnavailable("the answer is a tool call that the server could not read")
    usage = completion.usage or Usage()
    prompt_tokens = usage.prompt_tokens or request_size // _BYTES_A_TOKEN
    completion_tokens = usage.completion_tokens or len(body) // _BYTES_A_TOKEN
    prompt_price, completion_price = settings.price
    return Answer(
        text=text,
        tool_calls=message.tool_calls or [],
        message=raw,
        tokens=(prompt_tokens, completion_tokens),
        model=settings.model,
        cost=(prompt_tokens * prompt_price + completion_tokens * completion_price) / 1e6,
        cut_off=completion.choices[0].finish_reason == "length",
    )
