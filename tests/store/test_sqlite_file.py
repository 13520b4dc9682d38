import sqlite3
from contextlib import closing

import pytest

from gateway.store import StoreRefused, open_store

URL = "sqlite:///store.db"


async def test_a_second_server_on_one_file_is_refused(tmp_path):
    first = await open_store(URL, tmp_path)

    with pytest.raises(StoreRefused, match="another Replyline process"):
        await open_store(URL, tmp_path)
    await first.close()


@pytest.mark.parametrize(
    ("change", "message"), [("PRAGMA user_version=99", "has format 99"), ("PRAGMA application_id=1", "another program")]
)
async def test_a_newer_or_foreign_file_is_refused_untouched(tmp_path, change, message):
    await (await open_store(URL, tmp_path)).close()
    with closing(sqlite3.connect(tmp_path / "store.db")) as db:
        db.execute(change)
    before = (tmp_path / "store.db").read_bytes()

    with pytest.raises(StoreRefused, match=message):
        await open_store(URL, tmp_path)

    assert (tmp_path / "store.db").read_bytes() == before
