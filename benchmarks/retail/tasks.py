"""Reads the tasks of a τ-bench retail folder."""

import json
from dataclasses import dataclass


@dataclass
class Task:
    id: str
    #: What the customer knows and wants.
    brief: str
    #: The reference calls, as (tool, arguments).
    calls: list[tuple[str, dict]]


def read_tasks(folder):
    tasks = []
    for task in json.loads((folder / "tasks.json").read_bytes()):
        told = task["user_scenario"]["instructions"]
        parts = [told[part] for part in ("known_info", "unknown_info", "reason_for_call", "task_instructions")]
        calls = [(action["name"], action["arguments"]) for action in task["evaluation_criteria"]["actions"]]
        tasks.append(Task(task["id"], "\n".join(filter(None, parts)), calls))
    return tasks
