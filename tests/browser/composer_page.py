"""The parts of the composer's page that the tests read."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def line(page, number):
    return page.get_by_role("textbox", name=f"Line {number}", exact=True)


def poem(page):
    return [text for box in page.locator("textarea").all() if (text := box.input_value())]


def offered(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#results .verse").first).to_be_visible()
    return page.locator("#results .verse")


def serious_violations(page):
    violations = Axe().run(page).response["violations"]
    return [found["id"] for found in violations if found["impact"] in ("serious", "critical")]
