"""Small tables as people save them from a spreadsheet or type them."""

import csv
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.files import read_text

_HEADER_WITHIN = 50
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
    for delimiter, (above, line) in product("\t;,|", enumerate(lines[:_HEADER_WITHIN], 1)):
        header = [_column(cell) for cell in line.split(delimiter)]
        if set(required) <= set(header):
            return list(_rows(path, lines[above:], above, header, delimiter))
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
            if any(cells) and [_column(cell) for cell in cells] != header:
                yield number, _record(header, cells, f"{path}, line {number}")
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise InvalidArgument(
            f"{path}, line {number}: a cell that opens with a quotation mark must close with one ({error})"
        ) from error


def _column(cell: str) -> str:
    return "_".join(cell.lower().replace('"', "").replace("-", " ").split())


def _record(header: list[str], cells: list[str], where: str) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise InvalidArgument(
            f"{where}: more cells than columns; put quotes around text that holds the separator"
        )
    return dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def inert(cell: str) -> str:
    """A cell that a spreadsheet shows as text and never runs as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell
