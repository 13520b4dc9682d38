"""A wheel, installed away from the checkout, and Chromium as its user."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from playwright.async_api import expect

from tests.product.processes import environment, started
from tests.world import REFUND_REQUEST

CHECKOUT = Path(__file__).parents[2]
WHERE_FROM = """
import sys, agents, channels, gateway.phrases
print(agents.__file__, channels.__file__, gateway.phrases.TEMPLATES, *sys.path, sep="\\n")
"""
MARKUP = "<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">"


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, env=environment(), check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `replyline` command of a new environment, which borrows this one's libraries and nothing else."""
    folder = tmp_path_factory.mktemp("installed")
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=str(folder), versions=["standard"])
    venv.create(folder / "env", symlinks=True)
    python, (own,) = folder / "env/bin/python", folder.glob("env/lib/*/site-packages")
    run(sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-index", "--no-deps", wheel, cwd=folder)
    (borrowed := folder / "borrowed").mkdir()
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if "replyline" not in library.name and library.suffix != ".pth" and not (own / library.name).exists():
            (borrowed / library.name).symlink_to(library)
    (own / "borrowed.pth").write_text(str(borrowed))

    places = [Path(line) for line in run(python, "-P", "-c", WHERE_FROM, cwd=folder).splitlines()]
    assert all(place.is_relative_to(own) for place in places[:3]) and CHECKOUT not in places
    return folder / "env/bin/replyline"


async def open_page(browser, url, **options):
    """A page that keeps its script errors and broken policies in `faults`."""
    page = await browser.new_page(**options)
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(error))
    page.on("console", lambda entry: entry.type == "error" and page.faults.append(entry.text))
    await page.goto(url)
    return page


async def write(pane, text):
    await pane.get_by_role("textbox").fill(text)
    await pane.get_by_role("textbox").press("Enter")


async def test_the_demo_tells_the_whole_story(installed, browser, tmp_path):
    with started(installed, "demo", cwd=tmp_path, TMPDIR=str(tmp_path)) as demo:
        page = await open_page(browser, demo.url)
        customer, approver, staff, shop = (page.locator(f"#{r}") for r in ("customer", "approver", "staff", "shop"))

        await customer.get_by_role("button", name=REFUND_REQUEST).click()
        await expect(approver.get_by_role("log")).to_contain_text("金额：300")
        await expect(shop).to_contain_text("还没有退款")
        await approver.get_by_role("button", name="ok").click()
        await expect(customer.get_by_role("log")).to_contain_text("已退款 300 元")
        await expect(shop.locator(".refund")).to_have_text(["R000001−¥300E123456789"])

        await customer.get_by_role("button", name="转人工").click()
        await expect(staff.get_by_role("log")).to_contain_text("R000001")
        await staff.locator(".chat-quote").click()
        await write(staff, f"您好 {MARKUP}")
        await expect(customer.get_by_role("log")).to_contain_text(f"您好 {MARKUP}")
        await write(customer, MARKUP)
        await expect(staff.get_by_role("log")).to_contain_text(f"│ {MARKUP}")
        assert (await page.locator("main script, main img").count(), await page.title()) == (0, "Replyline")

        await page.reload()
        await expect(page.locator("#steps .current")).to_contain_text("结单")
        await staff.get_by_role("button", name="/结单").click()
        await expect(customer.get_by_role("log")).to_contain_text("人工服务已结束")
        await expect(page.locator("#steps .done")).to_have_count(5)
        await customer.get_by_role("button", name="到哪了").click()
        await expect(customer.get_by_role("log")).to_contain_text("杭州")
        assert page.faults == []

        await page.close()
        demo.terminate()
        assert demo.wait(15) == 0
    assert list(tmp_path.iterdir()) == []


async def test_following_the_highlights_finishes_the_english_demo_on_a_phone(installed, browser, tmp_path):
    with started(installed, "demo", "--locale", "en", cwd=tmp_path) as demo:
        page = await open_page(browser, demo.url, viewport={"width": 360, "height": 640})

        for done in range(5):
            await expect(page.locator("#steps .done")).to_have_count(done)
            await page.locator("#tabs .turn").click()
            if done == 1:  # the request is taller than the screen
                await expect(page.get_by_text("· Amount: 300")).to_be_in_viewport()
            await page.locator(".next").click()
            assert await page.evaluate("document.documentElement.scrollWidth") == 360

        await expect(page.locator("#steps .done")).to_have_count(5)
        await expect(page.locator("#customer")).to_contain_text("¥300 has been refunded")
        assert page.faults == []
        await page.close()


async def test_a_fresh_project_serves_a_visitor_and_the_approver_by_her_link(installed, browser, tmp_path):
    run(installed, "init", ".", cwd=tmp_path)
    file = tmp_path / "gateway.yaml"
    file.write_text(file.read_text("utf-8").replace("port: 8080", "port: 0"), "utf-8")
    with started(installed, "serve", cwd=tmp_path) as gateway:
        link = run(installed, "link", "li", "--url", gateway.url, cwd=tmp_path).strip()
        customer, approver = await open_page(browser, f"{gateway.url}/webhooks/web"), await open_page(browser, link)

        await write(customer, REFUND_REQUEST)
        await expect(approver.get_by_role("log")).to_contain_text("web:visitor-")
        assert "token" not in approver.url
        for page in (customer, approver):
            await page.reload()
        await expect(approver.get_by_role("log")).to_contain_text("请审批")
        await write(approver, "ok")

        await expect(customer.locator(".chat-bubble")).to_contain_text([REFUND_REQUEST, "尚未执行", "已退款 300 元"])
        assert customer.faults == approver.faults == []
        gateway.terminate()
        assert gateway.wait(15) == 0
        assert link.partition("#token=")[2] not in gateway.stdout.read()
