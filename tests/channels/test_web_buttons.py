import pytest
from playwright.async_api import expect

from tests.fakes.web import FakeWeb
from tests.product.conftest import browser  # noqa: F401
from tests.world import REFUND_REQUEST


@pytest.fixture
async def web(world):
    await world.add("web", FakeWeb())
    world.config["people"]["li"]["addresses"] = ["web:li"]
    await world.start()
    return world.web


async def test_buttons_are_closed_once_the_request_is_decided(world, web):
    await web.say("buyer", REFUND_REQUEST)
    request = web.last("li")
    assert len(request.buttons) == 2 and not web.closed

    await web.click("li", request, "ok")
    await world.until(lambda: request.id in web.closed)

    assert len(world.shop.refunds) == 1


async def test_the_page_shows_the_buttons_and_then_the_outcome(world, web, browser):  # noqa: F811
    await web.say("buyer", REFUND_REQUEST)
    page = await browser.new_page()
    await page.goto(f"{web.webhook}/#token={web.token('li')}")

    await page.get_by_role("button", name=web.last("li").buttons[0]).click()
    await world.until(lambda: web.closed and world.shop.refunds)

    (outcome,) = web.closed.values()
    await expect(page.locator(".chat-choices")).to_have_text(outcome)
    await page.reload()
    await expect(page.locator(".chat-choices")).to_have_text(outcome)
