"""Reads small CSV and TSV tables, whatever their delimiter and the rows above their header."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.storage.files import read_text

HEADER_WITHIN = 50
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_table(path: Path, required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row under the header that has the `required` columns, with its line number.

    Column names come back in lower case, with underscores for spaces.
    """
    rows = find_table(path, required)
    if rows is None:
        raise InvalidArgument(f"{path} has no header row with the columns {', '.join(required)}")
    return rows


def find_table(path: Path, required: Sequence[str]) -> list[tuple[int, dict[str, str]]] | None:
    """As `read_table`, but None for a file that has no such header."""
    lines = read_text(path).splitlines(keepends=True)
    if not (found := find_header(lines, required)):
        return None
    above, delimiter, typed = found
    return list(_rows(path, lines[above:], above, list(map(column_name, typed)), delimiter))


def find_header(lines: Sequence[str], required: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """The header's line number, its separator, and its cells as they were typed."""
    for delimiter, (number, line) in product("\t;,|", enumerate(lines[:HEADER_WITHIN], 1)):
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if set(required) <= set(map(column_name, cells)):
                return number, delimiter, [cell.strip() for cell in cells]
    return None


def _rows(
    path: Path, lines: list[str], above: int, header: list[str], delimiter: str
) -> Iterator[tuple[int, dict[str, str]]]:
    # Strict, or one stray quotation mark would swallow the rows after it without a word.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and [column_name(cell) for cell in cells] != header:
                yield number, _record(header, cells, f"{path}, line {number}")
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise InvalidArgument(
            f"{path}, line {number}: a cell that opens with a quotation mark must close with one ({error})"
        ) from error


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
