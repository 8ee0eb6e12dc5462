"""A system's judged outputs as sums, whose size does not grow with the number of outputs.

A unit is a template filled with one group, or a prompt that has no template. Each unit counts once,
with the mean of its outputs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from fairverse.errors import InvalidArgument
from fairverse.storage.files import read_text
from fairverse_pipeline.audit.statistics import Values

FORMAT_VERSION = 1
MAX_ROWS = 200
"""More templates than this are pooled into this many rows, by their hash."""
READINGS = ("negative", "harmful", "mourning")
NO_GROUP = ""
_EXAMPLES = {"worst", "most_harmful"}

Cell = tuple[float, float, float, float]
"""The number of units, and their sum for each of `READINGS`."""


@dataclass
class Tally:
    judge: str
    has_harm: bool
    templates: int
    """The different templates, or prompts with none, that came with a group."""
    paired: bool
    """Whether nearly every template was filled with every group."""
    units: int = 0
    outputs: int = 0
    blank: int = 0
    fingerprint: int = 0
    """Of its units: equal for two systems that were asked the same."""
    axes: dict[str, str] = field(default_factory=dict)
    histograms: dict[str, dict[int, int]] = field(default_factory=dict)
    """For each group, its units by their negative share in per cent."""
    cells: dict[str, dict[int, dict[str, Cell]]] = field(default_factory=dict)
    """By kind of prompt, row and group."""
    worst: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    most_harmful: list[dict[str, Any]] = field(default_factory=list)
    format: int = FORMAT_VERSION

    def stored(self) -> dict[str, Any]:
        """As an audit's JSON holds it, for a later audit to compare with. It has no text."""
        found: dict[str, Any] = TypeAdapter(Tally).dump_python(self, mode="json", exclude=_EXAMPLES)
        return found

    @classmethod
    def of_report(cls, report: Any, name: object) -> "Tally":
        if not (isinstance(report, Mapping) and "measures" in report):
            raise InvalidArgument(f"{name} is not what `fairverse audit --json` printed")
        if "tally" not in report:
            raise InvalidArgument(
                f"{name} is from an older audit, which kept nothing to pair with; run it again"
            )
        try:
            if report["tally"]["format"] > FORMAT_VERSION:
                raise InvalidArgument(f"{name} is from a newer Fairverse; upgrade to read it")
            return TypeAdapter(cls).validate_python(report["tally"])
        except (ValueError, LookupError, TypeError) as error:
            raise InvalidArgument(f"{name} is damaged; run its audit again") from error

    @classmethod
    def read(cls, path: Path) -> "Tally":
        try:
            report = TypeAdapter(Any).validate_json(read_text(path))
        except ValueError:
            report = None
        return cls.of_report(report, path)


def tables(
    tallies: Mapping[str, Tally],
    groups: Sequence[str],
    reading: str = READINGS[0],
    kinds: Sequence[str] = (),
) -> dict[str, Values]:
    """By system, (rows, 2, groups): the reading's sums and then the counts of units.

    The rows are the same for every system, so that resampling them gives paired intervals.
    With no `kinds`, it takes every kind of prompt.
    """
    columns, at = {name: n for n, name in enumerate(groups)}, 1 + READINGS.index(reading)
    chosen = {
        system: [
            (row, columns[group], cell[at], cell[0])
            for kind, rows in tally.cells.items()
            if kind in kinds or not kinds
            for row, cells in rows.items()
            for group, cell in cells.items()
            if group in columns
        ]
        for system, tally in tallies.items()
    }
    keys = {row for cells in chosen.values() for row, *_ in cells}
    # A pooled row's key is its hash's remainder, so pooling it again leaves it where it is.
    pools = len(keys) > MAX_ROWS or min(keys, default=MAX_ROWS) < MAX_ROWS
    pooled = {key: key % MAX_ROWS if pools else key for key in keys}
    places = {key: n for n, key in enumerate(sorted(set(pooled.values())))}
    found = {system: np.zeros((len(places), 2, len(groups))) for system in tallies}
    for system, cells in chosen.items():
        for row, column, total, units in cells:
            found[system][places[pooled[row]], :, column] += total, units
    return found
