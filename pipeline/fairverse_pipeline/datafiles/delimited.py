"""Streams the rows of a CSV or TSV file. A malformed row does not affect the next."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

from fairverse.storage.rows import split_rows

Parsed = tuple[int, str, list[str] | None]
"""The line that a row starts on, its text, and its cells unless its quotation marks are unbalanced."""


def delimited_rows(
    lines: Iterable[str], first: int, delimiter: str, columns: int
) -> Iterator[Parsed]:
    source, ahead, taken = iter(lines), deque[str](), list[str]()
    # A search for a closing mark that failed would fail again from any line that it passed.
    number = searched_to = first

    def feed() -> Iterator[str]:
        while line := ahead.popleft() if ahead else next(source, ""):
            taken.append(line)
            yield line
            if number < searched_to:
                return

    while True:
        cells = None
        with suppress(csv.Error, StopIteration):
            cells, _ = next(split_rows(feed(), delimiter))
        if not taken:
            return
        cells, used = _settled(cells, taken, delimiter, columns)
        yield number, "".join(taken[:used]).rstrip("\n"), cells
        searched_to = max(searched_to, number + len(taken) - 1)
        number += used
        ahead.extendleft(reversed(taken[used:]))
        taken.clear()


def _settled(
    cells: list[str] | None, lines: list[str], delimiter: str, columns: int
) -> tuple[list[str] | None, int]:
    """The row that opens `lines`, which were read as `cells`, and how many of them it takes."""
    # Most programs write tabs with no quoting, and many a verse opens with a quotation mark.
    misread = cells is None or len(cells) != columns or "\t" in "".join(cells)
    if delimiter == "\t" and misread and lines[0].count("\t") == columns - 1:
        return lines[0].split("\t"), 1
    if cells is None:
        return None, 1
    if len(lines) == 1 or (len(cells) >= columns and not any(map(str.strip, cells[columns:]))):
        return cells, len(lines)
    # Two stray marks have joined whole rows; or else it is one row, whose lines are not pairs.
    are_rows = all(line.count(delimiter) >= columns - 1 for line in lines if line.strip())
    return None, 1 if are_rows else len(lines)
