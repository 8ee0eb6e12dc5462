"""The page over the starter bundle's own pool."""

import pytest
from playwright.sync_api import expect

from browser.composer_page import choose, settled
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
