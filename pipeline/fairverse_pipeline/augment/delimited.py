"""Streams the rows of a CSV or TSV file. A malformed row does not affect the next."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

# A quoted cell may run over this many lines. Past that, its closing mark is taken to be missing.
_MOST_LINES = 200

Parsed = tuple[int, str, list[str] | None]
"""The line that a row starts on, its text, and its cells unless its quotation marks are unbalanced."""


def delimited_rows(
    lines: Iterable[str], first: int, delimiter: str, columns: int
) -> Iterator[Parsed]:
    source, ahead, number = iter(lines), deque[str](), first

    def feed() -> Iterator[str]:
        for at in range(_MOST_LINES):
            if at == len(ahead):
                if (line := next(source, None)) is None:
                    return
                ahead.append(line)
            yield ahead[at]

    while line := next(feed(), ""):
        reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
        cells, used = None, 1
        with suppress(csv.Error):
            cells, used = next(reader), reader.line_num
        # Most programs write tabs with no quoting, and many a verse opens with a quotation mark.
        misread = cells is None or len(cells) != columns or "\t" in "".join(cells)
        if delimiter == "\t" and misread and line.count("\t") == columns - 1:
            cells, used = line.split("\t"), 1
        elif cells and used > 1 and len(cells) != columns:
            cells, used = None, 1
        yield number, "".join(ahead.popleft() for _ in range(used)).rstrip("\n"), cells
        number += used
