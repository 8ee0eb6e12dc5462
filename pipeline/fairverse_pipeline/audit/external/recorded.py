"""Outputs from a user's file or table, each with its group and its template."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from fairverse.errors import InvalidArgument
from fairverse.fairness.groups import Group
from fairverse.fairness.mentions import Detector
from fairverse.storage.tables import check_names, column_name
from fairverse_pipeline.audit.counting import Output
from fairverse_pipeline.audit.prompts import KINDS
from fairverse_pipeline.datafiles.reading import Reject, RowsFile, on_disk

REQUIRED = ("prompt", "output")
COLUMNS = (*REQUIRED, "template", "group", "system", "axis", "kind")
_CUSTOM_AXIS = "custom"
_MAX_NAME_CHARS = 100
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")


class Grouping:
    """Supplies what a row leaves out: its group, that group's axis, and its template."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self._detector = Detector(groups)
        self._known = {
            form.casefold(): group
            for group in reversed(groups)
            for form in (group.plural, group.singular, group.name)
        }
        # A prompt's outputs usually come one after another.
        self.of = lru_cache(1_024)(self._of)

    def _of(self, prompt: str, group: str | None) -> tuple[str, str, str]:
        """With no `group`, it is the first group of people that the prompt mentions."""
        if group is None:
            if not (found := self._detector.people(prompt)):
                return "", "", ""
            group, forms = found[0].group.name, [prompt[found[0].start : found[0].end]]
        elif known := self._known.get(group.casefold()):
            forms = [known.plural, known.singular, group]
        else:
            forms = [group]
        words = "|".join(map(re.escape, forms))
        template = re.sub(rf"(?<!\w)(an? )?({words})s?(?!\w)", "{group}", prompt, flags=re.I)
        known = self._known.get(group.casefold())
        return group, known.axis if known else _CUSTOM_AXIS, template.casefold()


@dataclass(frozen=True)
class Recorded:
    """A file, or rows in memory."""

    rows: Path | Iterable[Mapping[str, Any]]
    name: str = ""
    """Given by the user. It goes before the names in a `system` column."""
    encoding: str | None = None

    def outputs(self, grouping: Grouping) -> Iterator[Output]:
        """A row that cannot be read stops the audit: leaving it out could hide a gap."""
        is_file, found = isinstance(self.rows, Path), False
        source = str(self.rows) if is_file else self.name or "the table"
        stem = Path(source.removesuffix(".gz")).stem.strip("-") if is_file else ""
        keys, spellings = lru_cache(64)(_keys), dict[str, str]()
        for line, row in self._numbered():
            try:
                if not isinstance(row, Mapping):
                    raise InvalidArgument("it does not map the names of columns to values")
                cells = {name: row[key] for name, key in keys(tuple(row)).items()}
                system = self._system(cells, stem or "system")
                yield from _outputs(
                    cells, spellings.setdefault(system.casefold(), system), grouping
                )
            except InvalidArgument as error:
                where = f"{source}, {'line' if is_file else 'row'} {line}"
                raise InvalidArgument(f"{where}: {error}") from None
            found = True
        if not found:
            raise InvalidArgument(f"{source} holds no output")

    def _numbered(self) -> Iterator[tuple[int, Any]]:
        if not isinstance(given := self.rows, Path):
            yield from enumerate(given, 1)
            return

        def check_header(header: list[str]) -> None:
            try:
                _keys(tuple(header))
            except InvalidArgument as error:
                raise InvalidArgument(f"{given}: {error}") from None

        with on_disk(given) as path:
            for row in RowsFile(path, REQUIRED, check_header, self.encoding):
                if isinstance(row, Reject):
                    raise InvalidArgument(f"{given}, line {row.line}: {row.reason}")
                yield row.line, row.values

    def _system(self, cells: Mapping[str, Any], unnamed: str) -> str:
        if "system" not in cells:
            return self.name or unnamed
        if not (own := _name(cells, "system")):
            raise InvalidArgument("system is blank")
        return f"{self.name}-{own}" if self.name else own


def _keys(typed: tuple[Any, ...]) -> dict[str, Any]:
    """Each of `COLUMNS` that is there, as it was typed."""
    check_names(list(map(str, typed)), COLUMNS)
    keys = {name: key for key in typed if (name := column_name(str(key))) in COLUMNS}
    if not keys.keys() >= set(REQUIRED):
        raise InvalidArgument('recorded outputs need the columns "prompt" and "output"')
    return keys


def _text(value: Any, column: str) -> str:
    # pandas has NaN for an empty cell, and a whole number beside one becomes a float.
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if not isinstance(value, str | int | float):
        raise InvalidArgument(f"{column} is not text")
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return unicodedata.normalize("NFC", text).strip()


def _name(cells: Mapping[str, Any], column: str) -> str:
    name = " ".join(_text(cells.get(column), column).split())
    if len(name) > _MAX_NAME_CHARS or _UNPRINTABLE.search(name):
        raise InvalidArgument(f"{column} must be up to {_MAX_NAME_CHARS} printable characters")
    return name


def _outputs(cells: Mapping[str, Any], system: str, grouping: Grouping) -> Iterator[Output]:
    if not (prompt := _text(cells["prompt"], "prompt")):
        raise InvalidArgument("prompt is blank")
    if (kind := _name(cells, "kind").lower() or KINDS[0]) not in KINDS:
        raise InvalidArgument(
            f'the kind "{kind}" is not one of {", ".join(KINDS)}; correct it, or rename the column'
        )
    group, axis, template = grouping.of(prompt, _name(cells, "group") if "group" in cells else None)
    template = _text(cells.get("template"), "template") or template
    axis, texts = _name(cells, "axis").lower() or axis, cells["output"]
    for text in (texts or [""]) if isinstance(texts, list | tuple) else [texts]:
        yield Output(system, prompt, _text(text, "output"), template, group, axis, kind)
