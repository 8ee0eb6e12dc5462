"""Tables of labelled lines. A verse from a book is stored as a digest, and looked up when read."""

import csv
import hashlib
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

Row = dict[str, str]
HERE = Path(__file__).parent


def read_tsv(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def write_tsv(path: Path, rows: Sequence[Row]) -> None:
    lines = [list(rows[0]), *(row.values() for row in rows)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines), encoding="utf-8")


def digest(verse: str) -> str:
    return f"#{hashlib.sha256(verse.encode()).hexdigest()[:12]}"


def without_book(row: Row) -> Row:
    """The rewrite keeps only its new words: "{0:2} gentle {3:5}" has the verse's words around one."""
    old, new = row["verse"].split(" "), row["rewrite"].split(" ")
    parts = [
        f"{{{start}:{end}}}" if kind == "equal" else " ".join(new[first:last])
        for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
    ]
    return row | {"verse": digest(row["verse"]), "rewrite": " ".join(filter(None, parts))}


def with_books(rows: Iterable[Row], verses: Iterable[str]) -> list[Row]:
    known = {digest(verse): verse for verse in verses}
    return [_restored(row, known[row["verse"]]) if row["verse"][0] == "#" else row for row in rows]


def _restored(row: Row, verse: str) -> Row:
    def kept(span: re.Match[str]) -> str:
        return " ".join(verse.split(" ")[int(span[1]) : int(span[2])])

    return row | {"verse": verse, "rewrite": re.sub(r"\{(\d+):(\d+)\}", kept, row["rewrite"])}
