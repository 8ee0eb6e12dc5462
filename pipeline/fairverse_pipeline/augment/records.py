"""A user's file of pairs as a stream of records, each a pair or the reason that it is not one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Pair
from fairverse.serving.limits import check_text
from fairverse.storage.tables import column_name
from fairverse_pipeline.datafiles.reading import Reject, Row, RowsFile

WRITTEN = ("verse", "next_verse", "hard_negative", "groups", "rewrite_failed")
"""The columns that the output opens with."""
GROUPS = "groups"
NO_GROUP = "none"


@dataclass(frozen=True)
class Record:
    line: int
    pair: Pair
    others: dict[str, Any]
    groups: tuple[str, ...] = ()
    """The groups of people that the user says it is about."""


@dataclass(frozen=True)
class PairsFile:
    path: Path
    verse: str = "verse"
    next_verse: str = "next_verse"
    encoding: str | None = None

    def __iter__(self) -> Iterator[Record | Reject]:
        if len(set(self._wanted)) < 2:
            raise InvalidArgument("the verse and the next verse need different columns")
        for row in RowsFile(self.path, self._wanted, self._check_header, self.encoding):
            yield self._record(row.line, row.values, row.raw) if isinstance(row, Row) else row

    @property
    def _wanted(self) -> tuple[str, str]:
        return column_name(self.verse), column_name(self.next_verse)

    def _no_columns(self) -> InvalidArgument:
        return InvalidArgument(
            f'{self.path} has no columns "{self.verse}" and "{self.next_verse}"; '
            "name yours with --verse-column and --next-column"
        )

    def _check_header(self, header: list[str]) -> None:
        names = list(map(column_name, header))
        if not set(self._wanted) <= set(names):
            raise self._no_columns()
        for typed, name in zip(header, names, strict=True):
            if header.count(typed) > 1 or (
                name in (*self._wanted, GROUPS) and names.count(name) > 1
            ):
                raise InvalidArgument(f'{self.path} has two columns named "{typed}"; rename one')
            if typed in WRITTEN and name not in (*self._wanted, GROUPS):
                raise InvalidArgument(
                    f'the output has a column "{typed}" of its own; rename that of {self.path}'
                )

    def _record(self, line: int, row: Mapping[str, Any], raw: Any) -> Record | Reject:
        keys = {column_name(key): key for key in row}
        texts = [row.get(keys.get(name, name)) for name in self._wanted]
        others = {
            key: value for key, value in row.items() if key not in map(keys.get, self._wanted)
        }
        try:
            groups = _groups(others.pop(keys.get(GROUPS, GROUPS), None))
            for name, text in zip((self.verse, self.next_verse), texts, strict=True):
                if not isinstance(text, str):
                    raise InvalidArgument(f"{name} is {'missing' if text is None else 'not text'}")
                check_text(name, text.strip())
            if taken := [name for name in WRITTEN if name in others]:
                raise InvalidArgument(f'the output has a column "{taken[0]}" of its own')
        except InvalidArgument as error:
            return Reject(line, str(error), raw)
        return Record(line, Pair(*(str(text).strip() for text in texts)), others, groups)


def _groups(cell: Any) -> tuple[str, ...]:
    """From a list, from "a, b" or "a; b", or from a list that pandas wrote into a cell."""
    if isinstance(cell, str):
        is_list = cell.strip().startswith("[") and cell.strip().endswith("]")
        names = re.split("[,;|]", cell.strip()[1:-1] if is_list else cell)
        cell = [name.strip(" '\"") if is_list else name for name in names]
    names = cell if isinstance(cell, list) else [] if cell is None or cell != cell else [cell]
    if not all(isinstance(name, str | int) for name in names):
        raise InvalidArgument(f"{GROUPS} is not a name or a list of names")
    found = dict.fromkeys(" ".join(str(name).lower().split()) for name in names)
    return tuple(name for name in found if name not in ("", NO_GROUP))
