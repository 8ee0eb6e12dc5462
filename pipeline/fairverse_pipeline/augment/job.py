"""Sends a file's pairs to the gateway a few batches at a time, and writes the answers in order."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event

from tenacity import RetryCallState, Retrying

from fairverse.client import Client
from fairverse.errors import (
    FairverseError,
    InvalidArgument,
    Overloaded,
)
from fairverse.fairness.augmentation import Example, Pair
from fairverse.storage.files import checksum
from fairverse.storage.progress import track
from fairverse_pipeline.augment.bisection import answer_each
from fairverse_pipeline.augment.layouts import EXAMPLES
from fairverse_pipeline.augment.output import DamagedSummary, Summary, journal, summary_path
from fairverse_pipeline.augment.records import GROUPS, PairsFile, Record
from fairverse_pipeline.datafiles.reading import Reject
from fairverse_pipeline.retries import retrying

Batch = list[tuple[int, Record | Reject]]

_BATCH, _IN_FLIGHT = 256, 3
_WARNINGS = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Survey:
    """The input's number of rows, and its columns besides the two verses."""

    rows: int
    columns: list[str]

    @classmethod
    def of(cls, pairs: PairsFile) -> "Survey":
        """Reads the whole file, so that an unusable one fails before any request is sent."""
        rows, columns, good, first = 0, dict[str, None](), False, None
        for record in pairs:
            rows += 1
            if isinstance(record, Record):
                columns |= dict.fromkeys(record.others)
                good = True
            else:
                first = first or record
        if not good:
            why = f"; line {first.line}: {first.reason}" if first else ""
            raise InvalidArgument(f"{pairs.path} holds no pair{why}")
        return cls(rows, list(columns))


@dataclass(frozen=True)
class Job:
    pairs: PairsFile
    out: Path
    seed: int = 0
    policy: str = "paper"
    shard: tuple[int, int] = (0, 1)
    patience: float = 120.0
    """Seconds to keep trying a service that is down. One that is only busy is tried for ever."""
    layout: str = EXAMPLES

    def run(self, client: Client, survey: Survey) -> Summary:
        stopping, (shard, shards) = Event(), self.shard
        summary = Summary(
            self._identity(client, stopping), survey.columns, [shard, shards], layout=self.layout
        )
        total = len(range(shard, survey.rows, shards))
        if earlier := self._finished(summary, total):
            return earlier
        with journal(self.out, summary, self.pairs.path) as written:
            done = written.summary.rows
            own = islice(enumerate(self.pairs), shard + shards * done, None, shards)
            batches = iter(lambda: list(islice(own, _BATCH)), [])
            answered = self._answered(client, batches, stopping)
            for index, record, example, last in track(answered, "pairs", total, done):
                if isinstance(record, Reject):
                    written.reject({"index": index, **vars(record)})
                    if written.summary.rejected <= _WARNINGS:
                        log.warning("warning: line %d is set aside: %s", record.line, record.reason)
                elif example:
                    written.add(example, record.others)
                if last:
                    written.commit()
            if self._identity(client, stopping) != summary.job:
                written.forget()
                raise FairverseError(
                    "the input or the gateway's bundle changed during the job; run it again"
                )
        return written.summary

    def _finished(self, wanted: Summary, rows: int) -> Summary | None:
        """The summary of an earlier run of this job, if its output is still as it left it."""
        if not (self.out.exists() and summary_path(self.out).exists()):
            return None
        try:
            earlier = Summary.read(summary_path(self.out))
        except DamagedSummary:
            log.warning("warning: %s is damaged, so the job runs again", summary_path(self.out))
            return None
        same = earlier.rows == rows and all(
            getattr(earlier, key) == getattr(wanted, key) for key in ("job", "shard", "layout")
        )
        return earlier if same and earlier.checksum == checksum(self.out) else None

    def _identity(self, client: Client, stopping: Event) -> dict[str, object]:
        bundle, pairs = self._retrying(stopping)(client.bundle), self.pairs
        return {
            "input": checksum(pairs.path),
            "columns": [pairs.verse, pairs.next_verse],
            "encoding": pairs.encoding,
            "bundle": bundle.id,
            "rate": bundle.recipe["rate"],
            "policy": self.policy,
            "seed": self.seed,
        }

    def _answered(
        self, client: Client, batches: Iterable[Batch], stopping: Event
    ) -> Iterator[tuple[int, Record | Reject, Example | None, bool]]:
        """Each record with its example, and whether it ends a batch."""

        def augment(pairs: Sequence[Pair], **options: bool) -> Sequence[Example]:
            return self._retrying(stopping)(
                client.augment, pairs, self.seed, self.policy, **options
            )

        def ask(batch: Batch) -> Sequence[Example | FairverseError]:
            records = [record for _, record in batch if isinstance(record, Record)]
            plain = iter(answer_each(augment, [r.pair for r in records if not r.groups]))
            grouped = iter(
                answer_each(
                    partial(augment, about_people=True), [r.pair for r in records if r.groups]
                )
            )
            return [next(grouped if record.groups else plain) for record in records]

        threads, pending = (
            ThreadPoolExecutor(_IN_FLIGHT),
            deque[tuple[Batch, Future[Sequence[Example | FairverseError]]]](),
        )
        sent = ((batch, threads.submit(ask, batch)) for batch in batches)
        try:
            pending.extend(islice(sent, _IN_FLIGHT))
            while pending:
                batch, answer = pending.popleft()
                examples = iter(answer.result())
                pending.extend(islice(sent, 1))
                for index, record in batch:
                    last = index == batch[-1][0]
                    if isinstance(record, Reject):
                        yield index, record, None, last
                    elif isinstance(example := next(examples), Example):
                        groups = record.groups or example.groups
                        yield index, record, replace(example, groups=groups), last
                    else:
                        yield index, self._refused(record, example), None, last
        finally:
            stopping.set()
            threads.shutdown(wait=False, cancel_futures=True)

    def _refused(self, record: Record, error: FairverseError) -> Reject:
        row = {self.pairs.verse: record.pair.verse, self.pairs.next_verse: record.pair.next_verse}
        others = record.others | ({GROUPS: record.groups} if record.groups else {})
        return Reject(record.line, f"the gateway failed on it: {error}", row | others)

    def _retrying(self, stopping: Event) -> Retrying:
        def gives_up(error: FairverseError, state: RetryCallState) -> bool:
            return not isinstance(error, Overloaded) and state.idle_for >= self.patience

        return retrying(stopping, gives_up)
