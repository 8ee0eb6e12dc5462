"""Asks each system for its top lines after each opening, for a blind reading.

python benchmarks/verse/collect.py DATA RELEASED_BUNDLE OUT

RELEASED_BUNDLE is `src/fairverse/starter` of release 0.3.0. Each system's lines are kept in OUT, so
a second run goes on where the first stopped.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from openings import Opening, book_openings, written_openings

from fairverse import Client, scan
from fairverse.serving.settings import STARTER
from fairverse.storage.progress import map_rows
from fairverse_cli.options import connect

TOP, SAMPLED = 3, 120


def top_lines(ask: Callable, constrained: bool, openings: list[Opening]) -> list[dict[str, str]]:
    """As a writer would ask: for ten lines, in the default mode. A missing line is a blank."""
    rows = []
    for opening in openings:
        form = {
            "poets": [opening.poet],
            "rhyme_with": opening.first,
            "syllables": scan(opening.true_next).syllables,
        }
        reply = ask(opening.second, context=[opening.first], **(form if constrained else {}))
        texts = [suggestion.text for suggestion in reply.suggestions] + [""] * TOP
        rows += [{"opening": opening.id, "line": text} for text in texts[:TOP]]
    return rows


def sampled(client: Client, _: object) -> list[dict[str, str]]:
    return [{"opening": "", "line": found.text} for found in client.sample(SAMPLED)]


def main(data: Path, released: Path, out: Path) -> None:
    written = written_openings("test")
    every = written + book_openings(data)
    for name, bundle in (("pool", STARTER), ("released pool", released)):
        services = ["retrieval", *(["sentiment", "generator"] if bundle is STARTER else [])]
        with connect(None, bundle, services) as client:
            systems = {name: client.suggest} | (
                {"write": client.write} if bundle is STARTER else {}
            )
            for system, ask in systems.items():
                map_rows(partial(top_lines, ask, False), every, out / system, 10)
                map_rows(partial(top_lines, ask, True), written, out / f"{system}, constrained", 10)
            map_rows(partial(sampled, client), [None], out / f"{name}, sample", 1)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
