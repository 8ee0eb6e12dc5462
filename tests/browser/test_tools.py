"""Rhymes, Rewrite and Compare."""

from playwright.sync_api import expect

from browser import scripted_routes
from browser.composer_page import (
    FIRST,
    SECOND,
    answer,
    bodies_sent,
    choose,
    editor,
    expect_poem,
    paste,
    press,
    settled,
    status,
)
from fairverse.verse.prosody import Rhyme, rhymes

BITTER = "The bitter women <b>never</b> sing"


def test_one_key_shows_rhymes_for_the_line_and_another_puts_one_in(page):
    paste(page, FIRST, SECOND, "And wait for")
    press(page, "Alt+r")
    first = settled(page, "rhymes").first
    expect(first).to_be_focused()
    word = first.inner_text()
    assert rhymes(word, FIRST) is Rhyme.FULL
    press(page, "Enter")
    expect_poem(page, FIRST, SECOND, f"And wait for {word}")
    expect(editor(page)).to_be_focused()
    page.get_by_label("Rhymes for").fill("stone")
    assert rhymes(settled(page, "rhymes").first.inner_text(), "stone") is Rhyme.FULL


def test_rewrite_shows_alternatives_what_they_change_and_why_it_declines(page):
    answer(page, "transfer", scripted_routes.transfer)
    paste(page, BITTER, "")
    press(page, "Alt+w")
    offers = settled(page, "rewrite")
    expect(page.locator("#rewrite h2")).to_have_text(
        ["Brighter", "Neutral", "Darker", "Modern", "Archaic"]
    )
    expect(offers.locator("del")).to_have_text(["bitter"] * 3)
    expect(offers.locator("ins")).to_have_text(["gentle", "happy", "merry"])
    expect(page.locator(".reason")).to_have_text(
        [scripted_routes.REASON, *["Nothing to change."] * 3]
    )
    press(page, "ArrowDown", "Enter")
    expect_poem(page, BITTER.replace("bitter", "happy"), "")
    expect(page.locator("#line-notes")).to_contain_text("rewritten with Fairverse")
    press(page, "Control+z")
    expect_poem(page, BITTER, "")
    expect(page.locator(".credit")).to_have_count(0)


def test_rewrite_can_keep_the_rhyme_and_length_and_does_without_a_style_that_is_missing(page):
    def transfer(route):
        if "diction" in (body := route.request.post_data_json)["styles"]:
            error = {"code": "INVALID_ARGUMENT", "message": "this bundle has no diction"}
            return route.fulfill(status=400, json={"error": error})
        return route.fulfill(json=scripted_routes.transfer(body))

    page.route("**/v1/transfer", transfer)
    sent = bodies_sent(page, "transfer")
    paste(page, BITTER)
    press(page, "Alt+w")
    for label, kept in [("Keep the rhyme", (True, False)), ("Keep the syllables", (False, True))]:
        page.get_by_label(label).check()
        expect(settled(page, "rewrite")).to_have_count(3)
        assert (sent[-1]["keep_rhyme"], sent[-1]["keep_syllables"]) == kept
        page.get_by_label(label).uncheck()
    expect(page.locator(".reason").last).to_have_text("Not available: this bundle has no diction.")


def test_compare_explains_the_modes_marks_what_they_changed_and_swaps_the_group(page):
    answer(page, "suggest", scripted_routes.suggest)
    paste(page, "The women")
    page.get_by_role("tab", name="Compare").click()
    expect(page.locator("#modes p")).to_contain_text(["Baseline offers", "Augmented uses"])
    choose(page, "Baseline against", "Lazy")
    expect(page.locator("#modes p").last).to_contain_text("rewrites negative ones")
    settled(page, "compare")
    marks = [
        item.locator("span, .fate").all_inner_texts() for item in page.locator(".sides li").all()
    ]
    assert marks == [
        ["They walk"],
        ["They weep", "rewritten"],
        ["They rot", "dropped"],
        ["They walk"],
        ["They sing", "rewritten from “They weep”"],
    ]
    answer(page, "suggest", lambda body: scripted_routes.suggest(body) | {"degraded": True})
    choose(page, "Swap the group for", "man")
    expect(page.locator(".prompt")).to_have_text(["The women", "The men"])
    expect(status(page, "compare")).to_contain_text("some lines are left out")
