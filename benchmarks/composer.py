"""Writes poems in the composer from suggestions alone, and counts the dead ends.

python benchmarks/composer.py URL [--poems 20] [--form NAME]... [--written]

URL is a running gateway's. Each poem has other poets, and each line is one of those on offer, drawn
at random. Lines come from the pool, or with --written from the generator when it offers any.
A dead end is a line for which nothing is offered. It needs `chromium` on the path.
"""

import argparse
import random
import shutil
from collections import Counter
from collections.abc import Sequence

from playwright.sync_api import Locator, Page, expect, sync_playwright

SONNETS = ["Shakespearean sonnet", "Petrarchan sonnet"]
MOST_LINES = 19
MILLISECONDS = 120_000


def choose_poets(page: Page, number: int) -> list[str]:
    """One, two or three poets, starting from the next in the list for each poem."""
    page.locator("#choose-poets").click()
    boxes = page.locator("#poets input")
    expect(boxes.first).to_be_visible()
    while (ticked := page.locator("#poets :checked")).count():
        ticked.first.click()
    chosen = [boxes.nth((number + 7 * step) % boxes.count()) for step in range(1 + number % 3)]
    for box in chosen:
        box.check()
    page.get_by_role("button", name="Done", exact=True).click()
    return [box.input_value() for box in chosen]


def offers(page: Page, section: str) -> Sequence[Locator]:
    results = page.locator(f"#{section} .results")
    expect(results).to_have_attribute("aria-busy", "false", timeout=MILLISECONDS)
    return results.locator(".offer").all()


def write_poem(page: Page, draw: random.Random, uses_generator: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    while "complete" not in page.locator("#slot").inner_text() and counts["lines"] < MOST_LINES:
        written = offers(page, "written") if uses_generator else []
        if not (lines := written or offers(page, "pool")):
            return counts + Counter({"dead ends": 1})
        note = "" if written else page.locator("#pool .status").inner_text()
        counts["written"] += bool(written)
        counts["with other poets offered"] += note.startswith("Too few")
        counts["loosened"] += " ignore " in note
        counts["without the rhyme"] += "the rhyme" in note
        counts["lines"] += 1
        draw.choice(lines).click()
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--poems", type=int, default=20)
    parser.add_argument("--form", action="append")
    parser.add_argument("--written", action="store_true")
    options = parser.parse_args()
    forms, draw = options.form or SONNETS, random.Random(0)
    total: Counter[str] = Counter({"dead ends": 0})
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        if not options.written:
            page.route("**/v1/write", lambda route: route.abort())
        page.goto(options.url)
        for number in range(options.poems):
            page.get_by_role("button", name="New poem", exact=True).click()
            page.get_by_label("Form", exact=True).select_option(label=forms[number % len(forms)])
            poets = choose_poets(page, number)
            total.update(counts := write_poem(page, draw, options.written))
            print(f"{', '.join(poets)}: {dict(+counts)}")
            print(*page.locator(".cm-line").all_text_contents(), "", sep="\n", flush=True)
    print(dict(total))
    raise SystemExit(bool(total["dead ends"]))


if __name__ == "__main__":
    main()
