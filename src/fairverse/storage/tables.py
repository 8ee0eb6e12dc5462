"""Reads small CSV and TSV tables, whatever their delimiter and the rows above their header."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from itertools import product
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.storage.rows import file_lines, split_rows

HEADER_WITHIN = 50
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LIKE_A_COLUMN = 0.75
# A user's own notes, however like "descriptors" they look.
_NOTES = ("description", "descriptions")

Header = tuple[int, str, list[str]]
"""A header's line number, its separator, and its cells as they were typed."""
Rows = list[tuple[int, dict[str, str]]]


def read_table(
    path: Path,
    required: Sequence[str],
    *,
    optional: Sequence[str] = (),
    comments: tuple[str, ...] = (),
    encoding: str | None = None,
) -> Rows:
    """Each row under the header that has the `required` columns, with its line number.

    Column names come back in lower case, with underscores for spaces. A `required` or `optional`
    column that is misspelt or repeated is refused. Lines that open with one of `comments` are skipped.
    """
    lines = [
        "\n" if line.lstrip().lstrip('" ').startswith(comments) else line
        for line in file_lines(path, encoding)
    ]
    if header := find_header(lines, required):
        return rows_under(header, lines, path, [*required, *optional])
    for name in required:
        if partial := find_header(lines, [name]):
            _check_columns(partial, path, required)
    raise InvalidArgument(f"{path} has no header row with the columns {', '.join(required)}")


def find_table(path: Path, required: Sequence[str]) -> Rows | None:
    """As `read_table`, but None for a file that has no such header."""
    lines = file_lines(path)
    header = find_header(lines, required)
    return rows_under(header, lines, path, required) if header else None


def find_header(lines: Sequence[str], required: Sequence[str]) -> Header | None:
    for delimiter, (number, line) in product("\t;,|", enumerate(lines[:HEADER_WITHIN], 1)):
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if set(required) <= set(map(column_name, cells)):
                return number, delimiter, [cell.strip() for cell in cells]
    return None


def check_names(typed: Sequence[str], known: Sequence[str]) -> None:
    """Refuses a `known` column that is misspelt or repeated."""
    names = list(map(column_name, typed))
    absent = [name for name in known if name not in names]
    for cell, name in zip(typed, names, strict=True):
        if name in known:
            if names.count(name) > 1:
                raise InvalidArgument(f'two columns are named "{name}"; remove or rename one')
        elif name not in _NOTES and (close := get_close_matches(name, absent, 1, _LIKE_A_COLUMN)):
            raise InvalidArgument(f'"{cell}" is no column; did you mean "{close[0]}"?')


def _check_columns(header: Header, path: Path, known: Sequence[str]) -> None:
    number, _, typed = header
    try:
        check_names(typed, known)
    except InvalidArgument as error:
        raise InvalidArgument(f"{path}, line {number}: {error}") from None


def rows_under(header: Header, lines: Sequence[str], path: Path, known: Sequence[str]) -> Rows:
    """The rows of `lines` below `header`, which must not misspell or repeat a `known` column."""
    _check_columns(header, path, known)
    above, delimiter, typed = header
    names, number = list(map(column_name, typed)), above + 1
    rows: Rows = []
    try:
        for row, read in split_rows(lines[above:], delimiter):
            cells = [cell.strip() for cell in row]
            if any(cells) and [column_name(cell) for cell in cells] != names:
                rows.append((number, _record(names, cells, f"{path}, line {number}")))
            number = above + read + 1
    except csv.Error as error:
        raise InvalidArgument(
            f"{path}, line {number}: a cell that opens with a quotation mark must close with one ({error})"
        ) from error
    return rows


@lru_cache(maxsize=1_024)
def column_name(cell: str) -> str:
    return "_".join(cell.lower().replace('"', "").replace("-", " ").split())


def _record(header: list[str], cells: list[str], where: str) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise InvalidArgument(
            f"{where}: more cells than columns; put quotes around text that holds the separator"
        )
    return dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def inert(cell: str) -> str:
    """Escapes a cell against CSV formula injection."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
