"""Writes rows as JSON Lines, CSV, TSV or Parquet, by the file's name. The first three may be gzipped."""

import base64
import csv
import gzip
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

from fairverse.errors import InvalidArgument
from fairverse.storage.files import GZIP, replacing, to_json
from fairverse.storage.tables import inert
from fairverse_pipeline.datafiles.reading import format_of, is_parquet

DELIMITERS = {".csv": ",", ".tsv": "\t"}
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")

Rows = Callable[[], Iterable[Mapping[str, Any]]]
"""Gives the rows anew each time, as some formats need several passes."""


def check_format(flag: str, path: Path) -> None:
    if not (is_parquet(path) or format_of(path) in (".jsonl", *DELIMITERS)):
        raise InvalidArgument(
            f"{flag} {path} must end in .jsonl, .csv or .tsv, with or without .gz, or in .parquet"
        )


def json_line(row: Mapping[str, Any]) -> str:
    return to_json(row, default=_plain) + "\n"


def _plain(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def write_rows(path: Path, rows: Rows, columns: Sequence[str] = ()) -> None:
    """Atomically. With no `columns`, they are those of the first row."""
    columns = columns or list(next(iter(rows())))
    if is_parquet(path):
        from fairverse_pipeline.datafiles.parquet_writing import write_parquet

        write_parquet(path, rows, columns)
        return
    delimiter = DELIMITERS.get(format_of(path))
    with replacing(path) as partial, ExitStack() as stack:
        binary: Any = stack.enter_context(partial.open("wb"))
        if path.suffix.lower() == GZIP:
            # With no name and no time in it, the same rows give the same bytes.
            binary = stack.enter_context(gzip.GzipFile("", "wb", fileobj=binary, mtime=0))
        # Without the byte-order mark, Excel would not read a table as UTF-8.
        encoding = "utf-8-sig" if delimiter else "utf-8"
        stream = stack.enter_context(io.TextIOWrapper(binary, encoding, "backslashreplace", ""))
        if delimiter:
            write_table(stream, rows(), columns, delimiter)
        else:
            stream.writelines(map(json_line, rows()))


def write_table(
    stream: TextIO, rows: Iterable[Mapping[str, Any]], columns: Sequence[str], delimiter: str
) -> None:
    writer = csv.writer(stream, delimiter=delimiter)
    writer.writerow(map(inert, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False)
    return str(value) if _NUMBER.fullmatch(value) else inert(value)
