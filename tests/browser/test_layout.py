"""The keyboard, axe-core, and screens large and small."""

import pytest
from playwright.sync_api import expect

from browser import scripted_routes
from browser.composer_page import (
    SONNET,
    answer,
    button,
    editor,
    expect_poem,
    paste,
    press,
    rewrite_all,
    settled,
    violations,
)
from browser.scripted_models import POETS, WRITTEN, pool_lines

MARKUP = "<img src=x> the bitter <b>women</b>"
# Release 0.3 sent these with no Cache-Control, so a browser may use its copies without asking.
RELEASED_FILES = """api.js compare.js composer.css desk.js dom.js export.js forms.js main.js next.js
    poem.js rewrite.js settings.js sheet.js verses.js""".split()
ABOVE_THE_KEYBOARD = {"width": 360, "height": 400}
PHONE = {
    "viewport": {"width": 360, "height": 740},
    "color_scheme": "dark",
    "is_mobile": True,
    "has_touch": True,
}


def test_the_page_loads_nothing_from_another_site_or_from_a_cache_of_the_release(page, address):
    settled(page, "pool")
    loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert f"{address}/web/vendor/codemirror.js" in loaded
    assert all(url.startswith(address) for url in loaded)
    assert not {f"{address}/web/{name}" for name in RELEASED_FILES} & set(loaded)


def test_lines_and_tools_are_reached_by_keyboard_alone(page):
    press(page, "Alt+s")
    expect(settled(page, "pool").first).to_be_focused()
    press(page, "ArrowDown", "Enter")
    settled(page, "written")
    settled(page, "pool")
    press(page, "Alt+s", *["ArrowDown"] * 5, "ArrowUp", "Enter")
    expect_poem(page, pool_lines(POETS[1])[0], WRITTEN[4], "")
    press(page, *["Tab"] * 4, "ArrowLeft")
    expect(page.get_by_role("tab", name="Compare", selected=True)).to_be_focused()
    press(page, "Escape")
    expect(editor(page)).to_be_focused()


def expect_sound(page, part="html"):
    """It passes axe-core, fits the screen, and has made no element of the markup in a line."""
    assert violations(page, part) == []
    assert page.locator("main img, main b, dialog img").count() == 0
    assert page.evaluate("document.body.scrollWidth") <= page.viewport_size["width"]


def write_a_long_poem(page, models):
    """Gives the cursor's line and the first offer from each source."""
    models.lines = [MARKUP, "café " * 40, *WRITTEN]
    answer(page, "transfer", scripted_routes.transfer)
    paste(page, *SONNET * 2, f"{MARKUP} and their boats.", "")
    offers = [settled(page, section).first for section in ("written", "pool")]
    expect(offers[0]).to_contain_text(MARKUP)
    return page.locator(".cm-activeLine"), *offers


def test_on_a_desktop_help_stays_beside_a_long_poem_and_every_view_is_accessible(page, models):
    for part in write_a_long_poem(page, models):
        expect(part).to_be_in_viewport(ratio=0.95)
    expect_sound(page)
    rewrite_all(page, MARKUP, "")
    answer(page, "suggest", scripted_routes.suggest)
    for tab in ("Rhymes", "Rewrite", "Compare"):
        page.get_by_role("tab", name=tab).click()
        settled(page, tab.lower())
        expect_sound(page, "#tools")
    for opener in (button(page, "Poems"), page.locator("#choose-poets")):
        opener.click()
        expect_sound(page, "dialog[open]")
        press(page, "Escape")


@pytest.mark.parametrize("screen", [PHONE], ids=["dark"])
def test_on_a_phone_help_stays_between_the_line_and_the_keyboard_and_is_accessible(private, models):
    (page := private).goto("/")
    line, written, pooled = write_a_long_poem(page, models)
    expect_sound(page)
    page.set_viewport_size(ABOVE_THE_KEYBOARD)
    expect(page.locator("header")).to_be_hidden()
    for part in (line, written, pooled):
        expect(part).to_be_in_viewport(ratio=0.95)
    pooled.tap()
    expect(editor(page)).to_be_focused()
    expect(page.locator(".cm-line").nth(-2)).to_have_text(pool_lines(POETS[0])[0])
    expect(line).to_be_in_viewport(ratio=0.95)
