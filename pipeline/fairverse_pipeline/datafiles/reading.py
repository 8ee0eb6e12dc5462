"""Streams the rows of a CSV, TSV, JSON Lines or Parquet file. The first three may be gzipped."""

import gzip
import json
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fairverse.errors import InvalidArgument
from fairverse.storage.files import GZIP, open_text
from fairverse.storage.rows import split_lines
from fairverse.storage.tables import HEADER_WITHIN, find_header
from fairverse_pipeline.datafiles.delimited import delimited_rows

PARQUET = (".parquet", ".pq")
JSON_LINES = (".jsonl", ".ndjson", ".json")
STANDARD_INPUT = Path("-")
_UNDECODED = re.compile("[\udc80-\udcff\0]")
_UTF8_AS_CP1252 = re.compile("[ÂÃ][\xa0-\xbf]|â€")
_GZIP_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile)


@dataclass(frozen=True)
class Row:
    line: int
    values: dict[str, Any]
    raw: Any


@dataclass(frozen=True)
class Reject:
    line: int
    reason: str
    row: Any
    """The input row, unchanged."""


def format_of(path: Path) -> str:
    """The suffix that names a file's format, in lower case: ".csv" for "a.CSV.gz" too."""
    return Path(path.name.lower().removesuffix(GZIP)).suffix


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in PARQUET


@dataclass(frozen=True)
class RowsFile:
    path: Path
    required: Sequence[str]
    """The columns by which a table's header is found."""
    check_header: Callable[[list[str]], None]
    """Must raise for a header that lacks one of them. It is given [] if none was found."""
    encoding: str | None = None

    def __iter__(self) -> Iterator[Row | Reject]:
        suffix = format_of(self.path)
        try:
            if is_parquet(self.path):
                yield from self._parquet()
            elif suffix in (".xlsx", ".xls", ".ods", ".zip", *PARQUET):
                raise InvalidArgument(
                    f"{self.path} cannot be read as it is; "
                    "save it as CSV, TSV, JSON Lines or Parquet"
                )
            else:
                yield from self._json_lines() if suffix in JSON_LINES else self._delimited()
        except _GZIP_DAMAGE as error:
            raise InvalidArgument(f"{self.path} is not a whole gzip file") from error
        except UnicodeError as error:
            raise InvalidArgument(f"{self.path} is cut short, or not in that encoding") from error

    def _garbling(self, raw: str, encoding: str) -> str:
        """Why a row is not text, as in a file that mixes two encodings; or else nothing."""
        if stray := _UNDECODED.search(raw):
            return (
                f"character {stray.start() + 1} is the byte 0x{ord(stray[0]) & 0xFF:02X}, which is "
                f"not {encoding.removesuffix('-sig')} text; correct it, or name the --encoding"
            )
        if encoding == "cp1252" and not self.encoding and _UTF8_AS_CP1252.search(raw):
            return "it is UTF-8, in a file that is read as Windows-1252; pass --encoding utf-8"
        return ""

    def _delimited(self) -> Iterator[Row | Reject]:
        with open_text(self.path, self.encoding, newline="") as stream:
            lines = split_lines(stream)
            top = list(islice(lines, HEADER_WITHIN))
            above, delimiter, typed = find_header(top, self.required) or (0, "", [])
            while typed and not typed[-1]:
                typed.pop()
            header = [name or f"column_{at}" for at, name in enumerate(typed, 1)]
            self.check_header(header)
            width = top[above - 1].count(delimiter) + 1 if delimiter == "\t" else len(header)
            for line, raw, parsed in delimited_rows(
                chain(top[above:], lines), above + 1, delimiter, width
            ):
                cells = [cell.strip() for cell in parsed or ()]
                if reason := self._garbling(raw, stream.encoding):
                    yield Reject(line, reason, raw)
                elif parsed is None and "\n" in raw:
                    yield Reject(line, "its quoted lines leave it too few or too many cells", raw)
                elif parsed is None:
                    yield Reject(
                        line, "a cell that opens with a quotation mark must close with one", raw
                    )
                elif any(cells[len(header) :]):
                    yield Reject(
                        line,
                        "more cells than columns; put quotes around text that holds the separator",
                        raw,
                    )
                elif any(cells) and cells[: len(typed)] != typed:
                    yield Row(
                        line,
                        dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)),
                        raw,
                    )

    def _json_lines(self) -> Iterator[Row | Reject]:
        with open_text(self.path, self.encoding, newline="") as stream:
            for line, raw in enumerate(map(str.strip, split_lines(stream)), 1):
                try:
                    row = json.loads(raw) if raw else {}
                except (ValueError, RecursionError):
                    row = None
                if reason := self._garbling(raw, stream.encoding):
                    yield Reject(line, reason, raw)
                elif not isinstance(row, dict):
                    yield Reject(line, "it is not one JSON object on one line", raw)
                elif raw:
                    yield Row(line, row, raw)

    def _parquet(self) -> Iterator[Row | Reject]:
        import pyarrow.parquet

        from fairverse_pipeline.datafiles.parquet import parquet_rows

        try:
            table = pyarrow.parquet.ParquetFile(self.path)
            self.check_header(table.schema_arrow.names)
            for line, row in enumerate(parquet_rows(table), 1):
                yield Row(line, row, row)
        except pyarrow.ArrowException as error:
            raise InvalidArgument(f"{self.path} is not a whole Parquet file") from error


@contextmanager
def on_disk(path: Path) -> Iterator[Path]:
    """`path`, or for "-" a copy of standard input, which is named for the format that it holds."""
    if path != STANDARD_INPUT:
        yield path
        return
    with TemporaryDirectory(prefix="fairverse-") as folder:
        copy = Path(folder, "standard-input")
        with copy.open("wb") as stream:
            shutil.copyfileobj(sys.stdin.buffer, stream)
        yield copy.rename(copy.with_name(copy.name + _suffixes(copy)))


def _suffixes(path: Path) -> str:
    with path.open("rb") as stream:
        start = stream.read(1_024)
    if start.startswith(b"PAR1"):
        return PARQUET[0]
    if is_gzip := start.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as unpacked:
                start = unpacked.read(1_024)
        except _GZIP_DAMAGE as error:
            raise InvalidArgument("standard input is not a whole gzip file") from error
    is_json = start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
    return (".jsonl" if is_json else ".csv") + GZIP * is_gzip
