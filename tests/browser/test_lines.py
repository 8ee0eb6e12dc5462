"""Lines from the pool and from the generator."""

from playwright.sync_api import expect

from browser.composer_page import (
    FIRST,
    SECOND,
    bodies_sent,
    button,
    choose,
    expect_poem,
    open_with_stopped_clock,
    paste,
    press,
    rewrite_all,
    settled,
    status,
)
from browser.scripted_models import OTHER_POET, POETS, WRITTEN, pool_lines
from fairverse.errors import Unavailable


def written(page, count=5):
    found = page.locator("#written .offer")
    expect(found).to_have_count(count)
    return found


def test_the_pool_comes_at_once_and_written_lines_stream_in_without_moving_it(page, models):
    models.released = 0
    paste(page, FIRST, "")
    pooled = settled(page, "pool").first
    expect(pooled).to_have_text(f"{pool_lines(POETS[0])[0]} after {POETS[0]}")
    place = pooled.bounding_box()
    models.released = 2
    second = written(page, 2).nth(1)
    second.focus()
    models.released = 5
    expect(settled(page, "written")).to_have_text(
        [f"{text} after {POETS[at % 3]}" for at, text in enumerate(WRITTEN[:5])]
    )
    expect(second).to_be_focused()
    assert pooled.bounding_box() == place


def test_both_sources_are_sent_the_poem_and_the_settings(page):
    pooled, asked = bodies_sent(page, "suggest"), bodies_sent(page, "write")
    for label, option in {"Syllables": "10", "Metre": "Iambic", "Mood": "Neutral"}.items():
        choose(page, label, option)
    paste(page, FIRST, "", SECOND, "")
    settled(page, "written")
    settled(page, "pool")
    shared = {"context": [FIRST], "verse": SECOND, "rhyme_with": FIRST, "exclude": [FIRST, SECOND]}
    shared |= {"syllables": 10, "metre": "iambic", "mood": "neutral"}
    assert all(shared.items() <= body.items() for body in (*pooled, *asked))
    assert sorted(body["poets"] for body in pooled) == [[poet] for poet in POETS]
    assert [body["poets"] for body in asked] == [POETS]
    assert len({body["session_id"] for body in (*pooled, *asked)}) == 1


def test_typing_a_line_costs_five_requests(private):
    open_with_stopped_clock(page := private)
    routes = []
    page.on("request", lambda request: routes.append(request.url.rpartition("/")[2]))
    for key in FIRST:
        page.keyboard.type(key)
        page.clock.fast_forward(400)
    page.clock.run_for(400)
    expect(page.locator(".count")).to_have_text("10")
    settled(page, "pool")
    page.clock.run_for(600)
    settled(page, "written")
    press(page, "Enter")
    page.get_by_label("Title").fill("River Song")
    page.clock.run_for(5000)
    written(page)
    assert sorted(routes) == ["scan", "suggest", "suggest", "suggest", "write"]


def test_a_change_of_poem_or_tool_stops_the_generator(page, models):
    paste(page, FIRST, "")
    for change in (lambda: paste(page, SECOND), page.get_by_role("tab", name="Rhymes").click):
        models.released = 1
        written(page, 1)
        models.cancelled.clear()
        models.released = 0
        change()
        assert models.cancelled.wait(30)
    page.get_by_role("tab", name="Lines").click()
    written(page, 0)
    models.released = 5
    written(page)


def test_more_and_refresh_offer_others_and_say_when_there_are_none(page, models):
    models.fits = lambda poet, _: poet == POETS[0]
    paste(page, FIRST, "")
    settled(page, "written")
    button(page, "More").click()
    expect(written(page)).to_contain_text(WRITTEN[5:])
    button(page, "More").click()
    expect(status(page, "written")).to_contain_text("No other line")
    expect(settled(page, "pool")).to_contain_text(pool_lines(POETS[0])[:9])
    button(page, "Refresh").click()
    expect(settled(page, "pool")).to_contain_text(pool_lines(POETS[0])[9:])
    button(page, "Refresh").click()
    expect(status(page, "pool")).to_contain_text("The pool has no more")
    button(page, "Refresh").click()
    expect(settled(page, "pool")).to_have_count(9)


