"""Small tables as people save them from a spreadsheet or type them."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.files import read_text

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
    text = read_text(path)
    for delimiter in "\t;,|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise InvalidArgument(f"{path}, line {reader.line_num}: {error}") from error
        for position, (_, cells) in enumerate(rows):
            header = [_column(cell) for cell in cells]
            if set(required) <= set(header):
                return [
                    (line, _record(header, cells, f"{path}, line {line}"))
                    for line, cells in rows[position + 1 :]
                    if any(cells) and [_column(cell) for cell in cells] != header
                ]
    return None


def _column(cell: str) -> str:
    return "_".join(cell.lower().replace("-", " ").split())


def _record(header: list[str], cells: list[str], where: str) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise InvalidArgument(
            f"{where}: more cells than columns; put quotes around text that holds the separator"
        )
    return dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def inert(cell: str) -> str:
    """A cell that a spreadsheet shows as text and never runs as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell
