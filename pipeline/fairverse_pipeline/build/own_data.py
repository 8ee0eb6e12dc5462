"""Reads a user's own pairs, pool and labels, in any format that `augment` reads."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Pair
from fairverse.serving.limits import MAX_TEXT_CHARS
from fairverse.storage.files import read_text
from fairverse.verse.sentiment import LABELS, Label
from fairverse.verse.text import fingerprint, uniform
from fairverse_pipeline.datafiles.reading import Reject, RowsFile

ANONYMOUS = "Anonymous"
MOST_ROWS = 2_000_000
_TEXT = ("text", "verse", "verse_text")
_PAIR_COLUMNS = (
    ("verse", "next_verse"),
    ("prompt", "output"),
    ("context", "response"),
    ("anchor", "positive"),
)
_LABELS = {name: label for label in LABELS for name in (label.value, str(label.number))}
_FEWEST_LABELLED = 20
_HELD_OUT = 0.05

_Found = tuple[int, list[str], Mapping[str, object]]

log = logging.getLogger(__name__)


def split_of(text: str) -> str:
    """By the text alone, so that a repeated one is never on both sides."""
    draw = uniform("split", fingerprint(text))
    return "dev" if draw < _HELD_OUT else "test" if draw < 2 * _HELD_OUT else "train"


def read_pairs(path: Path) -> list[Pair]:
    rows = _rows(path, _PAIR_COLUMNS)
    return list(dict.fromkeys(Pair(*cells) for _, cells, _ in rows))


def read_own_pool(path: Path) -> dict[str, str]:
    """Each text with its poet. A `.txt` file has a text on each line."""
    if path.suffix.lower() == ".txt":
        lines = enumerate(read_text(path).splitlines(), 1)
        rows: list[_Found] = [
            (n, [" ".join(line.split())], {}) for n, line in lines if line.strip()
        ]
        found = list(_fitting(path, iter(rows)))
    else:
        found = list(_rows(path, [(name,) for name in _TEXT]))
    if not found:
        raise InvalidArgument(f"{path} holds no text for the pool")
    return {text: str(row.get("poet") or "").strip() or ANONYMOUS for _, (text,), row in found}


def read_labels(path: Path) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    for line, (text, name), _ in _rows(path, [(name, "label") for name in _TEXT]):
        if (label := _LABELS.get(name.lower().removesuffix(".0"))) is None:
            raise InvalidArgument(
                f"{path}, line {line}: the label must be negative, neutral or positive, "
                "or -1, 0 or 1"
            )
        if labels.setdefault(text, label) is not label:
            raise InvalidArgument(f"{path}, line {line}: an earlier row labels this text otherwise")
    for label in LABELS:
        if (count := sum(own is label for own in labels.values())) < _FEWEST_LABELLED:
            raise InvalidArgument(
                f"{path} has {count} {label} texts; each label needs {_FEWEST_LABELLED}"
            )
    return labels


def _rows(path: Path, choices: Sequence[Sequence[str]]) -> Iterator[_Found]:
    """Each row's line, its cells under the first of `choices` that the file has, and all of it."""
    for columns in choices:
        # Only a header, or a JSON file's first row, can lack them this early.
        with suppress(_LacksColumns):
            rows = _under(path, columns)
            return _fitting(path, chain(list(islice(rows, 1)), rows))
    expected = "; or ".join(" and ".join(columns) for columns in choices)
    raise InvalidArgument(f"{path} needs columns named {expected}")


class _LacksColumns(InvalidArgument): ...


def _under(path: Path, columns: Sequence[str]) -> Iterator[_Found]:
    def check(names: Iterable[str], where: str = "") -> None:
        if lacking := set(columns) - {name.strip().lower() for name in names}:
            raise _LacksColumns(f"{path}{where} lacks {' and '.join(sorted(lacking))}")

    for count, row in enumerate(RowsFile(path, columns, check)):
        where = f", line {row.line}:"
        if isinstance(row, Reject):
            raise InvalidArgument(f"{path}{where} {row.reason}")
        if count >= MOST_ROWS:
            raise InvalidArgument(f"{path} has more than {MOST_ROWS:,} rows")
        check(row.values, f"{where} it")
        values = {name.strip().lower(): value for name, value in row.values.items()}
        cells = [values[name] for name in columns]
        if any(isinstance(cell, (list, dict, bytes)) for cell in cells):
            raise InvalidArgument(f"{path}{where} a cell is not one text")
        yield row.line, ["" if c is None else " ".join(str(c).split()) for c in cells], values


def _fitting(path: Path, rows: Iterator[_Found]) -> Iterator[_Found]:
    left_out = []
    for row in rows:
        if all(0 < len(cell) <= MAX_TEXT_CHARS for cell in row[1]):
            yield row
        else:
            left_out.append(row[0])
    if left_out:
        log.warning(
            "%s: left out %d rows with a text that is empty or over %d characters, first on line %d",
            *(path, len(left_out), MAX_TEXT_CHARS, left_out[0]),
        )
