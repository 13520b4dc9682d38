"""Answers from a folder of documents and FAQs."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field, SecretStr

from agents.knowledge.paragraph import Paragraph
from agents.settings import HttpUrl, Settings

if TYPE_CHECKING:
    from agents.knowledge.embeddings import Embeddings
    from agents.knowledge.index import Index

__all__ = ["EmbeddingSettings", "Knowledge", "KnowledgeSettings", "Paragraph"]

LONGEST_QUERY = 500
_CANDIDATES = 20
_RANK_OFFSET = 60  # the usual constant of reciprocal rank fusion


class EmbeddingSettings(Settings):
    base_url: HttpUrl
    api_key: SecretStr = SecretStr("")
    model: str
    min_similarity: float = Field(0.6, gt=0, le=1, description="The least cosine that counts as a match.")


class KnowledgeSettings(Settings):
    folder: str = Field(min_length=1, description="Markdown, text, CSV and xlsx files; relative to the configuration.")
    embeddings: EmbeddingSettings | None = None


class Knowledge:
    def __init__(self, settings: KnowledgeSettings, base_folder: Path) -> None:
        self._settings = settings
        self._folder = base_folder / settings.folder
        self._paragraphs: list[Paragraph] = []
        self._by_id: dict[str, Paragraph] = {}
        self._index: Index | None = None
        self._embeddings: Embeddings | None = None

    async def load(self) -> None:
        """Raises ValueError naming the file, the row and the cause."""
        paragraphs, index, embeddings = await asyncio.to_thread(self._read)
        await self.close()
        self._paragraphs, self._index, self._embeddings = paragraphs, index, embeddings
        self._by_id = {paragraph.id: paragraph for paragraph in paragraphs}
        if embeddings:
            await embeddings.start()

    def _read(self) -> "tuple[list[Paragraph], Index, Embeddings | None]":
        from agents.knowledge.documents import read_folder
        from agents.knowledge.index import Index

        paragraphs = read_folder(self._folder)
        embeddings = None
        if self._settings.embeddings:
            from agents.knowledge.embeddings import Embeddings

            embeddings = Embeddings(self._settings.embeddings, [paragraph.text for paragraph in paragraphs])
        return paragraphs, Index(paragraphs), embeddings

    async def search(self, query: str, limit: int = 3, *, strict: bool = False) -> list[Paragraph]:
        """The best first. Empty when nothing matches well. `strict` is for an answer that no model will judge."""
        query, paragraphs, embeddings = query[:LONGEST_QUERY], self._paragraphs, self._embeddings
        if not self._index:
            return []
        rankings = [self._index.search(query, _CANDIDATES, strict=strict)]
        if embeddings:
            rankings.append(await embeddings.search(query, _CANDIDATES))
        fused: dict[int, float] = {}
        for ranking in rankings:
            for rank, position in enumerate(ranking):
                fused[position] = fused.get(position, 0) + 1 / (_RANK_OFFSET + rank)
        return [paragraphs[position] for position in sorted(fused, key=lambda one: -fused[one])[:limit]]

    def get(self, id: str) -> Paragraph | None:
        return self._by_id.get(id)

    async def close(self) -> None:
        if self._embeddings:
            await self._embeddings.close()
