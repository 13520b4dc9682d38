from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from channels import Forbidden
from channels.web.identity import Identities, Identity, sign
from channels.web.transcript import Line, Transcript
from gateway.clock import Clock
from tests.fakes.web import SECRET


class FlakyHost:
    """Each of `faults` is the fate of one write: fine, lost, or stored and reported as failed."""

    def __init__(self, faults=()):
        self.clock, self.values, self.faults, self.written = Clock(), {}, list(faults), []

    async def recall(self, key):
        return self.values.get(key)

    async def remember(self, key, value, *, seconds=None):
        fault = self.faults.pop() if self.faults else "fine"
        self.written.append(len(key + value))
        if fault != "lost":
            self.values[key] = value
        if fault != "fine":
            raise OSError

    async def update(self, key, change, *, seconds=None):
        await self.remember(key, value := change(self.values.get(key)))
        return value


@settings(max_examples=150)
@given(st.lists(st.sampled_from("abcde"), max_size=12), st.lists(st.sampled_from(["fine"] * 4 + ["lost", "unsure"])))
async def test_whichever_writes_fail_a_reader_gets_each_added_line_once(ids, faults):
    host, added, read, cursor = FlakyHost(faults), set(), [], 0
    for line_id in ids:
        transcript = Transcript("buyer", host)
        with suppress(OSError):
            await transcript.add(Line(id=line_id, author="gateway", text=line_id))
            added.add(line_id)
        page = await transcript.after(cursor, 0)
        read, cursor = read + [each.text for each in page.messages], page.cursor

    assert len(read) == len(set(read)) and added <= set(read)
    assert read == [each.text for each in (await Transcript("buyer", host).before(None)).messages]


async def test_the_thousandth_line_costs_what_the_first_did():
    host = FlakyHost()
    for number in range(1000):
        await Transcript("buyer", host).add(Line(id=f"{number:04}", author="user", text="hi"))

    assert len(host.written) <= 3000 and sum(host.written[-3:]) <= sum(host.written[1:4]) + 9


@given(st.text(st.characters(categories="LNPS"), min_size=1, max_size=40).filter(str.isprintable), st.data())
async def test_a_signed_id_comes_back_whole_and_no_altered_token_passes(user, data):
    host = FlakyHost()
    identities, identity = Identities(SECRET, host, visitors=True), Identity(user, int(host.clock.now()) + 600)
    token = sign(identity, SECRET)
    at = data.draw(st.integers(0, len(token) - 1))
    altered = token[:at] + data.draw(st.text(max_size=2).filter(lambda text: text != token[at])) + token[at + 1 :]

    assert await identities.verify(token) == identity
    with pytest.raises(Forbidden):
        await identities.verify(altered)
