"""Model calls and prompt tokens per finished task, beside a plain loop that sends all tools and all history."""

import asyncio
import inspect
import logging
import math
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import structlog
import yaml

from agents.knowledge.words import words
from agents.prompt import to_json
from agents.tools.arguments import offered_schema
from agents.tools.schemas import without_extensions
from agents.tools.sources.python import load_function
from gateway import testing
from gateway.cli.starters import write_project
from gateway.config import load
from tests.fakes.mail import FakeMail
from tests.fakes.model import FakeModel, calls
from tests.fakes.web import FakeWeb

#: The channel, the user, and the customer whom the back end knows.
USERS = {
    "after-sales": ("web", "buyer", "web:buyer"),
    "pre-sales": ("mail", "you@example.com", "C001"),
    "inventory": ("desk", "chen", ""),
}
SECONDS_BETWEEN_TURNS = 40


class Outcome(NamedTuple):
    template: str
    task: dict
    finished: bool
    prompts: list[int]


def tokens(request):
    """The rule: in the compact JSON of messages and tools, four ASCII characters or one other make a token."""
    text = to_json([request["messages"], request.get("tools", [])])
    plain = sum(map(str.isascii, text))
    return math.ceil(plain / 4) + len(text) - plain


class Script:
    """The model of both sides. It starts the task's workflow if that is offered, and else plays the turn's calls."""

    def __init__(self):
        self.prompts = []

    def begin(self, task, turn):
        self._start, self._turn, self._rounds = f"start_{task.get('workflow')}", turn, list(turn.get("calls", ()))

    def answer(self, request):
        self.prompts.append(tokens(request))
        offered, last = {tool["function"]["name"] for tool in request.get("tools", ())}, request["messages"][-1]
        assert not (last["role"] == "tool" and last["content"].startswith('{"error"')), last
        if self._start in offered:
            return calls((self._start, {}))
        while self._rounds:
            wanted = [
                (name, arguments)
                for name, given in self._rounds.pop(0).items()
                for arguments in (given if isinstance(given, list) else [given])
                if name != "search_faq" or name in offered  # Replyline searches before it asks the model
            ]
            if wanted:
                return calls(*wanted)
        return {"role": "assistant", "content": self._turn["answer"]}

    def outcome(self, template, task, last_answer):
        prompts, self.prompts = self.prompts, []
        return Outcome(template, task, task.get("expect", task["turns"][-1]["answer"]) in last_answer, prompts)


async def with_replyline(template, tasks, folder):
    script, (channel, user, _), outcomes = Script(), USERS[template], []
    async with testing.World(folder) as world:
        model = await world.serve(FakeModel())
        model.script = lambda _: script.answer(model.requests[-1])
        world.config |= yaml.safe_load((folder / "gateway.yaml").read_bytes())
        world.config |= {"server": {"host": "127.0.0.1", "port": 0}, "models": {"default": model.config()}}
        for name in list(world.config["channels"]):
            await world.add(name, FakeMail() if name == "mail" else FakeWeb(visitors=False))
        await world.start()
        platform = getattr(world, channel)
        for task in tasks:
            for turn in task["turns"]:
                script.begin(task, turn)
                await world.advance(SECONDS_BETWEEN_TURNS)
                in_thread = platform.last(user) if channel == "mail" and platform.to(user) else None
                known = len(platform.to(user))
                await platform.say(user, turn["say"], quote=in_thread)
            if approver := task.get("approver"):
                await world.advance(SECONDS_BETWEEN_TURNS)
                await world.desk.say(approver, "ok")
            outcomes.append(script.outcome(template, task, "\n".join(platform.texts(user)[known:])))
    return outcomes


def schema(**types):
    return {"type": "object", "properties": {name: {"type": types[name]} for name in types}, "required": list(types)}


