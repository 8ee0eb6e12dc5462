"""Streams rows of JSON values into a Parquet file."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from fairverse.storage.files import replacing
from fairverse_pipeline.datafiles.writing import Rows

_BATCH = 8_192
_UNFIT = (pyarrow.ArrowException, ValueError, TypeError, OverflowError)


def write_parquet(
    path: Path,
    rows: Rows,
    columns: Sequence[str],
    types: Mapping[str, pyarrow.DataType] | None = None,
    beside: "Columns | None" = None,
) -> None:
    """A column that is not in `types` takes the type of its values, or is JSON text if they differ."""
    known = types or {}
    found = {**_types(rows, [name for name in columns if name not in known]), **known}
    fields = [pyarrow.field(name, found.get(name) or pyarrow.string()) for name in columns]
    schema = pyarrow.schema([*fields, *(beside.fields if beside else ())])
    with replacing(path) as partial, pyarrow.parquet.ParquetWriter(partial, schema) as writer:
        for batch in _batches(rows()):
            arrays = [_array(batch, name, found.get(name)) for name in columns]
            arrays += beside.take(len(batch)) if beside else ()
            writer.write_table(pyarrow.Table.from_arrays(arrays, schema=schema))


class Columns:
    """Some columns of a Parquet file, at some of its rows, which never become Python's values."""

    def __init__(self, path: Path, names: Sequence[str], keeps: Callable[[int], bool]) -> None:
        file = pyarrow.parquet.ParquetFile(path)
        self.fields = [file.schema_arrow.field(name) for name in names]
        self._names, self._waiting = list(names), pyarrow.schema(self.fields).empty_table()
        self._batches = self._kept(file, keeps)

    def _kept(self, file: Any, keeps: Callable[[int], bool]) -> Iterator[pyarrow.Table]:
        start = 0
        for batch in file.iter_batches(_BATCH, use_threads=False):
            mask = list(map(keeps, range(start, start := start + len(batch))))
            yield pyarrow.Table.from_batches([batch.select(self._names).filter(mask)])

    def take(self, count: int) -> list[pyarrow.ChunkedArray]:
        while len(self._waiting) < count:
            self._waiting = pyarrow.concat_tables([self._waiting, next(self._batches)])
        taken, self._waiting = self._waiting.slice(0, count), self._waiting.slice(count)
        return list(taken.columns)


def _batches(rows: Iterable[Mapping[str, Any]]) -> Iterator[list[Mapping[str, Any]]]:
    source = iter(rows)
    return iter(lambda: list(islice(source, _BATCH)), [])


def _array(batch: Sequence[Mapping[str, Any]], name: str, kind: Any) -> pyarrow.Array:
    values = [row.get(name) for row in batch]
    if kind is not None:
        return pyarrow.array(values, kind)
    return pyarrow.array([v if v is None else json.dumps(v) for v in values], pyarrow.string())


def _types(rows: Rows, columns: Sequence[str]) -> dict[str, pyarrow.DataType]:
    """The columns whose values all fit one type that Parquet has."""
    types = dict.fromkeys(columns, pyarrow.null())

    def widen(name: str, batch: list[Mapping[str, Any]]) -> None:
        own = pyarrow.array([row.get(name) for row in batch]).type
        both = [pyarrow.schema([(name, kind)]) for kind in (types[name], own)]
        types[name] = pyarrow.unify_schemas(both, promote_options="permissive").field(0).type

    def check(name: str, batch: list[Mapping[str, Any]]) -> None:
        table = pyarrow.table({name: _array(batch, name, types[name])})
        pyarrow.parquet.write_table(table, io.BytesIO(), compression="none")

    for step in (widen, check) if columns else ():
        for batch in _batches(rows()):
            for name in list(types):
                try:
                    step(name, batch)
                except _UNFIT:
                    del types[name]
    return types
