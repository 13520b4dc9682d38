"""`replyline trace`: one task's story, or a list to choose from."""

from zoneinfo import ZoneInfo

import typer

from gateway import display
from gateway.cli.basics import fail, with_store
from gateway.clock import Clock
from gateway.config import Config
from gateway.people import People
from gateway.phrases import phrases_in
from gateway.services import Services
from gateway.store import Store
from gateway.tracing import story, telling

_ADVICE = (
    "Give a task, ticket or approval id, a reference such as '#7K3Q', a whole channel_message_id, "
    "or an address such as wecom:zhangsan. Ids of tasks, messages and references are kept for 30 days."
)


def trace(config: Config, wanted: str, *, full: bool) -> None:
    settings = config.settings

    async def look(store: Store) -> tuple[Services, list[story.Story]]:
        # No agent and no channel: reading a log must not need a credential or a knowledge base.
        people, zone = People(settings.people, settings.teams, config.locate), ZoneInfo(settings.timezone)
        services = Services(config, store, Clock(), phrases_in(settings.locale), people, zone)
        return services, await story.matches(services, wanted)

    services, found = with_store(config, look)
    if not found:
        fail(f"Nothing matches {display.brief(telling.masked(wanted))}. {_ADVICE}", 1)
    if len(found) > 1 or ":" in wanted:
        for each in found:
            began = services.local(each.records[0][0])
            where = display.exact(each.conversation)
            typer.echo(f"{each.task or min(each.items)}  {began:%Y-%m-%d %H:%M:%S}  {where}  {telling.gist(each)}")
        return
    for at, kind, text in story.lines(found[0], full=full):
        moment = services.local(at).replace(tzinfo=None).isoformat(" ", "milliseconds" if full else "seconds")
        typer.echo(f"{moment}  {kind:<8}  {text}")