def plain_tools(settings, agent, folder, customer):
    """By name: the description, the parameters and the function."""

    def bound(contract):
        function = load_function(contract.python, folder)
        given = dict.fromkeys(contract.bind, customer)
        if "idempotency_key" in inspect.signature(function).parameters:
            return lambda **arguments: function(**arguments, **given, idempotency_key=to_json(arguments))
        return lambda **arguments: function(**arguments, **given)

    def search_faq(query):
        entries = [entry for file in folder.glob("faq/*.md") for entry in file.read_text("utf-8").split("## ")]
        return max(entries, key=lambda entry: len(set(words(entry)) & set(words(query))))

    tools = {
        name: (contract.description, without_extensions(offered_schema(contract)), bound(contract))
        for name, contract in settings.tools.items()
        if not (settings.customers and name == settings.customers.lookup)
    }
    if agent.knowledge:
        tools["search_faq"] = ("Search the FAQ.", schema(query="string"), search_faq)
    if "quote" in settings.workflows:  # the template prices in a hook, which a plain loop lacks
        price = partial(load_function("sales.py:quote_draft", folder), customer)
        tools["quote_draft"] = ("Price a quantity, in yuan.", schema(sku="string", quantity="integer"), price)
    return tools


async def with_plain_loop(template, tasks, folder):
    settings, script, outcomes = load(folder / "gateway.yaml").settings, Script(), []
    (agent,) = settings.agents.values()
    tools = plain_tools(settings, agent, folder, USERS[template][2])
    offers = [
        {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}
        for name, (description, parameters, _) in tools.items()
    ]
    messages = [{"role": "system", "content": agent.instructions}]
    for task in tasks:
        for turn in task["turns"]:
            script.begin(task, turn)
            messages.append({"role": "user", "content": turn["say"]})
            while messages[-1]["role"] != "assistant":
                messages.append(script.answer({"messages": messages, "tools": offers}))
                for made in messages[-1].get("tool_calls", ()):
                    result = tools[made["function"]["name"]][2](**yaml.safe_load(made["function"]["arguments"]))
                    messages.append({"role": "tool", "tool_call_id": made["id"], "content": to_json(result)})
        outcomes.append(script.outcome(template, task, messages[-1]["content"]))
    return outcomes


async def run(side, cases):
    outcomes = []
    for template, conversations in cases.items():
        for tasks in conversations:
            with tempfile.TemporaryDirectory() as folder:
                write_project(Path(folder), template, "zh-CN")
                outcomes += await side(template, tasks, Path(folder))
    return outcomes


def figures(outcomes):
    """What an unfinished task has spent counts too."""
    finished = sum(outcome.finished for outcome in outcomes)
    prompts = [size for outcome in outcomes for size in outcome.prompts]
    return finished, len(prompts) / finished, sum(prompts) / finished


def report(ours, plain):
    groups = {
        "Covered by a workflow": lambda outcome: "workflow" in outcome.task,
        "Not covered": lambda outcome: "workflow" not in outcome.task,
        "Together": lambda _: True,
    } | {name: lambda outcome, name=name: outcome.template == name for name in USERS}
    print("| Tasks | Finished | Calls | Share | Prompt tokens | Share |\n|---|---|---|---|---|---|")
    for title, belongs in groups.items():
        done, asked, spent = zip(*(figures(list(filter(belongs, side))) for side in (ours, plain)), strict=True)
        print(
            f"| {title}: {sum(map(belongs, ours))} | {done[0]} / {done[1]} "
            f"| {asked[0]:.2f} / {asked[1]:.2f} | {asked[0] / asked[1]:.0%} "
            f"| {spent[0]:.0f} / {spent[1]:.0f} | {spent[0] / spent[1]:.0%} |"
        )
    print("Each pair is Replyline / plain loop, per finished task. The target is a share of at most 50%.")
    for outcome in ours:
        if not outcome.finished:
            print(f"Unfinished: {outcome.task['turns'][0]['say']}")


if __name__ == "__main__":
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))
    logging.getLogger("mail.log").setLevel(logging.ERROR)  # the fake mail server's deprecation notices
    cases = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    report(asyncio.run(run(with_replyline, cases)), asyncio.run(run(with_plain_loop, cases)))
