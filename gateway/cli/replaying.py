"""`replyline replay` and `replyline record`. Both only read the real store."""

from pathlib import Path

import typer

from gateway.cli import basics
from gateway.config import Config
from gateway.config.writing import as_yaml
from gateway.conversation.events import Introduced
from gateway.display import brief
from gateway.evaluation import replaying
from gateway.evaluation.masking import Mask
from gateway.evaluation.recording import NotRecorded, Recording, recording_of
from gateway.evaluation.running import without_models
from gateway.runtime import assembled

_HEADER = "# From a real conversation, masked by patterns. Read it before you commit it, and add what it must say.\n"
#: The rest of a case holds only the configuration's own names.
_PERSONAL = ("sender", "group", "customer_id", "stubs")


def replay(config: Config, id: str, *, asks_model: bool) -> bool:
    """Whether it would go the same way today."""
    if asks_model and not config.settings.models:
        basics.fail("--model needs a model under `models`", 2)
    result = basics.run(replaying.replay(_recording(config, id), config, asks_model=asks_model))
    for side, text in result.steps:
        for index, line in enumerate(text.split("\n")):
            shown = f"{side} {'  ' if index and not line.startswith('call ') else ''}{brief(line, 2000)}"
            typer.secho(shown, fg={"-": "red", "+": "green"}.get(side))
    for wanted in dict.fromkeys(result.unanswered):
        typer.echo(f"The record has no answer from {brief(wanted, 500)}")
    if result.earlier:
        typer.echo(f"Places where the conversation differs before this task: {result.earlier}")
    typer.echo("It differs: - happened then, + would happen today." if result.differs else "It would go the same way.")
    return not result.differs


def record(config: Config, id: str, file: Path | None, further: list[str]) -> None:
    recording = _recording(config, id)
    case, masked = recording.case, _mask_in_place(recording, config, further)
    file = file or config.folder / "cases" / f"{case['name'].replace(' ', '-')}.yaml"
    text = as_yaml({"cases": [case]})
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as written:
            written.write(_HEADER + text)
    except OSError as error:
        basics.fail(f"cannot write {file}: {error.strerror}; name another file with -o", 2)
    typer.echo(f"Wrote {file}, with {masked} values masked. Patterns can miss a name, so read it first.")


def _mask_in_place(recording: Recording, config: Config, further: list[str]) -> int:
    """Gives the number of values that were masked."""
    case, mask = recording.case, Mask()
    for name in [*further, *(event.name for event in recording.log if isinstance(event, Introduced))]:
        mask.add("name", name)
    listed = {address.partition(":")[2] for person in config.settings.people.values() for address in person.addresses}
    for key in ("sender", "group", "customer_id"):
        if key in case and case[key] not in listed:  # staff keep their address, which decides what they may do
            mask.add("id", case[key].partition(":")[2] or case[key])
    parts = [(case, key) for key in _PERSONAL if key in case]
    parts += [(turn, key) for turn in case["turns"] for key in ("user", "text", "about") if key in turn]
    parts += [(call, "arguments") for call in case["expect"]["calls"]]
    parts = [(holder, key) for holder, key in parts if key != "sender" or holder[key] not in listed]
    for holder, key in parts:
        mask.learn(holder[key])
    for (holder, key), masked in zip(parts, mask.applied([holder[key] for holder, key in parts]), strict=True):
        holder[key] = masked
    return mask.count


def _recording(config: Config, id: str) -> Recording:
    async def read() -> Recording:
        async with assembled(without_models(config)) as (services, _):
            return await recording_of(services, id)

    basics.require_store(config)
    try:
        return basics.run(read())
    except NotRecorded as error:
        basics.fail(f"cannot use {brief(id)}: {error}", 2)
