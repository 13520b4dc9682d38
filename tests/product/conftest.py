import shutil

import pytest
from playwright.async_api import async_playwright, expect

expect.set_options(timeout=20_000)


@pytest.fixture
async def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        yield browser
        await browser.close()
