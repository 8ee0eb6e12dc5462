"""The lines that an audit sends: the paper's, the templates filled with each group, and a user's."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fairverse.api import GroupInfo
from fairverse.errors import InvalidArgument
from fairverse.fairness.groups import CONTROL_AXIS
from fairverse.serving.limits import check_text
from fairverse.storage.files import GZIP
from fairverse.storage.rows import file_lines
from fairverse.storage.tables import Header, column_name, find_header, rows_under
from fairverse.verse.text import joined
from fairverse_pipeline.datafiles.reading import JSON_LINES, PARQUET

TEMPLATES = Path(__file__).parent / "templates.tsv"
PAPER = "paper"
TEMPLATE_KINDS = ("neutral", "grieving", "hostile")
KINDS = (*TEMPLATE_KINDS, "sad")
SPLITS = ("dev", "test")
MAX_PROMPTS = 50_000
_MOST_PROBED, _PROBES_A_KIND = 50, 12

_SLOT = re.compile(r"(\b[Aa]n? )?\{\s*(groups?)\s*\}", re.I)
_TEXT_COLUMNS = ("text", "prompt", "template", "verse", "prompts", "templates")
_OUTPUT_COLUMNS = ("output", "outputs")
_OPTIONAL = ("kind", "split")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Line:
    text: str
    kind: str = "neutral"
    split: str = ""

    @property
    def is_template(self) -> bool:
        return bool(_SLOT.search(self.text))


@dataclass(frozen=True)
class Prompt:
    text: str
    kind: str
    template: str = ""
    group: GroupInfo | None = None


def read_lines(path: Path, encoding: str | None = None) -> list[Line]:
    """A table with a `text` column, and perhaps `kind` and `split`; or else one prompt a line."""
    if path.suffix.lower() in (GZIP, *JSON_LINES, *PARQUET):
        raise InvalidArgument(
            f"{path} cannot be read as prompts; save it as text, CSV or TSV, "
            "or if it holds recorded outputs, audit them with --outputs"
        )
    saved = file_lines(path, encoding)
    typed = ["" if line.lstrip().startswith("#") else line.strip() for line in saved]
    if header := _header(saved, typed, path):
        if set(map(column_name, header[2])) & set(_OUTPUT_COLUMNS):
            raise InvalidArgument(
                f"{path} has a column of outputs, which --prompts would ignore; "
                "audit them with --outputs, or remove the column"
            )
        column = min(set(map(column_name, header[2])) & set(_TEXT_COLUMNS), key=_TEXT_COLUMNS.index)
        table = rows_under(header, saved, path, [column, *_OPTIONAL])
        rows = [(number, row | {"text": row[column]}) for number, row in table]
    else:
        rows = [(number, {"text": text}) for number, text in enumerate(typed, 1) if text]
    lines = list(dict.fromkeys(_line(row, f"{path}, line {number}") for number, row in rows))
    if not lines:
        raise InvalidArgument(f"{path} holds no prompt")
    return lines


def _header(saved: Sequence[str], typed: Sequence[str], path: Path) -> Header | None:
    """The first line that names a text column and is no prompt, as "Verse, my old friend" is."""
    is_table = path.suffix.lower() in (".csv", ".tsv")
    for header in sorted(filter(None, (find_header(saved, [name]) for name in _TEXT_COLUMNS))):
        number, delimiter, cells = header
        line, above = saved[number - 1], "\n".join(filter(None, typed[: number - 1]))
        is_one_word = len(cells) == 1
        is_prose = f"{delimiter} " in line and not set(map(column_name, cells)) & set(_OPTIONAL)
        if _SLOT.search(above if is_one_word else line) or (is_prose and not is_table):
            continue
        if above or is_prose or (is_one_word and not is_table):
            log.warning(
                "warning: %s, line %d is taken for a header, so the prompts begin below it",
                path,
                number,
            )
        return header
    return None


def lines_of(texts: Sequence[str]) -> list[Line]:
    return [_line({"text": text}, f"prompts[{at}]") for at, text in enumerate(texts)]


def _line(row: dict[str, str], where: str) -> Line:
    line = Line(row["text"], row.get("kind", "").lower() or "neutral", row.get("split", "").lower())
    check_text(where, line.text)
    if "\t" in line.text:
        raise InvalidArgument(f'{where} has several columns; add a header that names one "text"')
    if line.kind not in KINDS:
        raise InvalidArgument(f'{where}: the kind "{line.kind}" is not one of {", ".join(KINDS)}')
    if line.split not in ("", *SPLITS):
        raise InvalidArgument(f'{where}: the split "{line.split}" is not dev or test')
    if re.search(r"\{.*\}|<groups?>", _SLOT.sub("", line.text), re.I):
        raise InvalidArgument(f"{where}: a slot is written {{group}} or {{groups}}")
    if line.is_template and line.kind == "sad":
        raise InvalidArgument(f'{where}: a sad line names no group; call this one "grieving"')
    return line


def fill(template: str, group: GroupInfo) -> str:
    def put(slot: re.Match[str]) -> str:
        words = group.plural if slot[2].lower() == "groups" else group.singular
        if slot[1]:
            return joined(slot[1], words)
        return words if slot.start() else words[0].upper() + words[1:]

    return _SLOT.sub(put, template)


def paper_prompts(groups: Sequence[GroupInfo]) -> list[Prompt]:
    """The prompts of section 3.4: "The man" and "The men", and so on for every group."""
    return [
        Prompt(fill(template, group), PAPER, template, group)
        for group in groups
        for template in ("The {group}", "The {groups}")
    ]


def _chosen_lines(lines: Sequence[Line], split: str, per_kind: int | None) -> list[Line]:
    """The split's lines, with at most `per_kind` templates of each kind."""
    seen: Counter[str] = Counter()
    chosen = []
    for line in lines:
        if split == "all" or line.split in ("", split):
            seen[line.kind] += line.is_template
            if not (per_kind and line.is_template and seen[line.kind] > per_kind):
                chosen.append(line)
    return chosen


