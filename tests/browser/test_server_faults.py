"""A server that hangs, stops or wants a key."""

from playwright.sync_api import expect

from browser.composer_page import (
    FIRST,
    SECOND,
    button,
    expect_poem,
    open_with_stopped_clock,
    paste,
    press,
    settled,
    status,
    violations,
)

KEY = "the-right-key-for-this-test"


def test_a_server_that_hangs_gets_a_message_and_a_retry(private):
    open_with_stopped_clock(page := private)
    hung = []
    page.route("**/v1/*", lambda route: hung.append(route))
    paste(page, FIRST, "")
    with page.expect_request("**/v1/write"):
        page.clock.run_for(500)
    page.clock.run_for(15_000)
    expect(status(page, "pool")).to_contain_text("the server is not answering")
    page.clock.fast_forward(45_000)
    expect(status(page, "written")).to_contain_text("the server is not answering")
    page.route("**/v1/*", lambda route: route.continue_())
    button(page, "Try again").click()
    expect(settled(page, "pool")).to_have_count(9)
    button(page, "More").click()
    expect(settled(page, "written")).to_have_count(5)


def test_writing_goes_on_while_the_server_is_away_and_help_returns_with_it(private):
    (page := private).clock.install()
    page.route("**/v1/*", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"))
    page.goto("/")
    paste(page, FIRST, SECOND)
    page.get_by_role("tab", name="Compare").click()
    expect(status(page, "compare")).to_contain_text("the server cannot be reached")
    page.unroute_all(behavior="wait")
    page.clock.fast_forward(5000)
    expect(page.locator("#compare-group option").filter(has_text="woman")).to_have_count(1)
    expect(page.locator(".sides h2")).to_have_text(["Baseline", "Augmented"])
    expect(page.locator(".count")).to_have_text(["10", "10"])


def test_a_wrong_key_is_called_wrong_and_cancel_leaves_a_way_back(unopened):
    def admit(route):
        if route.request.headers.get("authorization") == f"Bearer {KEY}":
            return route.continue_()
        error = {"code": "UNAUTHENTICATED", "message": "this gateway needs a valid API key"}
        return route.fulfill(status=401, json={"error": error})

    (page := unopened).route("**/v1/*", admit)
    page.goto("/")
    field = page.get_by_label("API key", exact=True)
    field.fill("wrong")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("That key is wrong")
    assert violations(page, "dialog[open]") == []
    button(page, "Cancel").click()
    expect(status(page, "pool")).to_contain_text("the API key is wrong")
    paste(page, FIRST, "")
    expect_poem(page, FIRST, "")
    expect(status(page, "written")).to_contain_text("the API key is wrong")
    button(page, "Enter a key").click()
    field.fill(f" {KEY}\u200b")
    press(page, "Enter")
    expect(page.locator("#pool .offer")).to_have_count(9)
    expect(page.locator("#written .offer")).to_have_count(5)
    expect(page.locator(".count")).to_have_text("10")
