"""Progress bars, and resumable maps that checkpoint each chunk to disk."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from fairverse.storage.files import read_jsonl, replacing, write_jsonl

Item = TypeVar("Item")
Row = dict[str, Any]


def track(
    items: Iterable[Item], name: str, total: int | None = None, done: int = 0
) -> Iterable[Item]:
    """A bar on a terminal; in a log file, an update every half minute."""
    every = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        items,
        name,
        total,
        initial=done,
        leave=False,
        mininterval=every,
        maxinterval=60,
        delay=every * 2,
    )


def map_rows(
    work: Callable[[Sequence[Item]], Iterable[Row]], items: Sequence[Item], folder: Path, size: int
) -> list[Row]:
    """`work` over chunks of `items`. Finished chunks are kept in `folder` for the next run."""
    rows: list[Row] = []
    for start in track(range(0, len(items), size), folder.name):
        path = folder / f"{start}.jsonl"
        if not path.exists():
            write_jsonl(path, work(items[start : start + size]))
        rows += read_jsonl(path)
    return rows


def map_vectors(
    work: Callable[[Sequence[Item]], NDArray[np.float32]],
    items: Sequence[Item],
    folder: Path,
    size: int = 4096,
) -> NDArray[np.float32]:
    """As `map_rows`, for work that gives a vector an item. Gives (items, dimensions)."""
    chunks = []
    for start in track(range(0, len(items), size), folder.name):
        path = folder / f"{start}.npy"
        if not path.exists():
            with replacing(path) as partial:
                np.save(partial, work(items[start : start + size]))
        chunks.append(np.load(path))
    return np.concatenate(chunks)
