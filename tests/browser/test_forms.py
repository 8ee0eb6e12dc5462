"""What each form asks of each line."""

from playwright.sync_api import expect

from browser.composer_page import (
    SONNET,
    bodies_sent,
    button,
    choose,
    expect_poem,
    paste,
    press,
    rewrite_all,
    settled,
)
from browser.scripted_models import POETS, pool_lines

IAMBIC = "10 syllables · iambic"
ASKED = {
    "Ballad": {
        2: "Line 3 · 8 syllables · iambic",
        3: "Line 4 · 6 syllables · iambic · rhymes with “day”",
        7: "Line 8 · 6 syllables · iambic · rhymes with “sea”",
    },
    "Limerick": {
        3: "Line 4 of 5 · 5 syllables · anapestic · rhymes with “light”",
        4: "Line 5 of 5 · 8 syllables · anapestic · rhymes with “night”",
        5: "The limerick is complete",
    },
    "Haiku": {1: "Line 2 of 3 · 7 syllables", 2: "Line 3 of 3 · 5 syllables"},
    "Villanelle": {
        4: f"Line 5 of 19 · {IAMBIC} · rhymes with “day”",
        8: "Line 9 of 19 · a refrain",
    },
    "Shakespearean sonnet": {13: f"Line 14 of 14 · {IAMBIC} · rhymes with “town”"},
    "Petrarchan sonnet": {
        4: f"Line 5 of 14 · {IAMBIC} · rhymes with “night”",
        11: f"Line 12 of 14 · {IAMBIC} · rhymes with “land”",
    },
    "Couplets": {3: "Line 4 · rhymes with “light”"},
    "Free verse": {2: "Line 3"},
}


def test_each_form_has_its_own_length_metre_and_rhyme_for_each_line(page):
    for form, asked in ASKED.items():
        choose(page, "Form", form)
        for count, heading in asked.items():
            rewrite_all(page, *SONNET[:count], "")
            expect(page.locator("#slot")).to_have_text(heading)


def test_a_blank_line_is_no_verse_and_a_sonnet_ends_at_fourteen(page):
    choose(page, "Form", "Shakespearean sonnet")
    lines = [*SONNET[:2], "", *SONNET[2:13]]
    paste(page, *lines, "")
    settled(page, "pool").first.click()
    expect_poem(page, *lines, pool_lines(POETS[0])[0])
    press(page, "Enter")
    expect(page.locator("#slot")).to_have_text("The Shakespearean sonnet is complete")
    expect(settled(page, "pool")).to_have_count(0)
    expect(page.locator("#written")).to_be_hidden()
    paste(page, "One too many")
    expect(page.locator(".letter").last).to_have_text("+")


def test_a_gap_rhymes_with_the_line_below_it(page):
    sent = bodies_sent(page, "suggest")
    choose(page, "Form", "Shakespearean sonnet")
    paste(page, *SONNET[:4], "", "", "", *SONNET[6:8])
    press(page, *["ArrowUp"] * 3)
    offers = settled(page, "pool")
    assert (sent[-1]["verse"], sent[-1]["rhyme_with"]) == (SONNET[3], SONNET[6])
    offers.first.click()
    expect(page.locator("#slot")).to_have_text(f"Line 6 of 14 · {IAMBIC} · rhymes with “tree”")
    settled(page, "pool").first.click()
    expect_poem(page, *SONNET[:4], "", *pool_lines(POETS[0])[:2], *SONNET[6:8])


def test_a_line_in_the_middle_is_replaced_and_can_be_brought_back(page):
    paste(page, *SONNET[:3])
    press(page, "Control+Home")
    expect(page.locator("#slot")).to_have_text("In place of line 1 · rhymes with “light”")
    settled(page, "pool").first.click()
    expect_poem(page, pool_lines(POETS[0])[0], *SONNET[1:3])
    page.locator("#notice").get_by_role("button", name="Undo").click()
    expect_poem(page, *SONNET[:3])


def test_a_villanelle_offers_its_refrain_and_then_starts_a_stanza(page):
    choose(page, "Form", "Villanelle")
    paste(page, *SONNET[:3], "", *SONNET[3:5], "")
    button(page, SONNET[0]).click()
    expect_poem(page, *SONNET[:3], "", *SONNET[3:5], SONNET[0], "", "")
