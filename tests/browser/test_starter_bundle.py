"""The page over the starter bundle's own pool and rewriter."""

import pytest
from playwright.sync_api import expect

from browser.composer_page import choose, expect_poem, paste, press, rewrite_all, settled
from fairverse.fairness import declining
from fairverse.verse.prosody import Rhyme, rhymes


@pytest.fixture
def address(served):
    return served.http


@pytest.fixture
def page(private):
    """The page asks for written lines at every pause, which would cost seconds of CPU each time."""
    private.route("**/v1/write", lambda route: route.abort())
    private.goto("/")
    return private


def test_a_sonnet_is_written_from_suggestions_alone(page):
    choose(page, "Form", "Shakespearean sonnet")
    kept_the_rhyme = []
    for _ in range(14):
        first = settled(page, "pool").first
        kept_the_rhyme.append("the rhyme" not in page.locator("#pool .status").inner_text())
        first.click()
    expect(page.locator("#slot")).to_contain_text("complete")
    text = "\n".join(page.locator(".cm-line").all_text_contents())
    assert [len(stanza.splitlines()) for stanza in text.split("\n\n")] == [4, 4, 4, 2]
    lines = [line for line in text.splitlines() if line]
    for above, below in [(0, 2), (1, 3), (4, 6), (5, 7), (8, 10), (9, 11), (12, 13)]:
        assert rhymes(lines[above], lines[below]) is not Rhyme.NONE or not kept_the_rhyme[below]


def test_the_rewriter_offers_alternatives_and_says_why_it_declines(page):
    paste(page, "The lonely ferry crosses in the rain")
    press(page, "Alt+w")
    settled(page, "rewrite")
    second = page.get_by_role("button", name="Brighter:").nth(1)
    text = second.get_attribute("aria-label").removeprefix("Brighter: ")
    second.click()
    expect_poem(page, text)
    rewrite_all(page, "The soldiers shot the children in the street")
    expect(page.locator(".reason").first).to_have_text(declining.VIOLENCE)
