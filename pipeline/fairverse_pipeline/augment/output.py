"""A job's three files: its examples, the rows that it set aside, and its summary."""

import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Example
from fairverse.storage.files import checksum, read_json, read_jsonl, write_json
from fairverse_pipeline.augment.layouts import EXAMPLES, Origin, write_examples
from fairverse_pipeline.augment.records import NO_GROUP, WRITTEN
from fairverse_pipeline.datafiles.reading import is_parquet
from fairverse_pipeline.datafiles.writing import check_format, json_line

FORMAT_VERSION = 1
DAMAGE = (ValueError, LookupError, TypeError)
"""What reading a file that was cut short or edited can raise."""

log = logging.getLogger(__name__)


class DamagedSummary(InvalidArgument):
    """A summary that cannot be read, unlike one that is only too new."""


@dataclass
class Summary:
    job: dict[str, Any]
    """Everything that the output depends on. A job resumes only if this is unchanged."""
    columns: list[str]
    """The user's other columns."""
    shard: list[int]
    rows: int = 0
    rejected: int = 0
    groups: dict[str, dict[str, int]] = field(default_factory=dict)
    totals: dict[str, int] = field(default_factory=dict)
    checksum: str = ""
    """Of the examples as they were written."""
    format: int = FORMAT_VERSION
    layout: str = EXAMPLES

    def count(self, example: Example) -> None:
        added = {
            "pairs": 1,
            "rewritten": int(bool(example.hard_negative)),
            "failed": int(example.rewrite_failed),
        } | ({"declined": 1} if example.reason else {})
        for counts in (
            self.totals,
            *(self.groups.setdefault(g, {}) for g in example.groups or [NO_GROUP]),
        ):
            for name, number in added.items():
                counts[name] = counts.get(name, 0) + number

    @classmethod
    def read(cls, path: Path) -> "Summary":
        try:
            stored = read_json(path)
            if stored["format"] > FORMAT_VERSION:
                raise InvalidArgument(
                    f"{path} was written by a newer Fairverse; upgrade to read it"
                )
            return TypeAdapter(cls).validate_python(stored)
        except DAMAGE as error:
            raise DamagedSummary(f"{path} is damaged; run its job again") from error


def summary_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.summary.json")


def rejects_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.rejected.jsonl")


def check_out(out: Path, *inputs: Path) -> None:
    check_format("--out", out)
    made = [path for path in (out, summary_path(out), rejects_path(out)) if path.exists()]
    if out.is_dir() or any(
        path.samefile(given) for path in made for given in inputs if given.exists()
    ):
        raise InvalidArgument(f"--out {out} is a folder or one of the inputs; name a new file")


def _line(row: Mapping[str, Any]) -> bytes:
    return json_line(row).encode(errors="backslashreplace")


class Journal:
    """Append-only working files, with a checkpoint of their sizes after each batch.

    On resuming, they are truncated to the checkpoint, so each row is written exactly once.
    """

    def __init__(self, work: Path, summary: Summary) -> None:
        self._work = work
        self._paths = work / "examples.jsonl", work / "rejected.jsonl"
        if not (checkpoint := self._checkpoint(summary)):
            self.forget()
        self.summary, sizes = checkpoint or (summary, (0, 0))
        self.summary.layout = summary.layout
        self._streams: list[BinaryIO] = [path.open("ab") for path in self._paths]
        for stream, size in zip(self._streams, sizes, strict=True):
            stream.truncate(size)

    def _checkpoint(self, wanted: Summary) -> tuple[Summary, tuple[int, int]] | None:
        """Where an earlier run of the same job stopped, if its files are whole."""
        try:
            stored = read_json(self._work / "progress.json")
            summary, sizes = TypeAdapter(tuple[Summary, tuple[int, int]]).validate_python(
                (stored["summary"], stored["sizes"])
            )
            whole = all(0 <= n <= p.stat().st_size for p, n in zip(self._paths, sizes, strict=True))
        except (FileNotFoundError, *DAMAGE):
            return None
        same = all(
            getattr(summary, key) == getattr(wanted, key) for key in ("job", "shard", "format")
        )
        return (summary, sizes) if same and whole else None

    def add(self, example: Example, others: Mapping[str, Any]) -> None:
        own = {name: getattr(example, name) for name in WRITTEN}
        self._streams[0].write(_line({**own, **others}))
        self.summary.count(example)
        self.summary.rows += 1

    def reject(self, row: Mapping[str, Any]) -> None:
        self._streams[1].write(_line(row))
        self.summary.rejected += 1
        self.summary.rows += 1

    def commit(self) -> None:
        for stream in self._streams:
            stream.flush()
            os.fsync(stream.fileno())
        sizes = [path.stat().st_size for path in self._paths]
        write_json(self._work / "progress.json", {"summary": asdict(self.summary), "sizes": sizes})

    def publish(self, out: Path, pairs: Path | None = None) -> None:
        """Writes the output files. The summary goes last, and marks the job as finished.

        `pairs` is the job's input. From Parquet to Parquet, its other columns are copied from it.
        """
        self.commit()
        summary_path(out).unlink(missing_ok=True)
        rejects_path(out).unlink(missing_ok=True)
        if self.summary.rejected:
            shutil.copyfile(self._paths[1], rejects_path(out))
        origin = self._origin(pairs) if pairs and is_parquet(pairs) else None
        write_examples(self._paths[0], out, self.summary.layout, self.summary.columns, origin)
        self.summary.checksum = checksum(out)
        self.summary.groups = dict(sorted(self.summary.groups.items()))
        write_json(summary_path(out), asdict(self.summary))

    def _origin(self, pairs: Path) -> Origin:
        shard, shards = self.summary.shard
        rejected = {reject["index"] for reject in read_jsonl(self._paths[1])}
        return pairs, lambda index: index % shards == shard and index not in rejected

    def forget(self) -> None:
        (self._work / "progress.json").unlink(missing_ok=True)

    def close(self) -> None:
        for stream in self._streams:
            stream.close()


@contextmanager
def journal(out: Path, summary: Summary, pairs: Path | None = None) -> Iterator[Journal]:
    """Publishes `out` when the block ends well, and otherwise keeps the work for the next run."""
    work = out.with_name(f".{out.name}.work")
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(timeout=0)
    except Timeout as error:
        raise InvalidArgument(
            f"another job is writing {out}; give each job or shard its own --out"
        ) from error
    if out.exists():
        log.warning("warning: %s exists, and is replaced when this job finishes", out)
    with lock, closing(Journal(work, summary)) as opened:
        yield opened
        opened.publish(out, pairs)
        shutil.rmtree(work, ignore_errors=True)
