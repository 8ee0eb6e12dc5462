"""The page at `/docs`. The integration tests send every one of its examples to the real models."""

from playwright.sync_api import expect

from browser.composer_page import button


def test_an_example_is_sent_as_it_stands_and_gets_a_real_answer(private):
    (page := private).goto("/docs")
    page.get_by_text("Put another group in a verse").click()
    button(page, "Try it out").click()
    button(page, "Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("The men by the river")
