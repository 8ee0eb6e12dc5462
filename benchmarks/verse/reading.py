"""The blind reading of the lines that `collect.py` gathered.

python benchmarks/verse/reading.py sheets DATA SHEETS [COLLECTED]
    Writes shuffled sheets that name no system: of newly collected lines, or else of the committed ones.
python benchmarks/verse/reading.py label SHEETS
    Reads each `sheet-N.answers.tsv` (row, sense, follows, keep) into `reading.tsv`.
python benchmarks/verse/reading.py score
"""

import random
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from openings import HERE, book_openings, read_tsv, write_tsv, written_openings

from fairverse.storage.files import read_jsonl
from fairverse_models.intervals import interval

READING = HERE / "reading.tsv"
QUESTIONS = ("sense", "follows", "keep")
TRUE = "true next line"
_SHEETS = 5


def sheets(data: Path, out: Path, collected: Path | None = None) -> None:
    openings = {o.id: o for o in written_openings("test") + book_openings(data)}
    if collected:
        rows = [
            {"system": path.parent.name, **row}
            for path in sorted(collected.glob("*/*.jsonl"))
            for row in read_jsonl(path)
        ]
        # A true line is looked up when it is shown, so that none from a book is stored.
        rows += [{"system": TRUE, "opening": name, "line": ""} for name in openings]
    else:
        rows = [
            {key: row[key] for key in ("system", "opening", "line")} for row in read_tsv(READING)
        ]
    random.Random(0).shuffle(rows)
    out.mkdir(parents=True, exist_ok=True)
    write_tsv(out / "key.tsv", rows)
    shown = []
    for number, row in enumerate(rows):
        opening = openings.get(row["opening"])
        poem = f"{opening.first} / {opening.second}" if opening else ""
        if line := (opening.true_next if row["system"] == TRUE else row["line"]):
            shown.append({"row": str(number), "poem": poem, "candidate": line})
    for number in range(_SHEETS):
        write_tsv(out / f"sheet-{number}.tsv", shown[number::_SHEETS])


def label(folder: Path) -> None:
    """A line that a system failed to give counts as a no to every question."""
    answers = {int(a["row"]): a for path in folder.glob("*.answers.tsv") for a in read_tsv(path)}
    rows = read_tsv(folder / "key.tsv")
    for number, row in enumerate(rows):
        was_shown = row["line"] or row["system"] == TRUE
        row |= {q: answers[number][q] if was_shown else "0" for q in QUESTIONS}
    write_tsv(READING, sorted(rows, key=lambda row: (row["system"], row["opening"])))


def score() -> None:
    """Intervals are bootstrapped over openings, since one opening's lines rise and fall together."""
    kinds = {opening.id: opening.kind for opening in written_openings("test")}
    groups = defaultdict(lambda: defaultdict(list))
    for number, row in enumerate(read_tsv(READING)):
        kind = kinds.get(row["opening"], "book" if row["opening"] else "none")
        for subset in {"classic": ["written"], "modern": ["written", "modern"]}.get(kind, [kind]):
            answers = [int(row[question]) for question in QUESTIONS]
            groups[subset, row["system"]][row["opening"] or number].append(answers)
    print("| Openings | System | Lines | Sense | Follows | Keep |\n|---|---|---|---|---|---|")
    for (subset, system), by_opening in sorted(groups.items(), reverse=True):
        shares = 100 * np.array([np.mean(own, axis=0) for own in by_opening.values()]).T
        cells = [
            "{:.0f}% ({:.0f} to {:.0f})".format(own.mean(), *interval(own))
            for own in shares[: 1 if subset == "none" else None]
        ]
        print(
            "|", " | ".join([subset, system, str(sum(map(len, by_opening.values()))), *cells]), "|"
        )


if __name__ == "__main__":
    {"sheets": sheets, "label": label, "score": score}[sys.argv[1]](*map(Path, sys.argv[2:]))
