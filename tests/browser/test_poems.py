"""The list of poems, the browser's storage, and files."""

import json

import pytest
from playwright.sync_api import expect

from browser.composer_page import (
    FIRST,
    SECOND,
    SONNET,
    button,
    choose,
    downloaded,
    editor,
    expect_poem,
    paste,
    press,
    settled,
)
from browser.scripted_models import POETS, pool_lines
from fairverse.storage.files import read_json
from released import FILES

RELEASED = read_json(FILES / "poem.json")


@pytest.fixture
def page(unopened):
    """These tests read the storage, so each starts with none."""
    unopened.goto("/")
    return unopened


def titles(page):
    return page.locator("#poem-list .title")


def open_poem(page, title):
    button(page, "Poems").click()
    titles(page).filter(has_text=title).click()


def import_files(page, folder, files):
    for name, data in files.items():
        (folder / name).write_bytes(data)
    page.locator("#import-file").set_input_files([folder / name for name in files])


def stored(page):
    return page.evaluate("({...localStorage})")


def open_with_format_1(page, saved):
    page.goto("/healthz")
    page.evaluate("text => localStorage.setItem('fairverse.poem', text)", saved)
    page.goto("/")


def test_a_poem_outlasts_a_new_one_and_a_reload_with_its_own_settings(page):
    choose(page, "Form", "Haiku")
    page.get_by_label("About").fill("rain")
    paste(page, FIRST)
    button(page, "New poem").click()
    expect(page.get_by_label("About")).to_have_value("")
    choose(page, "Form", "Ballad")
    paste(page, SECOND)
    page.reload()
    expect_poem(page, SECOND)
    open_poem(page, FIRST)
    expect_poem(page, FIRST)
    expect(page.get_by_label("Form", exact=True)).to_have_value("haiku")
    expect(page.get_by_label("About")).to_have_value("rain")
    press(page, "Control+z")
    expect_poem(page, FIRST)


def test_a_poem_is_renamed_deleted_restored_and_erased(page):
    paste(page, FIRST)
    press(page, "Alt+p", "Tab", "Enter")
    page.keyboard.type("<b>River</b>\n")
    expect(titles(page)).to_have_text(["<b>River</b>"])
    press(page, "Tab", "Tab", "Enter")
    expect(titles(page)).to_have_text(["Untitled"])
    press(page, "Enter")
    expect(titles(page)).to_have_text(["Untitled", "<b>River</b>"])
    button(page, "Delete “<b>River</b>”").click()
    button(page, "Delete “Untitled”").click()
    page.reload()
    button(page, "Poems").click()
    page.get_by_text("Deleted poems").click()
    page.once("dialog", lambda question: question.accept())
    button(page, "Erase “Untitled”").click()
    button(page, "Restore “<b>River</b>”").click()
    expect(page.get_by_text("Deleted poems")).to_be_hidden()
    titles(page).last.click()
    expect_poem(page, FIRST)


def test_two_tabs_share_a_poem_or_keep_to_their_own(page):
    paste(page, FIRST, "")
    other = page.context.new_page()
    other.goto("/")
    paste(other, SECOND)
    expect_poem(page, FIRST, SECOND)
    button(other, "New poem").click()
    paste(other, "Another poem")
    editor(page).focus()
    press(page, "Control+End")
    paste(page, "!")
    for tab, lines in ((page, [FIRST, f"{SECOND}!"]), (other, ["Another poem"])):
        tab.reload()
        expect_poem(tab, *lines)


def test_a_tab_that_missed_anothers_edit_saves_a_copy(page):
    paste(page, FIRST, "")
    frozen = page.context.new_page()
    frozen.add_init_script(
        """for (const name of ["storage", "focus"])
             addEventListener(name, (event) => event.stopImmediatePropagation())"""
    )
    frozen.goto("/")
    paste(page, "Written here")
    frozen.wait_for_function("() => JSON.stringify({...localStorage}).includes('Written here')")
    paste(frozen, "Written there")
    expect(frozen.locator("#notice")).to_contain_text("Both versions are in Poems")
    expect_poem(page, FIRST, "Written here")
    page.wait_for_function("() => JSON.stringify({...localStorage}).includes('Written there')")
    open_poem(page, "(copy)")
    expect_poem(page, FIRST, "Written there")


def test_an_edit_that_another_tab_overwrites_in_the_same_instant_is_kept_as_a_copy(page):
    settled(page, "pool")
    ((key, before),) = stored(page).items()
    paste(page, FIRST)
    expect_poem(page, FIRST)
    theirs = json.loads(before) | {"text": SECOND}
    other = page.context.new_page()
    other.goto("/healthz")
    other.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, json.dumps(theirs)])
    expect(page.locator("#notice")).to_contain_text("Both versions are in Poems")
    assert {json.loads(raw)["text"] for raw in stored(page).values()} == {FIRST, SECOND}


def test_the_released_composers_poem_opens_whole_once_and_can_be_continued(unopened):
    page, lines = unopened, [line["text"] for line in RELEASED["lines"]]
    open_with_format_1(page, json.dumps(RELEASED))
    expect_poem(page, *lines)
    expect(page.get_by_label("Title")).to_have_value("The Ferry")
    expect(page.get_by_label("Syllables", exact=True)).to_have_value("10")
    expect(page.locator(".credit")).to_have_attribute(
        "title", f"suggested in the style of {POETS[0]}"
    )
    settled(page, "pool").first.click()
    page.reload()
    expect_poem(page, *lines[:2], pool_lines(POETS[0])[0], "")
    (saved,) = map(json.loads, stored(page).values())
    assert (saved["format"], saved["settings"]) == (2, RELEASED["settings"])


def test_a_sonnet_of_format_1_keeps_its_stanzas_topic_credits_and_theme(unopened):
    lines = [{"text": text} for text in SONNET[:9]]
    lines[1] |= {"rewritten": True}
    own = {"form": "sonnet", "scheme": "ABBA ABBA CDE CDE", "theme": "dark", "mark": True}
    saved = {
        "lines": lines,
        "current": 8,
        "about": "ferries",
        "settings": RELEASED["settings"] | own,
    }
    open_with_format_1(page := unopened, json.dumps(RELEASED | saved))
    page.reload()
    expect(page.get_by_label("Form", exact=True)).to_have_value("petrarchan")
    expect(page.get_by_label("About")).to_have_value("ferries")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    marked = [SONNET[0], f"{SONNET[1]}  [rewritten with Fairverse]", *SONNET[2:4]]
    expected = ["The Ferry", "", *marked, "", *SONNET[4:8], "", SONNET[8], ""]
    assert downloaded(page, "Download") == ("the-ferry.txt", "\n".join(expected).encode())


def test_a_saved_poem_that_cannot_be_read_is_kept_and_can_be_downloaded(unopened):
    open_with_format_1(page := unopened, '{"format": 99}')
    expect(page.locator("#notice")).to_contain_text("format 99, which needs a later Fairverse")
    paste(page, FIRST)
    page.reload()
    button(page, "Poems").click()
    assert downloaded(page, "Download the unreadable poem")[1] == b'{"format": 99}'


@pytest.mark.parametrize(
    "refusal",
    [
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
        """for (const name of ["localStorage", "sessionStorage"])
             Object.defineProperty(window, name, { get() { throw new DOMException('') } })""",
    ],
    ids=["full", "forbidden"],
)
def test_poems_that_the_browser_will_not_store_can_still_be_exported(unopened, refusal):
    unopened.add_init_script(refusal)
    (page := unopened).goto("/")
    paste(page, FIRST)
    expect(page.get_by_role("alert")).to_contain_text("not saving your poems")
    button(page, "New poem").click()
    paste(page, SECOND)
    button(page, "Poems").click()
    exported = json.loads(downloaded(page, "Export all")[1])
    assert {poem["text"] for poem in exported["poems"]} == {FIRST, SECOND}


def test_what_is_exported_is_imported_whole_and_only_once(page, tmp_path):
    choose(page, "Form", "Limerick")
    page.get_by_label("Title").fill("River Song")
    settled(page, "pool").first.click()
    text = dict([downloaded(page, "Download")])
    button(page, "Poems").click()
    name, exported = downloaded(page, "Export all")
    button(page, "Delete “River Song”").click()
    import_files(page, tmp_path, {name: exported})
    expect(page.locator("#poems-status")).to_have_text(f"{name}: 1 poem imported.")
    assert json.loads(exported)["format"] == 2
    assert (
        json.loads(exported)["poems"][0] in json.loads(downloaded(page, "Export all")[1])["poems"]
    )
    windows = "Café\r\n\r\nopen\r\n".encode("utf-16")
    import_files(
        page, tmp_path, text | {"old.json": json.dumps(RELEASED).encode(), "Notes.txt": windows}
    )
    expect(page.locator("#poems-status")).to_contain_text("0 poems imported, 1 already here")
    assert sorted(titles(page).all_inner_texts()) == [
        "Notes",
        "River Song",
        "The Ferry",
        "Untitled",
    ]
    titles(page).filter(has_text="Notes").click()
    expect_poem(page, "Café", "", "open")


def test_a_bad_file_is_refused_with_the_reason_and_changes_nothing(page, tmp_path):
    paste(page, FIRST)
    button(page, "Poems").click()
    before = stored(page)
    no_form = RELEASED | {"settings": {"form": "constructor"}}
    files = {
        "empty.txt": (b" \n", "it is empty"),
        "photo.png": (b"\x89PNG\0", "it is not plain text in UTF-8"),
        "book.txt": (b"a" * (5 * 2**20 + 1), "it is larger than 5 MB"),
        "cut.json": (b'{"format": 2, "poe', "it is cut short or is not JSON"),
        "null.json": (b"null", "it is not a Fairverse poem"),
        "later.json": (b'{"format": 3}', "it is of format 3, which needs a later Fairverse"),
        "lines.json": (b'{"format": 1, "lines": [null]}', "its lines cannot be read"),
        "part.json": (
            json.dumps({"format": 2, "poems": [RELEASED, no_form]}).encode(),
            "its form cannot be read",
        ),
    }
    import_files(page, tmp_path, {name: data for name, (data, _) in files.items()})
    expect(page.locator("#poems-status")).to_have_text(
        " ".join(f"{name} was not imported: {reason}." for name, (_, reason) in files.items())
    )
    assert stored(page) == before