def test_half_a_line_is_completed_under_its_own_rhyme_and_credited_as_that(page):
    sent = bodies_sent(page, "write")
    paste(page, FIRST, SECOND, "And then ")
    first = written(page).first
    expect(page.locator("#lines h2")).to_have_text(
        ["Finishing line 3", "From the pool, for line 4"]
    )
    assert [sent[0][n] for n in ("opening", "verse", "rhyme_with")] == ["And then", SECOND, FIRST]
    first.click()
    expect_poem(page, FIRST, SECOND, f"And then {WRITTEN[0]}", "")
    expect(page.locator(".credit")).to_have_attribute(
        "title", f"finished in the style of {POETS[0]}"
    )
    press(page, "Control+z")
    expect_poem(page, FIRST, SECOND, "And then")
    expect(page.locator(".credit")).to_have_count(0)


def test_a_short_line_is_finished_by_enter_a_full_stop_or_its_length(page):
    heading = page.locator("#slot")
    for finish in (
        lambda: press(page, "Enter"),
        lambda: press(page, "."),
        lambda: choose(page, "Syllables", "4"),
    ):
        rewrite_all(page, "The ferry waits")
        expect(heading).to_have_text("Line 1")
        finish()
        expect(heading).to_contain_text("Line 2")


def test_words_to_write_about_give_a_first_line(page):
    sent = bodies_sent(page, "write")
    expect(button(page, "More")).to_be_disabled()
    page.get_by_label("About").fill("rain, harbour ")
    written(page).first.click()
    assert (sent[0]["about"], sent[0].get("verse")) == ("rain, harbour", None)
    expect_poem(page, WRITTEN[0], "")


def test_three_poets_at_most_are_chosen_and_others_stand_in_for_one_with_too_few_lines(
    page, models
):
    models.fits = lambda poet, _: poet != POETS[1]
    paste(page, FIRST, "")
    expect(status(page, "pool")).to_have_text(
        f"Too few lines fit from {POETS[1]}, so {OTHER_POET} stands in."
    )
    expect(settled(page, "pool").last).to_contain_text(f"after {OTHER_POET}")
    page.locator("#choose-poets").click()
    expect(page.get_by_role("checkbox", name=OTHER_POET)).to_be_disabled()
    page.get_by_role("checkbox", name=POETS[1]).uncheck()
    page.get_by_role("checkbox", name=OTHER_POET).check()
    button(page, "Done").click()
    expect(settled(page, "pool").first).to_contain_text(f"after {OTHER_POET}")
    expect(status(page, "pool")).to_be_empty()


def test_when_no_line_fits_the_pool_says_what_it_gives_up(page, models):
    choose(page, "Form", "Limerick")
    for unmet, name, verse in [("metre", "the metre", FIRST), ("rhyme_with", "the rhyme", SECOND)]:
        models.fits = lambda _, request, unmet=unmet: not getattr(request, unmet)
        rewrite_all(page, verse, "")
        expect(status(page, "pool")).to_have_text(
            f"No line fits, so these, from any poet, ignore {name}."
        )
        expect(settled(page, "pool")).to_have_count(9)


def test_a_generator_that_is_loading_is_asked_again_and_one_that_fails_leaves_its_lines(
    private, models
):
    models.released = 0
    models.failure = Unavailable("the generator service is still loading its model")
    open_with_stopped_clock(page := private)
    paste(page, FIRST, "")
    page.clock.run_for(500)
    expect(status(page, "written")).to_contain_text("The generator is still loading")
    expect(settled(page, "pool")).to_have_count(9)
    models.failure, models.released = None, 2
    page.clock.run_for(5000)
    written(page, 2)
    models.failure = Unavailable("the generator broke")
    expect(status(page, "written")).to_contain_text("the generator broke")
    written(page, 2).first.click()
    expect_poem(page, FIRST, WRITTEN[0], "")


def test_a_line_too_long_to_send_or_in_another_script_is_no_dead_end(page):
    paste(page, "Река течёт", "😀" * 1200, "")
    expect(settled(page, "pool")).to_have_count(9)
    expect(settled(page, "written")).to_have_count(5)
