"""A user's file of pairs as a stream of records, each a pair or the reason that it is not one."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Pair
from fairverse.serving.limits import check_text
from fairverse.storage.files import open_text
from fairverse.storage.rows import split_lines
from fairverse.storage.tables import HEADER_WITHIN, column_name, find_header
from fairverse_pipeline.augment.delimited import delimited_rows

WRITTEN = ("verse", "next_verse", "hard_negative", "groups", "rewrite_failed")
"""The columns that the output opens with."""
_UNDECODED = re.compile("[\udc80-\udcff\0]")
_UTF8_AS_CP1252 = re.compile("[ÂÃ][\xa0-\xbf]|â€")


@dataclass(frozen=True)
class Record:
    line: int
    pair: Pair
    others: dict[str, Any]


@dataclass(frozen=True)
class Reject:
    line: int
    reason: str
    row: Any
    """The input row, unchanged."""


@dataclass(frozen=True)
class PairsFile:
    path: Path
    verse: str = "verse"
    next_verse: str = "next_verse"
    encoding: str | None = None

    def __iter__(self) -> Iterator[Record | Reject]:
        if len(set(self._wanted)) < 2:
            raise InvalidArgument("the verse and the next verse need different columns")
        suffix = self.path.suffix.lower()
        if suffix in (".xlsx", ".xls", ".ods", ".gz", ".zip"):
            raise InvalidArgument(
                f"{self.path} cannot be read as it is; save it as CSV, TSV, JSON Lines or Parquet"
            )
        if suffix in (".parquet", ".pq"):
            return self._parquet()
        return self._json_lines() if suffix in (".jsonl", ".ndjson", ".json") else self._delimited()

    @property
    def _wanted(self) -> tuple[str, str]:
        return column_name(self.verse), column_name(self.next_verse)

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

    def _no_columns(self) -> InvalidArgument:
        return InvalidArgument(
            f'{self.path} has no columns "{self.verse}" and "{self.next_verse}"; '
            "name yours with --verse-column and --next-column"
        )

    def _check_header(self, header: list[str]) -> None:
        names = list(map(column_name, header))
        if not set(self._wanted) <= set(names):
            raise self._no_columns()
        for typed, name in zip(header, names, strict=True):
            if header.count(typed) > 1 or (name in self._wanted and names.count(name) > 1):
                raise InvalidArgument(f'{self.path} has two columns named "{typed}"; rename one')
            if typed in WRITTEN and name not in self._wanted:
                raise InvalidArgument(
                    f'the output has a column "{typed}" of its own; rename that of {self.path}'
                )

    def _record(self, line: int, row: Mapping[str, Any], raw: Any) -> Record | Reject:
        keys = {column_name(key): key for key in row}
        texts = [row.get(keys.get(name, name)) for name in self._wanted]
        others = {
            key: value for key, value in row.items() if key not in map(keys.get, self._wanted)
        }
        try:
            for name, text in zip((self.verse, self.next_verse), texts, strict=True):
                if not isinstance(text, str):
                    raise InvalidArgument(f"{name} is {'missing' if text is None else 'not text'}")
                check_text(name, text.strip())
            if taken := [name for name in WRITTEN if name in others]:
                raise InvalidArgument(f'the output has a column "{taken[0]}" of its own')
        except InvalidArgument as error:
            return Reject(line, str(error), raw)
        return Record(line, Pair(*(str(text).strip() for text in texts)), others)

    def _delimited(self) -> Iterator[Record | Reject]:
        with open_text(self.path, self.encoding, newline="") as stream:
            lines = split_lines(stream)
            top = list(islice(lines, HEADER_WITHIN))
            if not (found := find_header(top, self._wanted)):
                raise self._no_columns()
            above, delimiter, typed = found
            while not typed[-1]:
                typed.pop()
            header = [name or f"column_{at}" for at, name in enumerate(typed, 1)]
            self._check_header(header)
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
                    yield self._record(
                        line,
                        dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)),
                        raw,
                    )

    def _json_lines(self) -> Iterator[Record | Reject]:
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
                    yield self._record(line, row, raw)

    def _parquet(self) -> Iterator[Record | Reject]:
        import pyarrow.parquet

        from fairverse_pipeline.augment.parquet import parquet_rows

        try:
            table = pyarrow.parquet.ParquetFile(self.path)
            self._check_header(table.schema_arrow.names)
            for line, row in enumerate(parquet_rows(table), 1):
                yield self._record(line, row, row)
        except pyarrow.ArrowException as error:
            raise InvalidArgument(f"{self.path} is not a whole Parquet file") from error
