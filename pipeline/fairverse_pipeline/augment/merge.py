"""Puts a job's shards together in the input's order."""

from collections.abc import Sequence
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Example
from fairverse.storage.files import checksum, read_jsonl
from fairverse_pipeline.augment.layouts import EXAMPLES
from fairverse_pipeline.augment.output import (
    DAMAGE,
    Summary,
    check_out,
    journal,
    rejects_path,
    summary_path,
)
from fairverse_pipeline.augment.records import WRITTEN


def merge(
    paths: Sequence[Path], out: Path, layout: str = EXAMPLES, pairs: Path | None = None
) -> Summary:
    """Row i of the input went to shard i mod N, as an example or as a reject that names its i.

    `pairs` is that input, whose types a Parquet `out` keeps.
    """
    if not paths:
        raise InvalidArgument("name the shards to merge")
    check_out(out, *paths, *filter(None, [pairs]))
    shards = sorted(((_summary(path), path) for path in paths), key=lambda shard: shard[0].shard)
    first, count = shards[0][0], shards[0][0].shard[1]
    if any(summary.job != first.job for summary, _ in shards):
        raise InvalidArgument(
            "these shards are of different jobs: their input, bundle or options differ"
        )
    if len(shards) != count or any(
        summary.shard != [at, count] for at, (summary, _) in enumerate(shards)
    ):
        given = ", ".join("/".join(map(str, summary.shard)) for summary, _ in shards)
        raise InvalidArgument(f"each of the {count} shards is needed once, and these are {given}")
    if pairs and checksum(pairs) != first.job["input"]:
        raise InvalidArgument(f"{pairs} is not the file that these shards were made from")
    total = sum(summary.rows for summary, _ in shards)
    if any(summary.rows != len(range(at, total, count)) for at, (summary, _) in enumerate(shards)):
        raise InvalidArgument("these shards' rows do not add up to one input; run them again")
    examples = [read_jsonl(path) for _, path in shards]
    rejects = [
        read_jsonl(rejects_path(path)) if summary.rejected else iter(()) for summary, path in shards
    ]
    waiting = [next(own, None) for own in rejects]
    with journal(out, Summary(first.job, first.columns, [0, 1], layout=layout), pairs) as written:
        done = written.summary.rows
        for index in range(total):
            at = index % count
            if (reject := waiting[at]) and reject["index"] == index:
                waiting[at] = next(rejects[at], None)
                if index >= done:
                    written.reject(reject)
            elif (row := next(examples[at])) and index >= done:
                written.add(Example(*(row.pop(name) for name in WRITTEN)), row)
        _count_declined(written.summary, [summary for summary, _ in shards])
    return written.summary


def _count_declined(merged: Summary, shards: Sequence[Summary]) -> None:
    """A written row does not say that it was declined, so only the shards' summaries can."""
    for group, counts in [(None, merged.totals), *merged.groups.items()]:
        parts = (own.totals if group is None else own.groups.get(group, {}) for own in shards)
        if declined := sum(part.get("declined", 0) for part in parts):
            counts["declined"] = declined


def _summary(path: Path) -> Summary:
    if path.suffix.lower() != ".jsonl" or not summary_path(path).exists():
        raise InvalidArgument(
            f"{path} is not a finished shard in JSON Lines, with its summary beside it"
        )
    summary = Summary.read(summary_path(path))
    if summary.layout != EXAMPLES:
        raise InvalidArgument(
            f"{path} holds {summary.layout}; give --format to merge, not to a shard"
        )
    if summary.checksum != checksum(path):
        raise InvalidArgument(f"{path} has changed since it was written; run its shard again")
    if not _adds_up(path, summary):
        raise InvalidArgument(
            f"{summary_path(path)} or {rejects_path(path).name} is damaged or missing; "
            "delete the summary, and run its shard again"
        )
    return summary


def _adds_up(path: Path, summary: Summary) -> bool:
    """Whether each row that the summary counts is there once, as an example or as a reject."""
    try:
        shard, count = summary.shard
        own = range(shard, shard + count * summary.rows, count)
        rejects = read_jsonl(rejects_path(path)) if summary.rejected else ()
        places = [own.index(reject["index"]) for reject in rejects]
    except (FileNotFoundError, *DAMAGE):
        return False
    with path.open("rb") as stream:
        examples = sum(1 for _ in stream)
    in_order = places == sorted(set(places))
    return in_order and len(places) == summary.rejected == summary.rows - examples
