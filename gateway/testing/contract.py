"""What every channel must do, as tests that a subclass inherits."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Collection
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import pytest
import pytest_asyncio
from structlog.processors import format_exc_info
from structlog.testing import capture_logs

from gateway.store import StoreUnavailable
from gateway.testing.platform import FakePlatform
from gateway.testing.scene import Scene
from gateway.testing.world import World

TestT = TypeVar("TestT")
_MALFORMED = (b"", b"{", b"[]", b"null", b'{"type": 5, "text": []}', b"<xml><a>", b"\xff\x00", b"[" * 5000)
#: The names of the tests that need each feature.
_NEEDING: dict[str, list[str]] = {}


def _needs(*features: str) -> Callable[[TestT], TestT]:
    def note(test: Any) -> Any:
        for feature in features:
            _NEEDING.setdefault(feature, []).append(test.__name__)
        return test

    return note


@pytest.mark.asyncio
class ChannelContract(ABC):
    """Subclass it under a name that starts with `Test`, and supply `platform`."""

    #: What the platform does not have. The tests that need it are not collected.
    lacks: ClassVar[Collection[str]] = ()

    def __init_subclass__(cls) -> None:
        if unknown := set(cls.lacks) - set(_NEEDING):
            raise ValueError(f"{cls.__name__}.lacks has {sorted(unknown)}; choose from {sorted(_NEEDING)}")
        for feature in cls.lacks:
            for name in _NEEDING[feature]:
                setattr(cls, name, None)

    @abstractmethod
    def platform(self) -> FakePlatform:
        """A new fake, not yet started."""

    async def deliver_raw(self, platform: Any, body: bytes) -> None:
        """Hand over bytes in place of a message. Override it to sign them, or to put them on a socket."""
        async with platform.world.http.post(platform.webhook, data=body) as response:
            assert response.status < 500

    @pytest_asyncio.fixture
    async def scene(self, tmp_path: Path) -> AsyncIterator[Scene]:
        with capture_logs([format_exc_info]) as logs:
            async with World(tmp_path) as world:
                scene = Scene(world, self.platform())
                await scene.start()
                yield scene
        crashes = [entry.get("exception", "") for entry in logs if entry["event"].endswith(".crashed")]
        assert not crashes, crashes[0]

    @_needs("acknowledgement")
    async def test_a_message_is_acknowledged_only_after_its_commit(
        self, scene: Scene, monkeypatch: pytest.MonkeyPatch
    ) -> None:
        accept, reached, may_commit = scene.store.accept, asyncio.Event(), asyncio.Event()

        async def slow(*arguments: Any, **named: Any) -> Any:
            reached.set()
            await may_commit.wait()
            return await accept(*arguments, **named)

        monkeypatch.setattr(scene.store, "accept", slow)
        delivery = asyncio.create_task(scene.platform.deliver(scene.user, "echo 1"))
        await scene.world.until(reached.is_set)
        early, _ = await asyncio.wait([delivery], timeout=0.05)
        may_commit.set()

        assert not early, "the platform had its answer before the message was stored"
        assert await delivery
        await scene.until_answered("1")

    async def test_a_failed_commit_loses_nothing(self, scene: Scene, monkeypatch: pytest.MonkeyPatch) -> None:
        async def fail_once(*_: Any, **__: Any) -> None:
            patch.undo()
            raise StoreUnavailable("the disk is full")

        with monkeypatch.context() as patch:
            patch.setattr(scene.store, "accept", fail_once)
            # A platform repeats only what was not acknowledged. Otherwise it is the channel that must try again.
            if not await scene.platform.deliver(scene.user, "echo 1", message_id="7001"):
                assert await scene.platform.deliver(scene.user, "echo 1", message_id="7001")
            await scene.until_answered("1")

        assert scene.answers() == ["1"]

    async def test_a_duplicate_is_answered_once_even_after_a_restart(self, scene: Scene) -> None:
        await scene.echo("1", message_id="7001")
        await scene.echo("1", message_id="7001")
        await scene.world.restart()
        await scene.echo("1", message_id="7001")
        await scene.echo("2")

        assert scene.answers() == ["1", "2"]

    async def test_the_same_words_twice_are_two_messages(self, scene: Scene) -> None:
        await scene.echo("1")
        await scene.echo("1")

        await scene.world.until(lambda: scene.answers() == ["1", "1"])

    @_needs("quotes")
    async def test_a_quote_decides_the_request_that_it_names(self, scene: Scene) -> None:
        first, _ = await scene.request("order1"), await scene.request("order2")

        await scene.platform.say(scene.user, "ok", quote=first)
        assert scene.paid() == [], "someone who is no approver was obeyed"
        await scene.platform.say(scene.approver, "ok", quote=first)
        await scene.until_paid()

        assert scene.paid() == ["order1"]

    @_needs("verified senders")
    async def test_a_typed_reference_decides_and_a_bare_yes_is_not_guessed_at(self, scene: Scene) -> None:
        first, _ = await scene.request("order1"), await scene.request("order2")

        await scene.platform.say(scene.approver, "ok")
        assert scene.paid() == []
        await scene.platform.say(scene.approver, f"ok {first.reference}")
        await scene.until_paid()

        assert scene.paid() == ["order1"]

    @_needs("buttons")
    async def test_a_button_decides_its_own_request_once(self, scene: Scene) -> None:
        first, second = await scene.card("order1"), await scene.card("order2")

        for card, answer in ((second, "no"), (second, "ok"), (first, "ok"), (first, "ok")):
            await scene.platform.click(scene.approver, card, answer)
            await scene.world.settle()
        await scene.until_paid()

        assert scene.paid() == ["order1"]

    async def test_long_text_arrives_whole_and_in_order(self, scene: Scene) -> None:
        def read() -> str:
            return "".join("".join(scene.platform.texts(scene.user)).split())

        await scene.platform.deliver(scene.user, "recite")
        await scene.world.until(lambda: len(read()) >= len(scene.long_text), step=0.1)
        await scene.world.settle()

        whole = read() == scene.long_text  # compared apart, or a failure would print it all
        assert whole, f"{len(read())} characters arrived for {len(scene.long_text)}, or in another order"

    @_needs("token")
    async def test_a_dead_token_is_replaced(self, scene: Scene) -> None:
        await scene.echo("1")

        scene.platform.revoke_token()
        await scene.echo("2")

        assert scene.answers() == ["1", "2"]

    @_needs("throttling")
    async def test_a_throttled_answer_arrives_later_and_once(
        self, scene: Scene, monkeypatch: pytest.MonkeyPatch
    ) -> None:
        assert scene.world.gateway
        channel, tries = scene.world.gateway.services.channels["tested"], []
        send = channel.send

        async def throttled(message: Any) -> Any:
            # Only while it sends: a platform that is polled must still hand over the message.
            tries.append(message.id)
            scene.platform.down = len(tries) <= 2
            try:
                return await send(message)
            finally:
                scene.platform.down = False

        monkeypatch.setattr(channel, "send", throttled)
        await scene.echo("1")

        assert scene.answers() == ["1"]
        assert tries == tries[:1] * 3, "while `down` is set, the fake must refuse every send"

    async def test_malformed_input_harms_nothing(self, scene: Scene) -> None:
        for body in _MALFORMED:
            await self.deliver_raw(scene.platform, body)

        await scene.echo("1")

        assert len(scene.platform.received) == 1

    @_needs("socket")
    async def test_a_dropped_socket_is_replaced(self, scene: Scene) -> None:
        await self._survives(scene, scene.platform.drop)

    @_needs("socket", "disconnect")
    async def test_a_socket_told_to_disconnect_is_replaced(self, scene: Scene) -> None:
        await self._survives(scene, scene.platform.disconnect)

    @_needs("socket")
    async def test_a_silently_dead_socket_is_replaced(self, scene: Scene) -> None:
        await self._survives(scene, scene.platform.go_deaf)

    async def _survives(self, scene: Scene, mishap: Callable[[], Any]) -> None:
        await scene.echo("1")
        old = await scene.platform.connection()

        await mishap()

        assert await scene.while_time_passes(scene.platform.connection()) is not old
        await scene.echo("2")
        assert scene.answers() == ["1", "2"]
