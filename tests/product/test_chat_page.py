"""The web channel's own page, in Chromium, when things go wrong and when it is embedded."""

from aiohttp import web
from playwright.async_api import expect

from channels import Outbound
from tests.fakes.server import FakeServer, free_port
from tests.fakes.web import FakeWeb, jwt


class HostSite(FakeServer):
    html = ""

    def routes(self):
        async def page(_):
            return web.Response(text=self.html, content_type="text/html")

        return [web.get("/", page)]


async def test_what_is_written_while_the_gateway_is_down_arrives_once_and_in_order(world, browser):
    chat = await world.add("web", FakeWeb())
    world.config["server"]["port"] = free_port()
    await world.start()
    page = await browser.new_page()
    await page.goto(f"{chat.webhook}/?lang=en#token={chat.token('buyer')}")
    box = page.get_by_role("textbox")
    await box.fill("ni")
    await box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    await expect(box).to_have_value("ni")

    await world.kill()
    for text in ("one", "two"):
        await box.fill(text)
        await box.press("Enter")
    await expect(page.get_by_role("status")).to_contain_text("Connection lost")
    await world.start()

    await expect(page.locator(".from-gateway").last).to_contain_text("two")
    await expect(page.locator(".from-user p")).to_have_text(["one", "two"])
    await expect(page.get_by_role("status")).to_be_empty()

    await page.goto(f"{chat.webhook}/?lang=en#token={jwt({'sub': 'buyer', 'exp': 1})}")
    await expect(page.get_by_role("status")).to_contain_text("has expired")
    await expect(page.locator(".chat-bubble")).to_have_count(0)


async def test_a_listed_site_frames_a_long_chat_and_another_site_cannot(world, browser):
    listed, other = await world.serve(HostSite()), await world.serve(HostSite())
    chat = await world.add("web", FakeWeb(allowed_origins=[listed.url]))
    await world.start()
    for number in range(105):
        await world.gateway.services.channels["web"].send(Outbound(id=str(number), user="buyer", text=str(number)))
    listed.html = other.html = f'<iframe height=500 src="{chat.webhook}/?lang=en#token={chat.token("buyer")}"></iframe>'
    page = await browser.new_page()

    await page.goto(listed.url)
    frame = page.frame_locator("iframe")
    await frame.get_by_role("button", name="Show earlier").click()
    await expect(frame.locator(".chat-bubble")).to_have_text([str(number) for number in range(105)])

    async with page.expect_console_message(lambda entry: "frame-ancestors" in entry.text):
        await page.goto(other.url)
    await expect(frame.locator(".chat")).to_have_count(0)
