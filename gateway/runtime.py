"""Builds a running gateway from a configuration, and takes it down in order."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import aiohttp
import structlog
from aiohttp import web

from agents.agent import Agent, Shared
from agents.knowledge import Knowledge
from agents.model import Model
from agents.tools.sources.base import Connections
from agents.tools.tool import Tool
from channels.registry import channel_class
from gateway import schedules, server
from gateway.api.channel import ApiChannel
from gateway.backoff import backoff
from gateway.chaos import unreliable
from gateway.clock import Clock
from gateway.config import Config, ConfigError
from gateway.credentials import Credential
from gateway.frustration import Scorer
from gateway.intake import ChannelHost
from gateway.metrics import alerts, counting
from gateway.outbox.pacing import Pacer
from gateway.people import People
from gateway.phrases import phrases_in
from gateway.places import API
from gateway.retention.forgetting import keep_forgetting
from gateway.retention.sweeping import keep_sweeping
from gateway.rollout.comparing import Comparer
from gateway.scheduler import Scheduler
from gateway.services import Services
from gateway.store import StoreUnavailable, archive, locks, open_store
from gateway.tracing.watching import watch
from gateway.values import OwnValues

DRAIN_SECONDS = 7.0
#: A job is restarted quickly so many times in a row. The count starts again once it has run for so many seconds.
_QUICK_RESTARTS, _HEALTHY_RUN = 5, 60.0
Job = Callable[[], Coroutine[Any, Any, None]]
log = structlog.get_logger()


@dataclass
class Gateway:
    services: Services
    scheduler: Scheduler
    url: str


@asynccontextmanager
async def running(
    config: Config,
    clock: Clock | None = None,
    *,
    extend: Callable[[web.Application, Services], None] | None = None,
    drain_seconds: float = DRAIN_SECONDS,
    chaos: bool = False,
) -> AsyncIterator[Gateway]:
    """Serve until the block ends. `extend` may add routes."""
    settings = config.settings
    async with assembled(config, clock, serving=True) as (services, scheduler), AsyncExitStack() as stack:
        stack.push_async_callback(scheduler.drain, drain_seconds)

        if chaos:
            log.warning("chaos.on", effect="tools are delayed, and one in ten of their responses is dropped")
            for tool in services.tools.values():
                tool.source = tool.source and unreliable(tool.source, services.clock)
        services.observers.append(counting.count)
        jobs = _background_jobs(services, scheduler)
        if settings.rollouts:
            jobs["rollouts"] = await _start_comparing(services, scheduler)
        app = server.application(services, scheduler)
        if extend:
            extend(app, services)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, settings.server.host, settings.server.port, backlog=2048).start()
        if services.store.shared:
            scheduler.elsewhere |= {name for name, each in services.channels.items() if each.listeners == "sender"}
        await scheduler.scan()

        tasks = [asyncio.create_task(_keep_running(name, job, services.clock)) for name, job in jobs.items()]
        stack.push_async_callback(_cancel, tasks)
        host, port = runner.addresses[0][:2]
        yield Gateway(services, scheduler, f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


@asynccontextmanager
async def assembled(
    config: Config, clock: Clock | None = None, *, serving: bool = False
) -> AsyncIterator[tuple[Services, Scheduler]]:
    """Every part, with nothing running. A command can use it beside a gateway that is serving."""
    settings = config.settings
    async with AsyncExitStack() as stack:
        store = await open_store(settings.store, config.folder, serving=serving)
        stack.push_async_callback(store.close)
        await archive.refuse_if_unfinished(store)
        people, timezone = People(settings.people, settings.teams, config.locate), ZoneInfo(settings.timezone)
        services = Services(config, store, clock or Clock(), phrases_in(settings.locale), people, timezone)
        watch(services, stack)
        scheduler = Scheduler(services)
        await _add_agents(services, stack)
        _add_channels(services, scheduler, stack)
        yield services, scheduler


async def _add_agents(services: Services, stack: AsyncExitStack) -> None:
    settings, clock = services.config.settings, services.clock
    connections = Connections(services.config.folder)
    stack.push_async_callback(connections.close)
    http = connections.shared("tokens", lambda: aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)))
    for name, credential in settings.credentials.items():
        services.credentials[name] = Credential(credential, http, OwnValues(name, services, "credential"))
    tools = services.tools
    tools |= {name: Tool(name, tool, connections, services.credentials, clock) for name, tool in settings.tools.items()}
    models = {name: Model(model, clock) for name, model in settings.models.items()}
    services.models, services.scorer = models, Scorer(settings.frustration, models)
    for model in models.values():
        stack.push_async_callback(model.close)
    for name, model in models.items():
        model.fallback = models.get(settings.models[name].fallback or "")
    shared = Shared(settings.agents, tools, settings.workflows, models, services.agents, clock)
    for name, agent in settings.agents.items():
        if knowledge := agent.knowledge and Knowledge(agent.knowledge, services.config.folder):
            stack.push_async_callback(knowledge.close)
            with knowledge_faults(name):
                await knowledge.load()
        services.agents[name] = Agent(name, shared, knowledge or None)


@contextmanager
def knowledge_faults(agent: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ConfigError(f"agents.{agent}.knowledge.folder: {error}") from None


def _add_channels(services: Services, scheduler: Scheduler, stack: AsyncExitStack) -> None:
    for name, settings in services.config.channels.items():
        # A pool each, so that one platform's outage starves no other.
        http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=256),
            timeout=aiohttp.ClientTimeout(total=10),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        stack.push_async_callback(http.close)
        channel = channel_class(settings.type)(settings, ChannelHost(name, services, scheduler, http))
        stack.push_async_callback(channel.close)
        services.channels[name] = channel
        services.pacers[name] = Pacer(
            channel.rates if settings.rate_limit else (), services.clock, lambda: services.store.nodes
        )
    services.channels[API] = ApiChannel(services, scheduler)
    services.pacers[API] = Pacer((), services.clock)


def _background_jobs(services: Services, scheduler: Scheduler) -> dict[str, Job]:
    jobs: dict[str, Job] = {
        "scan": scheduler.keep_scanning,
        "tidy": scheduler.keep_tidying,
        "alerts": partial(alerts.keep_watch, services, scheduler),
        "forget": partial(keep_forgetting, services, scheduler),
        "retention": partial(keep_sweeping, services, scheduler),
    }
    for name in services.channels:
        jobs[f"listen/{name}"] = partial(_listen, name, services, scheduler)
    for name in services.config.settings.schedules:
        jobs[f"cron/{name}"] = partial(schedules.keep_firing, name, services, scheduler)
    return jobs


async def _start_comparing(services: Services, scheduler: Scheduler) -> Job:
    comparer = Comparer(services, scheduler)
    await comparer.refresh()
    services.observers.append(comparer.observe)
    services.around_turn = comparer.turn
    return comparer.keep_up


async def _listen(name: str, services: Services, scheduler: Scheduler) -> None:
    channel = services.channels[name]
    if channel.listeners == "all" or not services.store.shared:
        await channel.listen()
        return
    try:
        async with locks.lease(services.store, f"listen/{name}"):
            scheduler.elsewhere.discard(name)
            await channel.listen()
    finally:
        if channel.listeners == "sender":
            scheduler.give_up_channel(name)


async def _keep_running(name: str, job: Job, clock: Clock) -> None:
    failures = 0
    while True:
        began = clock.now()
        try:
            return await job()
        except StoreUnavailable as error:
            log.warning("store.unavailable", job=name, reason=str(error))
        except Exception:
            log.exception("job.crashed", job=name)
        failures = 0 if clock.now() - began > _HEALTHY_RUN else failures + 1
        await clock.sleep(backoff(failures, longest=30 if failures > _QUICK_RESTARTS else 2))


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=1)
