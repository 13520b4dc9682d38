"""Search by meaning, through an OpenAI-compatible endpoint. While it fails, it finds nothing."""

import asyncio
import time
from typing import TYPE_CHECKING

import numpy as np
import structlog
from numpy.typing import NDArray

from agents import sdk

if TYPE_CHECKING:
    from agents.knowledge import EmbeddingSettings

_BATCH = 10  # the most that DashScope takes
_BATCH_SECONDS, _QUERY_SECONDS, _START_SECONDS, _REST_SECONDS = 30, 3, 5, 30
_FAILURES = (TimeoutError, ValueError)
log = structlog.get_logger()


class Embeddings:
    def __init__(self, settings: "EmbeddingSettings", texts: list[str]) -> None:
        self._settings = settings
        self._texts = texts
        self._matrix: NDArray[np.float32] | None = None
        self._resting_until = 0.0

    async def start(self) -> None:
        """A large folder, or a failing endpoint, goes on in the background."""
        self._client = sdk.client(self._settings.base_url, self._settings.api_key.get_secret_value(), _BATCH_SECONDS)
        self._failed = asyncio.Event()
        self._filling = asyncio.create_task(self._fill())
        failed = asyncio.create_task(self._failed.wait())
        await asyncio.wait([self._filling, failed], timeout=_START_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        failed.cancel()

    async def _fill(self) -> None:
        batches: list[NDArray[np.float32]] = []
        while batch := self._texts[len(batches) * _BATCH : (len(batches) + 1) * _BATCH]:
            try:
                batches.append(await self._embed(batch, _BATCH_SECONDS, batches[0].shape[1] if batches else None))
            except _FAILURES as error:
                self._note(error)
                await asyncio.sleep(_REST_SECONDS)
        self._matrix = await asyncio.to_thread(np.concatenate, batches)

    async def search(self, query: str, limit: int) -> list[int]:
        if self._matrix is None or not query.strip() or time.monotonic() < self._resting_until:
            return []
        try:
            [vector] = await self._embed([query], _QUERY_SECONDS, self._matrix.shape[1])
        except _FAILURES as error:
            self._note(error)
            return []
        similarity = await asyncio.to_thread(np.dot, self._matrix, vector)
        return [int(at) for at in np.argsort(-similarity)[:limit] if similarity[at] >= self._settings.min_similarity]

    async def _embed(self, texts: list[str], seconds: float, width: int | None) -> NDArray[np.float32]:
        async with asyncio.timeout(seconds):
            vectors = np.array(await sdk.embed(self._client, self._settings.model, texts), np.float32)
        if width not in (None, vectors.shape[1]):
            raise ValueError("the vectors have changed their length")
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return vectors

    def _note(self, error: Exception) -> None:
        log.warning("embeddings_failed", cause=str(error) or type(error).__name__)
        self._resting_until = time.monotonic() + _REST_SECONDS
        self._failed.set()

    async def close(self) -> None:
        self._filling.cancel()
        await asyncio.wait([self._filling])
        await self._client.close()
