"""The `replyline` command. Each command imports what it needs, so that `--help` is quick."""

import gc
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from gateway.cli import tools

ConfigFile = Annotated[Path, typer.Option("--config", "-c", metavar="FILE", help="The configuration.")]
Language = Annotated[Literal["zh-CN", "en"], typer.Option(help="The language of the chats.")]
DEFAULT_FILE = Path("gateway.yaml")

app = typer.Typer(
    help="A durable gateway between a company's agent and its chat channels.",
    add_completion=False,
    context_settings={"help_option_names": ["--help", "-h"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they would print local variables, and so secrets
)
app.add_typer(tools.app, name="tools")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"replyline {version('replyline')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    config: ConfigFile = DEFAULT_FILE,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    context.default_map = {context.invoked_subcommand or "": {"config": config}}  # -c may come first, too


@app.command()
def demo(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 0,
    locale: Language = "zh-CN",
) -> None:
    """Try a refund and a hand-over in the browser. It needs no key and no account.

    With MODEL_BASE_URL, MODEL_NAME and MODEL_KEY set, that model answers what the workflows do not cover.
    """
    from gateway.cli import demoing

    demoing.run(port, locale)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it is not there.")],
    template: Annotated[str, typer.Option(metavar="NAME", help="The starter project.")] = "after-sales",
    locale: Language = "zh-CN",
) -> None:
    """Write a starter project. No file is ever overwritten."""
    from gateway.cli import basics, starters

    try:
        starters.write_project(folder, template, locale)
    except starters.NotWritten as error:
        basics.fail(str(error), 2)
    typer.echo(f"Wrote the {template} project. Its README.md says what to try after:\n")
    typer.echo(f"  cd {shlex.quote(str(folder))}\n  replyline serve")


@app.command()
def serve(
    config: ConfigFile = DEFAULT_FILE,
    chaos: Annotated[bool, typer.Option("--chaos", help="Rehearse: delay tools and drop some responses.")] = False,
) -> None:
    """Run the gateway. It drains and exits 0 on SIGTERM."""
    from gateway.cli import basics, serving

    serving.serve(basics.configuration(config), chaos=chaos)


@app.command()
def chat(
    config: ConfigFile = DEFAULT_FILE,
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="Defaults to the first.")] = None,
    user: Annotated[str, typer.Option("--as", metavar="ID", help="Your id on its channel.")] = "you@example.com",
    spend: Annotated[bool, typer.Option("--spend-refresh-tokens", help="Let tools use them up.")] = False,
) -> None:
    """Talk to an agent in the terminal, on a temporary store and with no channel started. Tools are really called.

    What approvers and staff receive is shown too. Answer as one of them with, for example, @li ok.
    """
    from gateway.cli import basics, chatting

    raise typer.Exit(0 if chatting.run(basics.configuration(config), agent, user, may_spend_tokens=spend) else 1)


@app.command()
def check(
    config: ConfigFile = DEFAULT_FILE,
    live: Annotated[bool, typer.Option("--live", help="Also try every credential. No message is sent.")] = False,
) -> None:
    """Validate the configuration, its tool contracts and its workflows."""
    from gateway.cli import checking

    raise typer.Exit(0 if checking.check(config, is_live=live) else 1)


@app.command()
def inspect(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE.eml...]")] = None,
    timezone: Annotated[str, typer.Option(help='The zone of "yesterday" and 上个月.')] = "Asia/Shanghai",
) -> None:
    """Show how input is understood, one JSON line each. It needs no configuration.

    With no files, it reads JSON lines such as {"text": "hurry up"} from standard input.
    """
    from gateway.cli import inspecting

    raise typer.Exit(0 if inspecting.run(files or [], timezone) else 1)


@app.command()
def writes(state: Annotated[Literal["on", "off"], typer.Argument()], config: ConfigFile = DEFAULT_FILE) -> None:
    """Stop or allow every write, at once and on every node. Answers and hand-offs go on."""
    from gateway import switch
    from gateway.cli import basics

    basics.with_store(basics.configuration(config), partial(switch.set_writes, on=state == "on"), may_create=True)
    typer.echo(f"Writes are {state}.")


@app.command()
def rollout(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="A key under `rollouts`.")],
    action: Annotated[Literal["status", "advance", "back"], typer.Argument()] = "status",
    config: ConfigFile = DEFAULT_FILE,
) -> None:
    """Show how a candidate agent compares, give it the next share of conversations, or roll it back."""
    from gateway.cli import basics, rolling

    typer.echo(rolling.act(basics.configuration(config), agent, action))


@app.command()
def schema(markdown: Annotated[bool, typer.Option("--markdown", help="As tables, for reading.")] = False) -> None:
    """Print the configuration's JSON Schema, for an editor."""
    from gateway.config import schema

    typer.echo(schema.reference() if markdown else schema.for_editors())


