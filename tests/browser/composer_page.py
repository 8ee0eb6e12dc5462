"""The parts of the composer's page that the tests read and use."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

FIRST = "We watch the river darken in the night"
SECOND = "And count the boats until the break of day"
SONNET = [
    f"The ferry carries number {count} to the {word}"
    for count, word in zip(
        "one two three four five six eight nine ten twelve none some more all".split(),
        "night day light bay shore sea door tree land sky sand eye town down".split(),
        strict=True,
    )
]


def editor(page):
    return page.get_by_role("textbox", name="Poem", exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, label, option):
    page.get_by_label(label, exact=True).select_option(label=option)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def paste(page, *lines):
    page.evaluate("text => navigator.clipboard.writeText(text)", "\n".join(lines))
    editor(page).focus()
    page.keyboard.press("Control+v")


def rewrite_all(page, *lines):
    editor(page).focus()
    page.keyboard.press("Control+a")
    paste(page, *lines)


def expect_poem(page, *lines):
    if lines:
        expect(page.locator(".cm-line")).to_have_text(list(lines))
    else:
        expect(page.locator(".cm-placeholder")).to_be_visible()


def settled(page, section):
    """The offers of "pool", "written", "rhymes", "rewrite" or "compare", once it has loaded."""
    expect(page.locator(f"#{section} .results")).to_have_attribute("aria-busy", "false")
    return page.locator(f"#{section} .offer")


def status(page, section):
    return page.locator(f"#{section} .status")


def bodies_sent(page, route):
    """A list that gathers the page's requests to a route from now on."""
    bodies = []
    page.on("request", lambda r: r.url.endswith(f"/v1/{route}") and bodies.append(r.post_data_json))
    return bodies


def answer(page, route, reply):
    """Has `reply(body)` answer a route in the gateway's place."""
    page.route(f"**/v1/{route}", lambda r: r.fulfill(json=reply(r.request.post_data_json)))


def open_with_stopped_clock(page):
    page.clock.install(time=0)
    page.goto("/")
    settled(page, "pool")
    page.clock.pause_at(3600)


def downloaded(page, name):
    with page.expect_download() as saved:
        button(page, name).click()
    return saved.value.suggested_filename, saved.value.path().read_bytes()


def violations(page, part="html"):
    """Every rule of axe-core that a part breaks. The script is large, so it is loaded once."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    return page.evaluate(
        """async (part) => (await axe.run(part, { resultTypes: ["violations"] })).violations
             .map(({ id, nodes }) => [id, nodes.map((node) => node.target)])""",
        part,
    )
