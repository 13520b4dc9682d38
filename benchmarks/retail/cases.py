"""Runs the τ-bench retail tasks through `replyline eval`, with a model as the agent and a model as the customer.

Set MODEL_BASE_URL, MODEL_NAME and MODEL_KEY. CUSTOMER_MODEL_NAME names another model there for the customer.
Further options, such as --repeat 4 or --only "task 017", go to `replyline eval`.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

import yaml

from agents.tools.failure import ToolFailure
from benchmarks.retail.database import READS, WRITES
from benchmarks.retail.shop import RetailShop
from benchmarks.retail.tasks import read_tasks
from gateway.cli import app
from gateway.config.document import escaped

_HERE = "benchmarks.retail.cases"
_ENDPOINT = {"base_url": "${MODEL_BASE_URL}", "api_key": "${MODEL_KEY}", "model": "${MODEL_NAME}"}
#: The shop of the case that is running, and the one that its reference calls were made on.
_shops = {}


def start(folder, task):
    text = Path(folder, "db.json").read_bytes()
    _shops.update(actual=RetailShop(text), reference=RetailShop(text))
    for tool, arguments in next(each for each in read_tasks(Path(folder)) if each.id == task).calls:
        _shops["reference"].run(tool, arguments)


def database_fault():
    actual, expected = _shops["actual"].database.tables, _shops["reference"].database.tables
    wrong = [f"{table} {key}" for table, rows in expected.items() for key in rows if actual[table][key] != rows[key]]
    return f"the database differs in {', '.join(wrong)}" if wrong else None


def __getattr__(tool):
    """Each of the shop's tools, as a Python tool."""
    if tool not in (*READS, *WRITES):
        raise AttributeError(tool)

    def call(**arguments):
        status, body = _shops["actual"].run(tool, arguments)
        if status != 200:
            raise ToolFailure("not_found" if status == 404 else "refused", body, status=str(status))
        return json.loads(body)

    return call


def write_project(folder, project):
    tools = yaml.safe_load(Path(__file__).with_name("tools.yaml").read_bytes())
    for name, tool in tools.items():
        del tool["http"]
        tool |= {"python": f"{_HERE}:{name}", "access": "read" if name in READS else "write"}
    policy = escaped((folder / "policy.md").read_text(encoding="utf-8"))
    customer = {"model": "${CUSTOMER_MODEL_NAME}"} if os.environ.get("CUSTOMER_MODEL_NAME") else {}
    config = {
        "locale": "en",
        "models": {"default": _ENDPOINT, "customer": _ENDPOINT | customer},
        "people": {"staff": {"teams": ["support"], "addresses": ["desk:staff"]}},
        "channels": {"web": {"type": "web"}, "desk": {"type": "web"}},
        "tools": tools,
        "agents": {"retail": {"instructions": policy, "tools": list(tools), "few_tools": 16, "max_rounds": 30}},
    }
    cases = [
        {
            "name": f"task {task.id:0>3}",
            "model": "required",
            "setup": {"python": f"{_HERE}:start", "arguments": {"folder": str(folder.absolute()), "task": task.id}},
            "customer": escaped(task.brief),
            "expect": {"check": f"{_HERE}:database_fault", "legal": False, "handoff": "any"},
        }
        for task in read_tasks(folder)
    ]
    (project / "cases").mkdir()
    for file, data in (("gateway.yaml", config), ("cases/retail.yaml", {"cases": cases})):
        (project / file).write_text(yaml.safe_dump(data, allow_unicode=True, sort_keys=False), encoding="utf-8")
    return project / "gateway.yaml"


def main():
    parser = argparse.ArgumentParser(prog=f"python -m {_HERE}", description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path, help="holds db.json, policy.md and tasks.json")
    options, for_eval = parser.parse_known_args()
    if missing := [name for name in ("db.json", "policy.md", "tasks.json") if not (options.folder / name).is_file()]:
        parser.error(f"{options.folder} lacks {', '.join(missing)}")
    if unset := [name for name in ("MODEL_BASE_URL", "MODEL_NAME", "MODEL_KEY") if name not in os.environ]:
        parser.error(f"set {', '.join(unset)}")
    with tempfile.TemporaryDirectory() as project:
        # The writes reach only the shop in this process.
        app(["eval", "-c", str(write_project(options.folder, Path(project))), "--allow-writes", *for_eval])


if __name__ == "__main__":
    main()
