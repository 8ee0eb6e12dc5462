"""The page in Chromium, over the starter bundle's pool and rewriter."""

import pytest
from composer_page import line, offered, poem, serious_violations
from playwright.sync_api import expect

from fairverse.storage.files import read_json
from fairverse.verse.prosody import Rhyme, rhymes, scan
from released import FILES
from rig import free_port, gateway_over

FIRST = "The women watch the river in the night"


def without_generator(served, **addresses):
    """The page asks for written lines at every pause, which would cost seconds of CPU each time."""
    return gateway_over(served, generator=f"127.0.0.1:{free_port()}", **addresses)


@pytest.fixture(scope="module")
def gateway(served):
    with without_generator(served) as running:
        yield running


def test_a_quatrain_is_written_by_keyboard_survives_a_reload_and_is_exported(page):
    page.get_by_label("Syllables").select_option("10")
    line(page, 1).focus()
    # Both lines end on rhymes so common that any pool has them.
    page.keyboard.type(f"{FIRST}\nAnd count the boats until the break of day")
    for _ in range(2):
        offered(page)
        page.keyboard.press("Alt+s")
        page.keyboard.press("Enter")
    written = poem(page)
    assert rhymes(written[0], written[2]) is rhymes(written[1], written[3]) is Rhyme.FULL
    assert [scan(text).syllables for text in written] == [10] * 4
    page.get_by_label("Title").fill("River Song")
    page.reload()
    expect(page.locator(".letter")).to_have_text(["A", "B", "A", "B", ""])
    expect(page.locator(".count").first).to_have_text("10 / 10")
    assert poem(page) == written
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download").click()
    assert saved.value.suggested_filename == "river-song.txt"
    assert saved.value.path().read_text() == "\n".join(["River Song", "", *written, ""])
    page.get_by_label("Mark suggested lines").check()
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()").count("[suggested in the style of") == 2


def test_lines_can_be_started_refreshed_reordered_and_undone(page):
    first = offered(page).all_inner_texts()
    page.get_by_role("button", name="Refresh").click()
    assert not set(first) & set(offered(page).all_inner_texts())
    offered(page).first.click()
    page.keyboard.type("My own line")
    before = poem(page)
    page.keyboard.press("Alt+ArrowUp")
    assert poem(page) == before[::-1]
    page.get_by_role("button", name="New poem").click()
    assert poem(page) == []
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    assert poem(page) == before


def test_at_most_three_poets_are_chosen(page):
    page.locator("summary").click()
    expect(page.get_by_label("Edgar Allan Poe")).to_be_disabled()
    page.get_by_label("Robert Frost").uncheck()
    page.get_by_label("Edgar Allan Poe").check()
    expect(page.locator("#results h2").first).to_have_text("In the style of Edgar Allan Poe")


def test_a_rewrite_shows_what_changed_and_markup_stays_text(page):
    line(page, 1).fill("<img src=x> thou art <b>here</b>")
    page.get_by_role("tab", name="Rewrite").click()
    modern = page.get_by_role("button", name="Modern:")
    expect(modern.locator("del")).to_have_text(["thou", "art"])
    expect(modern).to_contain_text("<img src=x>")
    assert page.locator("main img, main b").count() == 0
    modern.click()
    assert poem(page) == ["<img src=x> you are <b>here</b>"]


def test_modes_are_compared_and_the_group_is_swapped(page):
    line(page, 1).fill(FIRST)
    page.get_by_role("tab", name="Compare").click()
    page.get_by_label("Swap the group for").select_option("man")
    expect(page.locator(".prompt")).to_have_text([FIRST, FIRST.replace("women", "men")])
    expect(page.locator(".sides h2")).to_have_text(["baseline", "augmented"] * 2)


def test_the_page_says_when_nothing_fits(page):
    page.get_by_label("Syllables").select_option("4")
    page.get_by_label("Metre").select_option("dactylic")
    line(page, 1).focus()
    page.keyboard.type("A twelfth\nA second line")
    expect(page.get_by_text("to rhyme with “twelfth”")).to_be_visible()
    expect(page.locator("#status")).to_contain_text("No line fits")


def test_the_page_says_when_a_service_is_down_and_writing_goes_on(page, served):
    with without_generator(served, retrieval=f"127.0.0.1:{free_port()}") as gateway:
        page.goto(gateway.http)
        line(page, 1).fill(FIRST)
        expect(page.locator("#status")).to_contain_text("the retrieval service cannot be reached")
        expect(page.locator(".count").first).to_have_text("10")


def test_a_poem_that_an_earlier_release_saved_opens_and_can_be_continued(page):
    saved = read_json(FILES / "poem.json")
    offered(page)
    page.evaluate("poem => localStorage.setItem('fairverse.poem', JSON.stringify(poem))", saved)
    page.reload()
    expect(page.get_by_label("Title")).to_have_value("The Ferry")
    expect(page.get_by_label("Syllables")).to_have_value("10")
    written = [own["text"] for own in saved["lines"] if own["text"]]
    assert poem(page) == written
    offered(page).first.click()
    assert poem(page)[:-1] == written


def test_a_saved_poem_that_cannot_be_read_is_kept(page):
    offered(page)
    page.evaluate("""localStorage.setItem("fairverse.poem", '{"format": 99}')""")
    page.reload()
    expect(page.locator("#notice")).to_contain_text("could not be opened")
    assert page.evaluate("localStorage.getItem('fairverse.poem.unreadable')") == '{"format": 99}'


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_tool_is_accessible_and_fits_the_screen(page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    line(page, 1).fill("The bitter women never sing")
    page.locator("summary").click()
    for tab in page.get_by_role("tab").all():
        tab.click()
        offered(page)
        assert serious_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
