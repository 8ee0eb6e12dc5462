"""The keyboard, axe-core, and screens large and small."""

import pytest
from playwright.sync_api import expect

from browser import scripted_routes
from browser.composer_page import (
    FIRST,
    SONNET,
    answer,
    button,
    choose,
    editor,
    expect_poem,
    paste,
    press,
    settled,
    violations,
)
from browser.scripted_models import POETS, WRITTEN, pool_lines

DESKTOP = {"viewport": {"width": 1280, "height": 720}, "color_scheme": "light"}
PHONE = {
    "viewport": {"width": 360, "height": 740},
    "color_scheme": "dark",
    "is_mobile": True,
    "has_touch": True,
}
on_both_screens = pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])


def test_the_page_loads_nothing_from_another_site(page, address):
    settled(page, "pool")
    loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert f"{address}/web/vendor/codemirror.js" in loaded
    assert all(url.startswith(address) for url in loaded)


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


@on_both_screens
def test_the_line_and_both_kinds_of_suggestion_stay_in_sight_in_a_long_poem(private, screen):
    (page := private).goto("/")
    paste(page, *SONNET * 3, "")
    parts = [page.locator(".cm-activeLine"), *(settled(page, s).first for s in ("written", "pool"))]
    if screen is PHONE:
        # What the keyboard leaves.
        page.set_viewport_size({"width": 360, "height": 400})
        expect(page.locator("header")).to_be_hidden()
    for part in parts:
        expect(part).to_be_in_viewport(ratio=0.95)
    (parts[-1].tap if screen is PHONE else parts[-1].click)()
    expect(editor(page)).to_be_focused()
    expect(page.locator(".cm-line").nth(-2)).to_have_text(pool_lines(POETS[0])[0])
    expect(parts[0]).to_be_in_viewport(ratio=0.95)


@on_both_screens
def test_every_view_passes_axe_fits_the_screen_and_shows_markup_as_text(private, models, screen):
    (page := private).goto("/")
    markup = "<img src=x> the bitter <b>women</b>"
    models.lines = [markup, "café " * 40, *WRITTEN]
    answer(page, "transfer", scripted_routes.transfer)
    answer(page, "suggest", scripted_routes.suggest)
    choose(page, "Form", "Ballad")
    paste(page, FIRST, f"{markup} and their boats.")
    expect(settled(page, "written").first).to_contain_text(markup)

    def check():
        assert violations(page) == []
        assert page.locator("main img, main b, dialog img").count() == 0
        assert page.evaluate("document.body.scrollWidth") <= screen["viewport"]["width"]

    for tab in ("Lines", "Rhymes", "Rewrite", "Compare"):
        page.get_by_role("tab", name=tab).click()
        settled(page, "pool" if tab == "Lines" else tab.lower())
        check()
    for opener in (button(page, "Poems"), page.locator("#choose-poets")):
        opener.click()
        check()
        press(page, "Escape")
