import gzip
from contextlib import nullcontext

import pytest

from gateway.store import StoreRefused
from tests.retention.commands import replyline
from tests.world import REFUND_REQUEST


async def test_an_open_approval_moves_to_redis_and_back_while_serving(world, redis_url):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST, message_id="1")
    for number, url in enumerate((redis_url, "sqlite:///again.db")):
        file = world.folder / f"{number}.backup"
        assert (await replyline(world, "backup", file)).exit_code == 0
        assert file.stat().st_mode & 0o077 == 0
        await world.kill()
        world.config["store"] = url
        assert (await replyline(world, "restore", file)).exit_code == 0
        await world.start()
        await world.wecom.say("buyer", REFUND_REQUEST, message_id="1")
        assert len(world.wecom.to("buyer")) == 1

    await world.wecom.say("li", "ok", quote=world.wecom.last("li"))
    assert [refund["amount"] for refund in world.shop.refunds] == [300]


async def test_a_bad_file_or_a_used_store_is_refused_untouched(world):
    await world.start()
    await world.wecom.say("buyer", "你好")
    await world.kill()
    file = world.folder / "backup"
    await replyline(world, "backup", file)
    whole, database = file.read_bytes(), world.folder / "data/replyline.db"
    before = database.read_bytes()
    assert (await replyline(world, "backup", file)).exit_code == 2
    assert "not empty" in (await replyline(world, "restore", file)).output
    assert database.read_bytes() == before

    world.config["store"] = "sqlite:///new.db"
    lines = gzip.decompress(whole).splitlines(keepends=True)
    for content, why in (
        (whole[:-4], "cut off"),
        (gzip.compress(b"".join(lines[:-1])), "cut off"),
        (gzip.compress(b"".join([lines[0], *lines[2:]])), "damaged"),
        (b"hello", "not a Replyline backup"),
        (gzip.compress(b'{"replyline_backup": 99}\n'), "format 99"),
    ):
        file.write_bytes(content)
        refused = await replyline(world, "restore", file)
        assert (refused.exit_code, why in refused.output) == (1, True)
        assert not (world.folder / "new.db").exists()


async def test_an_interrupted_restore_is_not_served_resumed_or_backed_up(world, store_url, monkeypatch):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.kill()
    file, second = world.folder / "backup", world.folder / "second"
    await replyline(world, "backup", file)
    world.config["store"] = store_url.replace("replyline.db", "half.db")

    def fail_while_restoring(sentence):
        def show(_):
            if sentence.startswith("Restored"):
                raise OSError("the disk is gone")

        return nullcontext(show)

    with monkeypatch.context() as patch:
        patch.setattr("gateway.store.archive._BATCH_PARTS", 1)
        patch.setattr("gateway.cli.data.progress", fail_while_restoring)
        assert (await replyline(world, "restore", file)).exit_code == 1

    for command in (("restore", file), ("backup", second)):
        refused = await replyline(world, *command)
        assert (refused.exit_code, "has not finished" in refused.output) == (1, True)
    assert not second.exists()
    with pytest.raises(StoreRefused, match="has not finished"):
        await world.start()
