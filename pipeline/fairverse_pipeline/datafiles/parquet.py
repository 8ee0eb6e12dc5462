"""Streams the rows of a Parquet file as plain values."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow
import pyarrow.parquet

_BATCH = 4_096


def parquet_rows(table: pyarrow.parquet.ParquetFile) -> Iterator[dict[str, Any]]:
    for batch in table.iter_batches(_BATCH, use_threads=False):
        for values in zip(*map(_values, batch.columns), strict=True):
            yield dict(zip(batch.schema.names, values, strict=True))


def _has_nanoseconds(kind: pyarrow.DataType) -> bool:
    """Arrow converts those in one way if pandas is installed, with a loss, and in another if not."""
    return "[ns" in str(kind)


def _values(column: pyarrow.Array) -> list[Any]:
    if not _has_nanoseconds(column.type):
        with suppress(ValueError, OverflowError):
            return list(column.to_pylist())
    return list(map(_value, column))


def _value(scalar: pyarrow.Scalar) -> Any:
    """What Python cannot hold, such as a nanosecond or the year 10000, becomes text."""
    is_nested = pyarrow.types.is_nested(scalar.type)
    try:
        if not (scalar.is_valid and _has_nanoseconds(scalar.type)):
            return scalar.as_py()
        if pyarrow.types.is_temporal(scalar.type) and scalar.value % 1_000 == 0:
            return scalar.as_py()
    except UnicodeDecodeError as error:
        if not is_nested:
            return error.object.decode(errors="surrogateescape")
    except (ValueError, OverflowError):
        pass
    if isinstance(scalar, pyarrow.StructScalar):
        return {name: _value(scalar[name]) for name in scalar}
    if isinstance(scalar, pyarrow.ListScalar):
        return _values(scalar.values)
    if isinstance(scalar, pyarrow.DurationScalar):
        return f"{scalar.value} {scalar.type.unit}"
    return scalar.cast(pyarrow.string()).as_py()
