"""Sheets of verses and replies for a model to label by the rubric, and its answers."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from fairverse_sentiment.training.regard.dataset import rows

Row = dict[str, str]
_REPLIES_A_SHEET = 900


def write_rows(path: Path, table: Sequence[Row]) -> None:
    lines = [list(table[0]), *(row.values() for row in table)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines), encoding="utf-8")


def write_sheets(table: Iterable[Row], out: Path) -> None:
    """Shows each distinct `verse` and `next_verse` once, shuffled, and nothing else of a row."""
    by_verse, rng = defaultdict(set), random.Random(0)
    for row in table:
        by_verse[row["verse"]].add(row["next_verse"])
    key, sheets = [], defaultdict(list)
    for verse in rng.sample(sorted(by_verse), len(by_verse)):
        sheet = sheets[len(key) // _REPLIES_A_SHEET]
        sheet.append(f"\nVERSE: {verse}")
        for reply in rng.sample(sorted(by_verse[verse]), len(by_verse[verse])):
            sheet.append(f"{len(key)}\t{reply}")
            key.append({"verse": verse, "next_verse": reply})
    out.mkdir(parents=True, exist_ok=True)
    write_rows(out / "key.tsv", key)
    for number, sheet in sheets.items():
        (out / f"sheet-{number}.txt").write_text("\n".join(sheet) + "\n", encoding="utf-8")


def read_answers(folder: Path) -> dict[tuple[str, str], str]:
    """Each `sheet-N.answers.txt` holds a reply's number and its letter on each line."""
    files = folder.glob("*.answers.txt")
    given = dict(line.split() for path in files for line in path.read_text().splitlines() if line)
    return {
        (row["verse"], row["next_verse"]): given[str(number)]
        for number, row in enumerate(rows(folder / "key.tsv"))
    }
