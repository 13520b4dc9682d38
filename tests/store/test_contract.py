"""What every back end promises."""

import asyncio

import pytest

from gateway.store import Commit, Conflict, Entry, open_store
from gateway.store.protocol import NEVER, StoredConversation, StoredEntry, StoredFile, StoredKey
from tests.fakes.redis import RedisCluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = asyncio.run(RedisCluster(tmp_path_factory.mktemp("cluster")).start())
    yield cluster
    asyncio.run(cluster.stop())


@pytest.fixture(params=["sqlite", "redis", "cluster"])
def url(request):
    if request.param == "sqlite":
        return "sqlite:///store.db"
    found = request.getfixturevalue(request.param)
    for server in getattr(found, "servers", ()):
        with server.client() as client:
            client.flushall()
    return found.url


@pytest.fixture
async def store(url, tmp_path):
    store = await open_store(url, tmp_path)
    for conversation in ("c", "other", "d", "open", "done"):
        assert await store.claim(conversation)
    yield store
    await store.close()


async def test_a_key_is_accepted_once_even_at_the_same_moment(store):
    results = await asyncio.gather(*(store.accept("c", key, "{}", 0) for key in "aabab"))

    accepted = [result for result in results if result]
    assert [pending.key for pending in accepted] == ["a", "b"]
    assert (await store.load("c")).inputs == accepted
    assert await store.accept("other", "a", "{}", 0)


async def test_a_commit_consumes_appends_and_sets_its_timer(store):
    pending = await store.accept("c", "a", "{}", 0)
    assert await store.due(0) == ["c"]

    await store.commit(
        Commit(conversation="c", version=0, events=["1", '"二"'], consumed=[pending.position], wake_at=50)
    )

    loaded = await store.load("c")
    assert (loaded.events, loaded.version, loaded.inputs) == (["1", '"二"'], 2, [])
    assert (await store.due(49), await store.due(50)) == ([], ["c"])
    assert await store.accept("c", "a", "{}", 0) is None


async def test_of_two_commits_for_one_version_one_is_stored_and_others_are_unharmed(store):
    commits = [Commit(conversation=key, version=0, events=[body]) for key, body in ("c1", "c2", "d3")]

    results = await asyncio.gather(*map(store.commit, commits), return_exceptions=True)

    assert [type(result) for result in results] == [type(None), Conflict, type(None)]
    assert ((await store.load("c")).events, (await store.load("d")).events) == (["1"], ["3"])


async def test_a_snapshot_stands_for_the_events_before_it(store):
    await store.commit(Commit(conversation="c", version=0, events=["1", "2"], snapshot="s"))
    await store.commit(Commit(conversation="c", version=2, events=["3"]))

    loaded, whole = await store.load("c"), await store.load("c", use_snapshot=False)

    assert (loaded.snapshot, loaded.events, loaded.version) == ("s", ["3"], 3)
    assert (whole.snapshot, whole.events, whole.version) == (None, ["1", "2", "3"], 3)


async def test_pruning_spares_open_conversations(store):
    for key, wake_at in (("open", NEVER), ("done", None)):
        pending = await store.accept(key, "a", "{}", 0)
        entries = [Entry(f"link/{key}", "v", 10, key)]
        await store.commit(
            Commit(
                conversation=key, version=0, events=["1"], consumed=[pending.position], wake_at=wake_at, entries=entries
            )
        )
    await store.put(Entry("cursor", "5"))

    await store.prune(100, seen_before=100)

    assert [await store.get(key) for key in ("link/open", "link/done", "cursor")] == ["v", None, "5"]
    assert await store.accept("open", "a", "{}", 100) is None
    assert await store.accept("done", "a", "{}", 100)


async def test_of_many_swaps_from_one_value_one_wins(store):
    won = await asyncio.gather(*(store.swap(Entry("k", str(n)), None) for n in range(8)))

    assert sum(won) == 1 and await store.get("k") == str(won.index(True))
    assert not await store.swap(Entry("k", None), "other") and await store.swap(Entry("k", None), str(won.index(True)))
    assert await store.get("k") is None


async def test_listed_entries_come_in_pages_either_way(store):
    keys = [f"list/a/{name}" for name in ("1", "2", "3", "中")]
    for key in [*keys, "list/b/1", "list/a"]:
        await store.put(Entry(key, key.upper()))

    assert await store.page("list/a/", limit=2) == [(key, key.upper()) for key in keys[:2]]
    assert [key for key, _ in await store.page("list/a/", keys[1])] == keys[2:]
    assert [key for key, _ in await store.page("list/a/", keys[2], descending=True)] == keys[1::-1]


async def test_a_file_is_kept_until_it_is_removed(store):
    await store.put_file("old", b"\x00\xff")
    await store.put_file("new", b"")

    assert await store.get_file("old") == b"\x00\xff"
    await store.put_file("old", None)
    assert (await store.get_file("old"), await store.get_file("new")) == (None, b"")


async def test_a_commit_rewrites_earlier_events_or_none_of_them(store):
    await store.claim("c")
    await store.commit(Commit(conversation="c", version=0, events=["1", "2"], snapshot="old"))

    with pytest.raises(Conflict):
        await store.commit(Commit(conversation="c", version=1, events=["x"], rewrites=[(1, "x")], snapshot="x"))
    await store.commit(Commit(conversation="c", version=2, events=["3"], rewrites=[(2, "二")], snapshot="new"))
    await store.scrub()

    assert (await store.load("c", use_snapshot=False)).events == ["1", "二", "3"]
    assert (await store.load("c")).snapshot == "new"


async def test_conversations_and_entries_are_listed_by_a_literal_prefix(store):
    for key in ("a*:1", "a*:2", "ab:1"):
        await store.accept(key, "k", "{}", 0)
    await store.claim("a*:3")
    await store.commit(Commit(conversation="a*:3", version=0, events=["1"]))
    wanted = [Entry(f"e[1]/{n:03}", "值", 1.5, "c") for n in range(600)]
    await asyncio.gather(*map(store.put, [*wanted, Entry("e1/0", "other")]))

    assert sorted([key async for key in store.conversations("a*:")]) == ["a*:1", "a*:2", "a*:3"]
    assert sorted([entry async for entry in store.entries("e[1]/")]) == wanted


async def test_what_is_adopted_works_and_is_dumped_as_it_came(store):
    parts = [
        StoredConversation("c", ["1", '"二"'], [("b", "{}"), ("a", "[]")], 1800000000.125),
        StoredConversation("open", ["1"], [], NEVER),
        StoredKey("c", "a", 1700000000.5),
        StoredEntry(Entry("list/x", "值", 1800000000.25, "c")),
        StoredEntry(Entry("plain", "")),
        StoredFile("f", b"\x00\xff"),
    ]
    await store.adopt(parts)

    assert sorted([part async for part in store.dump()], key=repr) == sorted(parts, key=repr)
    assert (await store.due(0), await store.page("list/")) == (["c"], [("list/x", "值")])
    assert await store.accept("c", "a", "{}", 0) is None
    await store.accept("c", "new", "{}", 0)
    assert [pending.key for pending in (await store.load("c")).inputs] == ["b", "a", "new"]
