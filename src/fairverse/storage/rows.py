"""Splits text into lines, and lines into cells. A stray carriage return splits neither."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from fairverse.storage.files import decode

MAX_CELL_CHARS = 2**24
"""Past this, a quoted cell's closing mark is taken to be missing."""
# `csv` ends a row at any carriage return, so it is shown a character that no decoded text holds.
_HIDDEN_RETURN = "\ud800"


def split_lines(stream: Iterable[str]) -> Iterator[str]:
    """The lines of a stream opened with `newline=""`, each ending in a line feed.

    A carriage return alone ends a line only in a file whose first line ends so.
    """
    pieces: list[str] = []
    returns_end_lines = False
    for at, piece in enumerate(stream):
        returns_end_lines |= at == 0 and piece.endswith("\r")
        pieces.append(piece)
        if returns_end_lines or not piece.endswith("\r"):
            yield "".join(pieces).rstrip("\r\n") + "\n"
            pieces.clear()
    if pieces:
        yield "".join(pieces).rstrip("\r") + "\n"


def file_lines(path: Path, encoding: str | None = None) -> list[str]:
    return list(split_lines(io.StringIO(decode(path, encoding), newline="")))


def split_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, with the number of lines read so far. Raises `csv.Error`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    hidden = (line.replace("\r\n", "\n").replace("\r", _HIDDEN_RETURN) for line in lines)
    # Strict, or one stray quotation mark would swallow the rows after it without a word.
    reader = csv.reader(hidden, delimiter=delimiter, skipinitialspace=True, strict=True)
    for row in reader:
        yield [cell.replace(_HIDDEN_RETURN, "\r") for cell in row], reader.line_num
