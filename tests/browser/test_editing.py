"""Typing, pasting and undoing, and the marks in the margins."""

from playwright.sync_api import expect

from browser.composer_page import (
    FIRST,
    SECOND,
    answer,
    button,
    choose,
    downloaded,
    editor,
    expect_poem,
    paste,
    press,
    rewrite_all,
    settled,
)
from browser.scripted_models import POETS, pool_lines


def test_a_line_that_was_cleared_comes_back_with_the_cursor_at_its_end(private):
    # Keys that a slow machine spreads out would be undone separately.
    private.clock.set_fixed_time("2026-01-01")
    (page := private).goto("/")
    page.keyboard.type("Low tide")
    press(page, *["Backspace"] * 8)
    expect_poem(page)
    press(page, "Control+z")
    expect_poem(page, "Low tide")
    for redo in ("Control+y", "Control+Shift+Z"):
        press(page, redo)
        expect_poem(page)
        press(page, "Control+z")
    page.keyboard.type("s")
    expect_poem(page, "Low tides")
    button(page, "Undo").click()
    expect_poem(page, "Low tide")
    button(page, "Redo").click()
    expect_poem(page, "Low tides")


def test_pasted_stanzas_stay_and_lines_can_be_joined_split_and_moved(page):
    paste(page, "one", "two", "", "  three", "four")
    expect_poem(page, "one", "two", "", "three", "four")
    assert downloaded(page, "Download") == ("poem.txt", b"one\ntwo\n\n  three\nfour\n")
    editor(page).focus()
    press(page, "Home", "Backspace")
    expect_poem(page, "one", "two", "", "threefour")
    press(page, "Enter", "Alt+ArrowUp")
    expect_poem(page, "one", "two", "", "four", "three")


def test_text_from_an_input_method_is_saved_once(page):
    settled(page, "pool")
    session = page.context.new_cdp_session(page)
    for text in ("k", "か", "かわ"):
        place = {"selectionStart": len(text), "selectionEnd": len(text)}
        session.send("Input.imeSetComposition", {"text": text, **place})
    session.send("Input.insertText", {"text": "川"})
    expect(page).to_have_title("川 – Fairverse")
    page.reload()
    expect_poem(page, "川")


def test_a_line_is_credited_for_as_long_as_its_words_are_the_models(page):
    taken, credit = pool_lines(POETS[0])[0], f"suggested in the style of {POETS[0]}"
    settled(page, "pool").first.click()
    press(page, "Backspace", "Control+Backspace")
    page.keyboard.type("sea")
    expect(page.locator("#line-notes")).to_contain_text(credit)
    press(page, "Shift+Home")
    paste(page, "A line of mine beside the sea")
    expect(page.locator(".credit")).to_have_count(0)
    press(page, "Control+z", "Control+End", "Enter")
    paste(page, FIRST)
    page.get_by_label("Mark suggested lines").check()
    page.reload()
    button(page, "Copy").click()
    expect(page.locator("#notice")).to_have_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"{taken.replace('hill', 'sea')}  [{credit}]\n{FIRST}\n"


def test_the_margins_tell_near_rhymes_from_full_ones_and_mark_what_misses_the_form(page):
    years = {"word": "years", "rhyme": "full", "syllables": 1}
    answer(page, "rhymes", lambda body: {"rhymes": [years] if body["word"] == "tears" else []})
    paste(page, "A flame", "Our tears", "The rain", "The years")
    expect(page.locator(".letter")).to_have_text(["A", "B", "≈A", "B"])
    press(page, "ArrowUp")
    expect(page.locator("#line-notes")).to_contain_text("near rhyme with “flame”")
    choose(page, "Form", "Ballad")
    rewrite_all(page, "The ferry leaves the quay at night", SECOND, FIRST, "And sails into the fog")
    expect(page.locator(".count")).to_have_text(["8", "10/6", "10/8", "6"])
    expect(page.locator(".letter.off")).to_have_text(["C"])
    expect(page.locator("#line-notes")).to_have_text(
        "○●○●○●Line 4 · 6 syllables · iambic · does not rhyme with “day”"
    )
