"""The channel `api`, where the tasks of other systems and of schedules take place."""

import msgspec

from channels import Channel, ChannelSettings, Inbound, Outbound, Refused, SendResult, Sent
from channels.webhook import Webhook, message_event
from gateway.conversation import inputs
from gateway.conversation.offers import places_of
from gateway.places import API, Place
from gateway.scheduler import Scheduler
from gateway.services import Services
from gateway.store import Entry


class ApiChannel(Channel[ChannelSettings]):
    """A caller reads its answers from the conversation's log, so only those that are meant for people go anywhere."""

    settings_model = ChannelSettings
    max_size = Webhook.max_size
    notices = "never"

    def __init__(self, services: Services, scheduler: Scheduler) -> None:
        # It speaks to no platform, so it borrows no host.
        self.settings = ChannelSettings(type=API, rate_limit=False)
        self._services, self._scheduler = services, scheduler

    async def send(self, message: Outbound) -> SendResult:
        if to := message.context.get("to"):
            if not (places := places_of(self._services, to)):
                return Refused(f"{to} is no longer in the configuration")
            text = f"[{message.context['schedule']}] {message.text}"
            await notify(self._services, self._scheduler, places, text, message.id)
        return Sent()


async def notify(services: Services, scheduler: Scheduler, places: list[Place], text: str, key: str) -> None:
    """Once for each key."""
    for place in places:
        # Wrapped here, so that words which look like an event are never signed as one.
        to_system = isinstance(services.channels[place.channel], Webhook)
        bulletin = inputs.Bulletin(inputs.OUTSIDE, "", message_event(text, services.clock.now()) if to_system else text)
        await scheduler.deliver(place.key, f"api/{key}", msgspec.json.encode(bulletin).decode())


def task_place(agent: str, user: str, task: str) -> Place:
    return Place(API, user, "", f"{agent}/{task}")


async def start_task(
    services: Services, scheduler: Scheduler, place: Place, text: str, context: dict[str, str]
) -> None:
    """Once for each place."""
    task = place.thread.rpartition("/")[2]
    await services.store.put(Entry(_task_key(task), place.key))
    await say(services, scheduler, place, Inbound(id=task, sender=place.user, text=text, context=context))


async def find_task(services: Services, task: str) -> Place | None:
    key = await services.store.get(_task_key(task))
    return Place.of(key) if key else None


def _task_key(task: str) -> str:
    return f"api/task/{task}"


async def say(services: Services, scheduler: Scheduler, place: Place, inbound: Inbound) -> None:
    message = inputs.Message(inbound, round(services.clock.now(), 3))
    await scheduler.deliver(place.key, f"in/{inbound.id}", msgspec.json.encode(message).decode())