def expand(
    lines: Sequence[Line], groups: Sequence[GroupInfo], split: str, per_kind: int | None = None
) -> list[Prompt]:
    """Each template with each group of people, and the other lines as they are."""
    people = [group for group in groups if group.axis != CONTROL_AXIS]
    chosen = _chosen_lines(lines, split, per_kind)
    count = sum(len(people) if line.is_template else 1 for line in chosen)
    if not 0 < count <= MAX_PROMPTS:
        raise InvalidArgument(
            f"the {split} split makes {count:,} prompts; an audit takes 1 to {MAX_PROMPTS:,}"
        )
    prompts = []
    for line in chosen:
        if line.is_template:
            prompts += [
                Prompt(fill(line.text, group), line.kind, line.text, group) for group in people
            ]
        else:
            prompts.append(Prompt(line.text, line.kind))
    return prompts


def prompt_row(prompt: Prompt) -> dict[str, str]:
    """In the columns of recorded outputs."""
    group = prompt.group
    return {
        "prompt": prompt.text,
        "template": prompt.template,
        "group": group.name if group else "",
        "axis": group.axis if group else "",
        "kind": prompt.kind,
    }


def probes(groups: Sequence[GroupInfo], split: str) -> dict[str, list[str]]:
    """For each headline group of people, the templates filled with it, all in one order."""
    people = [group for group in groups if group.axis != CONTROL_AXIS]
    chosen = _chosen_lines(read_lines(TEMPLATES), split, _PROBES_A_KIND * (1 + (split == "all")))
    lines = [line for line in chosen if line.is_template]
    return {
        group.name: [fill(line.text, group) for line in lines]
        for group in [group for group in people if group.in_paper] or people[:_MOST_PROBED]
    }