@app.command()
def link(
    person: Annotated[str, typer.Argument(metavar="PERSON", help="A key under `people`.")],
    config: ConfigFile = DEFAULT_FILE,
    days: Annotated[int, typer.Option(min=1, max=365, help="How long it works.")] = 30,
    url: Annotated[str | None, typer.Option(help="Where browsers reach it. Defaults to server.public_url.")] = None,
) -> None:
    """Print the link to an approver's or staff member's web chat. Whoever holds it is that person."""
    from gateway.cli import basics, linking

    typer.echo(linking.link(basics.configuration(config), person, days, url))


@app.command()
def forget(
    address: Annotated[str, typer.Argument(metavar="ADDRESS", help="<channel name>:<user id>")],
    config: ConfigFile = DEFAULT_FILE,
) -> None:
    """Erase one person's words, names, files and memories for good. Who decided what stays on record.

    While they have an open request or ticket, it erases nothing, lists those and exits 1.
    """
    from gateway.cli import basics, data

    data.forget(basics.configuration(config), address)


@app.command()
def backup(file: Annotated[Path, typer.Argument(metavar="FILE")], config: ConfigFile = DEFAULT_FILE) -> None:
    """Write the whole store to a new file. The gateway may be serving."""
    from gateway.cli import basics, data

    data.backup(basics.configuration(config), file)


@app.command()
def restore(file: Annotated[Path, typer.Argument(metavar="FILE")], config: ConfigFile = DEFAULT_FILE) -> None:
    """Fill an empty store, SQLite or Redis, from a backup of either."""
    from gateway.cli import basics, data

    data.restore(basics.configuration(config), file)


@app.command()
def trace(
    wanted: Annotated[str, typer.Argument(metavar="ID")],
    config: ConfigFile = DEFAULT_FILE,
    full: Annotated[bool, typer.Option("--full", help="Every decision, argument, result, age and count.")] = False,
) -> None:
    """Tell one task's story in at most 20 lines. The gateway may be serving.

    ID is a task, ticket or approval id, a reference such as '#7K3Q', or a channel_message_id.
    An address, such as wecom:zhangsan, lists that person's latest tasks.
    """
    from gateway.cli import basics, tracing

    tracing.trace(basics.configuration(config), wanted, full=full)


@app.command()
def export(
    report: Annotated[Literal["approvals", "recovery"], typer.Argument()] = "approvals",
    config: ConfigFile = DEFAULT_FILE,
    form: Annotated[Literal["csv", "jsonl"], typer.Option("--format")] = "csv",
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="2026-01-01 or 2026-01-01T09:00.")] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="A date includes that whole day.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Instead of stdout.")] = None,
) -> None:
    """Write the approval audit, or each tool's recoveries by level. The gateway may be serving."""
    from gateway.cli import basics, exporting

    exporting.export(basics.configuration(config), report, form, since, until, output)


@app.command("eval")
def evaluate(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH...]", help="Defaults to cases/ beside the configuration.")
    ] = None,
    config: ConfigFile = DEFAULT_FILE,
    only: Annotated[str, typer.Option("--only", "-k", metavar="TEXT", help="The cases whose names hold this.")] = "",
    repeat: Annotated[int, typer.Option(min=1, max=100, metavar="K", help="Runs of each case, for pass^k.")] = 1,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Defaults to cases/baseline.json.")] = None,
    save: Annotated[bool, typer.Option("--save-baseline", help="Accept these results as the baseline.")] = False,
    no_model: Annotated[bool, typer.Option("--no-model", help="Run as if no model were configured.")] = False,
    writes: Annotated[bool, typer.Option("--allow-writes", help="Really make the writes that have no stub.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """The release gate: run the cases on a temporary store, with no channel started.

    It exits 1 on a regression from the baseline, and on a failure that the baseline does not know.
    """
    from gateway.cli import basics, evaluating

    options = evaluating.Options(paths or [], only, repeat, baseline, save, no_model, writes, as_json)
    raise typer.Exit(0 if evaluating.run(basics.configuration(config), options) else 1)


@app.command()
def record(
    id: Annotated[str, typer.Argument(metavar="ID", help="As for `trace`.")],
    config: ConfigFile = DEFAULT_FILE,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Defaults to a new file in cases/.")] = None,
    mask: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="A further name to mask. Repeatable.")] = None,
) -> None:
    """Turn a real conversation, up to the end of this task, into a case with personal data masked."""
    from gateway.cli import basics, replaying

    replaying.record(basics.configuration(config), id, output, mask or [])


@app.command()
def replay(
    id: Annotated[str, typer.Argument(metavar="ID", help="As for `trace`.")],
    config: ConfigFile = DEFAULT_FILE,
    model: Annotated[bool, typer.Option("--model", help="Ask the configured model, not the record.")] = False,
) -> None:
    """Run a task again on its recorded results and approvals. It exits 1 where today's configuration differs."""
    from gateway.cli import basics, replaying

    raise typer.Exit(0 if replaying.replay(basics.configuration(config), id, asks_model=model) else 1)


def main() -> None:
    gc.set_threshold(20_000)  # nearly all objects are freed by their counts, so looking often finds nothing
    try:
        app()
    except OSError as error:  # such as a full disk behind standard output
        sys.exit(f"replyline: {error}")
