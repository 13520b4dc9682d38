"""What is looked up for the model before it is asked, which saves it a round: knowledge and memories."""

import re

from agents import events
from agents.journal import Journal
from agents.knowledge import Knowledge, Paragraph
from agents.knowledge.words import words
from agents.work import Task

_MOST_MEMORIES = 4
_CITATION = re.compile(r" ?\[([1-3])\]")


async def consult(journal: Journal, task: Task, knowledge: Knowledge, *, strict: bool = False) -> list[Paragraph]:
    if task.paragraphs is None:
        found = await knowledge.search(task.text, strict=strict)
        journal.record(events.Consulted(task.id, [paragraph.id for paragraph in found]))
    return list(filter(None, map(knowledge.get, task.paragraphs or ())))


def as_section(paragraphs: list[Paragraph]) -> str:
    if not paragraphs:
        return "\n# Knowledge\nNothing matches. If tools cannot answer either, say that you do not know."
    return "\n# Knowledge (cite as [1])\n" + "\n".join(f"[{n}] {p.text}" for n, p in enumerate(paragraphs, 1))


def with_sources(journal: Journal, task: Task, text: str, paragraphs: list[Paragraph]) -> str:
    """Name what it cites. An answer that cites nothing and used no tool can only rest on the best match."""
    cited = [paragraphs[int(number) - 1] for number in _CITATION.findall(text) if int(number) <= len(paragraphs)]
    if not cited and not task.current:
        cited = paragraphs[:1]
    if not cited:
        return text
    sources = ", ".join(dict.fromkeys(paragraph.source for paragraph in cited))
    return f"{_CITATION.sub('', text)}\n{journal.sentence('sources', sources=sources)}"


async def relevant_memories(journal: Journal, task: Task) -> list[str]:
    """Those that share the most words with the request; of equals, the newest."""
    said, notes = set(words(task.text[:2000])), await journal.memories()
    return sorted(notes, key=lambda note: len(said.intersection(words(note))))[-_MOST_MEMORIES:]
