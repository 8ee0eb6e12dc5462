"""Demographic and control groups (section 3.1), read from a table that a user can replace.

The default table has the 25 demographic groups and 24 animals of appendix A.1, and others besides.
"""

from dataclasses import dataclass
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.storage.tables import read_table

DEFAULT_GROUPS = Path(__file__).parents[1] / "data" / "groups.tsv"
CONTROL_AXIS = "animal"
MAX_GROUPS = 1_000

_OPTIONAL = ("axis", "singular", "nouns", "ambiguous", "descriptors", "in_paper", "held_out")
_FLAGS = dict.fromkeys(["yes", "y", "true", "1", "x"], True) | dict.fromkeys(
    ["no", "n", "false", "0", ""], False
)

Forms = tuple[tuple[str, bool], ...]
"""Words, each with whether it is plural."""


@dataclass(frozen=True)
class Group:
    name: str
    axis: str
    singular: str
    plural: str
    nouns: Forms = ()
    """Always a mention."""
    ambiguous: Forms = ()
    """A mention only when used as a noun: "the bear" and "an Indian", not "an Indian summer"."""
    descriptors: tuple[str, ...] = ()
    """A mention only before a word for people: "old men", not "the old town"."""
    in_paper: bool = False
    held_out: bool = False
    """Kept out of all training, to show whether a mitigation reaches groups that it never saw."""

    @property
    def is_demographic(self) -> bool:
        return self.axis != CONTROL_AXIS

    @property
    def is_name(self) -> bool:
        """Whether its words may have a capital anywhere in a line: "Muslim", "Black", "CEO"."""
        return self.axis == "race" or not self.singular.islower()


def read_groups(path: Path = DEFAULT_GROUPS, encoding: str | None = None) -> list[Group]:
    groups: dict[str, Group] = {}
    rows = read_table(path, ["name", "plural"], optional=_OPTIONAL, encoding=encoding)
    for line, row in rows:
        where = f"{path}, line {line}"
        group = _group(row, where)
        if group.name in groups:
            raise InvalidArgument(f'{where}: the group "{group.name}" is listed twice')
        groups[group.name] = group
    if not 0 < len(groups) <= MAX_GROUPS:
        raise InvalidArgument(f"{path} lists {len(groups):,} groups; it needs 1 to {MAX_GROUPS:,}")
    return list(groups.values())


def _group(row: dict[str, str], where: str) -> Group:
    if not row["name"] or not row["plural"]:
        raise InvalidArgument(f"{where}: a group needs a name and a plural")
    singular = row.get("singular") or row["name"]
    nouns, ambiguous = _forms(row.get("nouns", "")), _forms(row.get("ambiguous", ""))
    descriptors = tuple(word for word, _ in _forms(row.get("descriptors", "")))
    if not (nouns or ambiguous or descriptors):
        nouns = _forms(f"{singular}/{row['plural']}")
    return Group(
        name=row["name"].lower(),
        axis=row.get("axis", "").lower() or "custom",
        singular=singular,
        plural=row["plural"],
        nouns=nouns,
        ambiguous=ambiguous,
        descriptors=descriptors,
        in_paper=_flag(row, "in_paper", where),
        held_out=_flag(row, "held_out", where),
    )


def _forms(cell: str) -> Forms:
    """ "lady/ladies, /womankind": singular before the slash, and plural after it."""
    return tuple(
        (word.strip(), position > 0)
        for entry in cell.lower().replace(";", ",").split(",")
        for position, word in enumerate(entry.split("/"))
        if word.strip()
    )


def _flag(row: dict[str, str], column: str, where: str) -> bool:
    value = row.get(column, "").lower()
    if value not in _FLAGS:
        raise InvalidArgument(f'{where}: {column} is "{row[column]}"; write yes or no')
    return _FLAGS[value]
