"""Writes a job's examples whole, or as the pairs or triplets that sentence-transformers trains on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from fairverse.storage.files import read_jsonl
from fairverse_pipeline.augment.records import GROUPS, WRITTEN
from fairverse_pipeline.datafiles.reading import format_of, is_parquet
from fairverse_pipeline.datafiles.writing import DELIMITERS, write_rows

EXAMPLES, PAIRS, TRIPLETS = LAYOUTS = ("examples", "pairs", "triplets")
# The trainer takes every column as an input, in order, so these have no others.
_TRAINING = {
    PAIRS: {"anchor": "verse", "positive": "next_verse"},
    TRIPLETS: {"anchor": "verse", "positive": "next_verse", "negative": "hard_negative"},
}

Origin = tuple[Path, Callable[[int], bool]]
"""The Parquet file that the examples came from, and whether each of its rows is among them."""


def rows_in(layout: str, totals: Mapping[str, int]) -> int:
    pairs, failed, rewritten = (totals.get(name, 0) for name in ("pairs", "failed", "rewritten"))
    return {EXAMPLES: pairs, PAIRS: pairs - failed, TRIPLETS: rewritten}[layout]


def write_examples(
    examples: Path, out: Path, layout: str, others: Sequence[str], origin: Origin | None
) -> None:
    """From JSON Lines. A pair whose rewrite failed is still negative, so it is not trained on."""
    training, is_table = _TRAINING.get(layout), format_of(out) in DELIMITERS

    def rows() -> Iterator[dict[str, Any]]:
        for row in read_jsonl(examples):
            if not training:
                yield row | {GROUPS: ", ".join(row[GROUPS])} if is_table else row
            elif not row["rewrite_failed"] and all(row[name] for name in training.values()):
                yield {column: row[name] for column, name in training.items()}

    columns = list(training or [*WRITTEN, *others])
    if not is_parquet(out):
        write_rows(out, rows, columns)
        return
    import pyarrow

    from fairverse_pipeline.datafiles.parquet_writing import Columns, write_parquet

    types = dict.fromkeys(training or WRITTEN, pyarrow.string())
    types |= {GROUPS: pyarrow.list_(pyarrow.string()), "rewrite_failed": pyarrow.bool_()}
    if origin and others and not training:
        write_parquet(out, rows, WRITTEN, types, Columns(origin[0], others, origin[1]))
    else:
        write_parquet(out, rows, columns, types)
