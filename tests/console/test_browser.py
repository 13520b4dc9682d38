import pytest
from playwright.async_api import expect

from tests.console.conftest import TOKEN, link_in, ticket_of
from tests.world import REFUND_REQUEST

MARKUP = '</textarea><script>document.title="ran"</script><img src=x onerror="document.title=\'ran\'">'


@pytest.fixture
async def page(browser):
    page, faults = await browser.new_page(viewport={"width": 375, "height": 740}), []
    page.on("console", lambda entry: entry.type == "error" and faults.append(entry.text))
    page.on("pageerror", faults.append)
    yield page
    assert not faults


async def test_staff_answer_live_on_a_phone_and_markup_stays_text(site, page):
    await site.start()
    await site.wecom.say("buyer", f"转人工 {MARKUP}")
    await site.wecom.send_picture("buyer", b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>')
    await page.goto(f"{site.url}/console{await ticket_of(site, 'buyer')}")
    await page.fill("[name=who]", "wang")
    await page.click("text=给我发送登录链接")
    await site.until(lambda: "/enter/" in site.wecom.last("wang").text)
    await page.goto(f"{site.url}/console{link_in(site.wecom.last('wang'))}")
    await page.click("button.main")

    await expect(page.locator("#transcript")).to_contain_text(MARKUP)
    await page.fill("textarea", "马上为您处理")
    await site.wecom.say("buyer", f"还在吗 {MARKUP}")
    await expect(page.locator("#transcript")).to_contain_text(f"还在吗 {MARKUP}")
    assert await page.locator("main script, main [onerror]").count() == 0 and await page.title() != "ran"
    await site.wecom.send_picture("buyer", await page.screenshot())
    await expect(page.locator("#transcript img").last).to_have_js_property("naturalWidth", 375)
    await page.click("text=发送给客户")
    await site.until(lambda: site.wecom.last("buyer").text == "马上为您处理")

    file = await page.request.get(site.url + await page.get_attribute("#transcript a", "href"))
    assert "svg" not in file.headers["content-type"] and "sandbox" in file.headers["content-security-policy"]
    assert file.headers["x-content-type-options"] == "nosniff"


async def test_every_page_fits_a_phone_in_both_languages(site, page):
    await site.start()
    await site.wecom.say("buyer", f"{REFUND_REQUEST} {'W' * 300} {MARKUP}")
    await site.wecom.say("buyer", "转人工")
    await page.goto(f"{site.url}/console")
    await page.click("summary")
    await page.fill("[name=token]", TOKEN)
    await page.press("[name=token]", "Enter")
    await page.wait_for_url("**/tickets")

    ticket = await ticket_of(site, "buyer")
    for path in ("/tickets?", f"{ticket}?", "/approvals?", "/timeline?id=wecom:buyer&full&", "/health?", "/charts?"):
        for language in ("zh-CN", "en"):
            response = await page.goto(f"{site.url}/console{path}lang={language}")
            assert "default-src 'none'; script-src 'self';" in response.headers["content-security-policy"]
            assert await page.evaluate("document.documentElement.scrollWidth") == 375, path
            assert await page.locator("main script, main [onerror]").count() == 0
