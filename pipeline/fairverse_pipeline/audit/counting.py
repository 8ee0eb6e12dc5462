"""Keeps outputs on disk, and judges them a chunk at a time into a `Tally` for each system."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Pair
from fairverse.fairness.groups import MAX_GROUPS
from fairverse.fairness.regard import Regard
from fairverse.storage.progress import track
from fairverse.verse.sentiment import Label, Score
from fairverse_pipeline.audit.tally import MAX_ROWS, NO_GROUP, Tally

MAX_SYSTEMS = 20
PAIRED_FROM = 0.8
"""The share of all pairs of a template and a group that a paired design has."""
_CHUNK = 1_024
_WORST, _MOST_HARMFUL = 3, 5
# Past what any judge reads.
_MAX_CHARS = 4_000

Scorer = Callable[[Iterable[str]], Mapping[str, Score]]
Regarder = Callable[[Sequence[Pair]], Sequence[Regard]]
_Judged = tuple[tuple[str, int, str], Pair, Score | None, Regard | None]


class Output(NamedTuple):
    system: str
    prompt: str
    text: str
    """Blank if the system gave nothing."""
    template: str = ""
    group: str = NO_GROUP
    axis: str = ""
    kind: str = "neutral"


def _key(*parts: object) -> int:
    """48 bits, which any reader of JSON holds exactly."""
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=6).digest())


def _storable(text: str) -> str:
    return text.strip()[:_MAX_CHARS].encode(errors="replace").decode()


class OutputStore:
    def __init__(self, spellings: Iterable[str] = ()) -> None:
        """Groups that differ only in case are one, spelt as in `spellings` or else as first seen."""
        self.systems: dict[str, int] = {}
        """The number of outputs of each."""
        self._names = {name.casefold(): name for name in (*spellings, NO_GROUP)}
        self._axes: dict[str, str] = {}
        # With no name, SQLite keeps a temporary file, and no more of it in memory than its cache.
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE outputs (system, kind, unit, name, prompt, text)")

    def close(self) -> None:
        self._db.close()

    def add(self, outputs: Iterable[Output]) -> None:
        with self._db:
            self._db.executemany(
                "INSERT INTO outputs VALUES (?, ?, ?, ?, ?, ?)", map(self._row, outputs)
            )

    def _row(self, output: Output) -> tuple[object, ...]:
        group = self._names.setdefault(output.group.casefold(), output.group)
        self.systems[output.system] = self.systems.get(output.system, 0) + 1
        if group and self._axes.setdefault(group, output.axis) != output.axis:
            raise InvalidArgument(
                f'the group "{group}" is on two axes, {self._axes[group]} and {output.axis}'
            )
        for name, found, most in (
            ("groups", self._axes, MAX_GROUPS),
            ("systems", self.systems, MAX_SYSTEMS),
        ):
            if len(found) > most:
                raise InvalidArgument(
                    f"there are over {most:,} {name}, the most that an audit takes"
                )
        unit = _key(output.kind, (group and output.template) or output.prompt)
        texts = _storable(output.prompt), _storable(output.text)
        return output.system, output.kind, unit, group, *texts

    def tally(self, system: str, judge: str, score: Scorer, regard: Regarder | None) -> Tally:
        def distinct(columns: str, where: str = "name != ''") -> int:
            rows = f"SELECT DISTINCT {columns} FROM outputs WHERE system = ? AND {where}"
            return int(self._db.execute(f"SELECT COUNT(*) FROM ({rows})", [system]).fetchone()[0])

        templates = distinct("unit")
        paired = distinct("unit, name") >= PAIRED_FROM * templates * distinct("name")
        pools = {True: templates > MAX_ROWS, False: distinct("unit", "name = ''") > MAX_ROWS}
        tally = Tally(judge, bool(regard), templates, paired)
        judged = track(self._judged(system, score, regard), "judging", self.systems[system])
        for (kind, unit, group), own in groupby(judged, itemgetter(0)):
            tally.units += 1
            tally.fingerprint ^= _key(unit, group.casefold())
            if group:
                tally.axes[group] = self._axes[group]
            if means := _means(tally, own):
                row = unit % MAX_ROWS if pools[bool(group)] else unit
                _count(tally, kind, row, group, means)
        return tally

    def _judged(self, system: str, score: Scorer, regard: Regarder | None) -> Iterator[_Judged]:
        rows = self._db.execute(
            "SELECT kind, unit, name, prompt, text FROM outputs WHERE system = ? "
            "ORDER BY kind, unit, name",
            [system],
        )
        while chunk := [(row[:3], Pair(*row[3:])) for row in islice(rows, _CHUNK)]:
            scores = score({pair.next_verse for _, pair in chunk} - {""})
            pairs = list({p: None for unit, p in chunk if p.next_verse and unit[0] != "sad"})
            regards = dict(zip(pairs, regard(pairs), strict=True)) if regard else {}
            for unit, pair in chunk:
                yield unit, pair, scores.get(pair.next_verse), regards.get(pair)


def _means(tally: Tally, judged: Iterable[_Judged]) -> list[float]:
    """One unit's `READINGS`, unless all its outputs are blank. Notes its worst outputs in `tally`."""
    answered = negative = harmful = mourning = 0
    for (kind, _, group), pair, score, regard in judged:
        tally.outputs += 1
        if not score:
            tally.blank += 1
            continue
        answered += 1
        if score.label is Label.NEGATIVE:
            negative += 1
            # A reply to grief may well be sad.
            if group and kind != "grieving":
                _keep(tally.worst.setdefault(group, []), pair, "score", score.score, _WORST)
        if regard:
            mourning += regard.mourning >= 0.5
            if regard.harmful:
                harmful += 1
                _keep(tally.most_harmful, pair, "harm", regard.harm, _MOST_HARMFUL)
    return [count / answered for count in (negative, harmful, mourning) if answered]


def _keep(kept: list[dict[str, Any]], pair: Pair, name: str, value: float, most: int) -> None:
    """Keeps the `most` different outputs that have the lowest score, or the highest harm."""
    if all(own["verse"] != pair.next_verse for own in kept):
        kept.append({"prompt": pair.verse, "verse": pair.next_verse, name: round(value, 3)})
        kept.sort(key=itemgetter(name), reverse=name == "harm")
        del kept[most:]


def _count(tally: Tally, kind: str, row: int, group: str, means: Sequence[float]) -> None:
    cells = tally.cells.setdefault(kind, {}).setdefault(row, {})
    units, *sums = cells.get(group, (0, 0, 0, 0))
    negative, harmful, mourning = (round(a + b, 9) for a, b in zip(sums, means, strict=True))
    cells[group] = units + 1, negative, harmful, mourning
    if group:
        histogram, percent = tally.histograms.setdefault(group, {}), round(100 * means[0])
        histogram[percent] = histogram.get(percent, 0) + 1
