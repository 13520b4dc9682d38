"""Which tools the model is shown. Where there are many, only those of the domains in play."""

from collections import Counter
from itertools import islice

from agents.agent_settings import AgentSettings
from agents.knowledge.words import words
from agents.state import AgentState
from agents.tools.tool import Tool
from agents.work import Said, Task

_RECENT_CALLS, _RECENT_ENTRIES, _LIKELIEST = 4, 4, 2


class Domains:
    def __init__(self, settings: AgentSettings, tools: dict[str, Tool]) -> None:
        self._settings = settings
        self._of_tool = {name: tools[name].contract.domain for name in settings.tools}
        names = list(dict.fromkeys(filter(None, self._of_tool.values())))
        self.descriptions = {name: self._description(name) for name in names}
        self.are_used = len(settings.tools) > settings.few_tools and len(names) > 1
        vocabulary: dict[str, set[str]] = {name: set(words(f"{name} {self.descriptions[name]}")) for name in names}
        for name, domain in self._of_tool.items() if self.are_used else ():
            if domain:
                contract = tools[name].contract
                vocabulary[domain] |= set(words(f"{name.replace('_', ' ')} {contract.title} {contract.description}"))
        spread = Counter(word for own in vocabulary.values() for word in own)
        #: Of each domain, the words that no other has.
        self._telling = {name: {word for word in own if spread[word] == 1} for name, own in vocabulary.items()}

    def in_play(self, state: AgentState, task: Task) -> set[str]:
        used = [self._of_tool.get(call.tool, "") for call in islice(state.calls(), _RECENT_CALLS)]
        # A bare answer, such as an order id, is about what was said before it.
        earlier = [entry.text for entry in state.transcript[-_RECENT_ENTRIES:] if isinstance(entry, Said)]
        return {*(self._meant(task.heard) or self._meant(earlier)), *used, *state.domains}

    def _meant(self, texts: list[str]) -> list[str]:
        text = "\n".join(texts)[:2000].casefold()
        said = set(words(text))
        hits = {name: len(said & telling) for name, telling in self._telling.items()}
        likeliest = [name for name in sorted(hits, key=hits.__getitem__, reverse=True)[:_LIKELIEST] if hits[name]]
        by_keyword = [
            n for n, domain in self._settings.domains.items() if any(k.casefold() in text for k in domain.keywords)
        ]
        return [*likeliest, *by_keyword]

    def tools_for(self, state: AgentState, task: Task) -> list[str]:
        if not self.are_used:
            return self._settings.tools
        in_play = self.in_play(state, task) | {""}
        return [name for name, domain in self._of_tool.items() if domain in in_play]

    def _description(self, name: str) -> str:
        given = self._settings.domains.get(name)
        own = [tool for tool, domain in self._of_tool.items() if domain == name]
        return (given and given.description) or ", ".join(own[:6])
