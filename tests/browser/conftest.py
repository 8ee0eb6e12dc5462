import pytest
from playwright.sync_api import expect, sync_playwright

from rig import program

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser, gateway):
    """The composer of the test module's `gateway`."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    opened, problems = context.new_page(), []
    opened.on("pageerror", problems.append)
    opened.on(
        "request",
        lambda sent: (
            sent.url.startswith(("http://127.0.0.1:", "blob:")) or problems.append(sent.url)
        ),
    )
    opened.goto(gateway.http)
    yield opened
    context.close()
    assert problems == []
