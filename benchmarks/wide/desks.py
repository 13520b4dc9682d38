"""Many open requests and tickets: the round trip, the lists, the console and the commands that read the store."""

import asyncio
import json

import aiohttp
from lxml import html

from benchmarks.wide.bench import SCALES, TOKEN
from tests.world import REFUND_REQUEST


async def _crowd(bench, numbers, text, staff, heading):
    """So many customers write, 20 at a time, until `staff` has been shown each."""
    for first in numbers[::20]:
        earlier, batch = len(bench.wecom.received), range(first, min(first + 20, numbers.stop))
        assert all(await asyncio.gather(*(bench.wecom.deliver(f"c{number}", text) for number in batch)))

        def shown(earlier=earlier, batch=batch):
            return sum(each.user == staff and heading in each.text for each in bench.wecom.received[earlier:]) >= len(
                batch
            )

        await bench.until(shown)
        bench.model.requests.clear()


async def _pages(bench, pages, unit, size):
    async with aiohttp.ClientSession(bench.url, cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:
        form = html.fromstring(await (await browser.get("/console/sign-in")).text())
        hidden = {each.name: each.value for each in form.xpath("//input[@type='hidden']")}
        await (await browser.post("/console/sign-in", data=hidden | {"token": TOKEN})).read()

        async def show(path):
            async with browser.get(path, headers={"Authorization": f"Bearer {TOKEN}"}) as page:
                assert page.status == 200 and "sign-in" not in page.url.path, (path, page.status)
                await page.read()

        for path in pages:
            await show(path)
            async with bench.timing(f"`{path}`: {unit}", size, each=5):
                for _ in range(5):
                    await show(path)


async def approvals(bench):
    await bench.launch()
    made = 0
    for scale in SCALES:
        size, config = 100 * scale, bench.write_config()
        async with bench.timing("Asking for approval: open requests", size, each=size - made):
            await _crowd(bench, range(made, size), REFUND_REQUEST, "li", "请审批")
        made = size
        async with bench.timing("An approval round trip: open requests", size, each=5):
            for number in range(5):
                await bench.ask(bench.wecom, user := f"buyer{scale}x{number}", REFUND_REQUEST, "")
                await bench.until(lambda user=user: user in bench.wecom.last("li").text)
                reference = bench.wecom.last("li").reference
                await bench.wecom.deliver("li", f"{reference} ok")
                await bench.until(lambda user=user: "refunded" in bench.wecom.last(user).text)
        await _pages(bench, ["/api/v1/approvals?limit=200", "/console/approvals"], "open requests", size)
        await bench.command("`trace` of a reference: requests", size, "trace", reference, "-c", config)
        audit = await bench.command("`export approvals`: requests", size, "export", "approvals", "-c", config)
        assert audit.count("\n") > size
        await bench.command("`export recovery`: requests", size, "export", "recovery", "-c", config)


async def tickets(bench):
    await bench.launch()
    made = 0
    for scale in SCALES:
        size, config = 500 * scale, bench.write_config()
        async with bench.timing("Opening a ticket: open tickets", size, each=size - made):
            await _crowd(bench, range(made, size), "转人工", "wang", "客户要求人工")
        made = size
        assert json.loads(await bench.fetch("/api/v1/tickets"))["next"]
        pages = ["/api/v1/tickets?limit=200", "/api/v1/agents/shop/state", "/metrics"]
        await _pages(bench, [*pages, "/console/tickets", "/console/charts", "/console/health"], "tickets", size)
        await bench.command("`backup`: tickets", size, "backup", bench.folder / f"{size}.backup", "-c", config)
        await bench.kill()
        await bench.launch()
        async with bench.timing("Staff's first reply after a restart: open tickets", size):
            await bench.wecom.deliver("wang", f"{bench.wecom.last('wang').reference} On it {size}")
            await bench.until(lambda size=size: any(each.text == f"On it {size}" for each in bench.wecom.received[-5:]))
