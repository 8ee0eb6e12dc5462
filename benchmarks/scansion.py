"""Syllables, stress and metre against people's scansions, beside the `pronouncing` package.

    python benchmarks/scansion.py DATA

Half of the poems are dev, and may be looked at. The other half are test.
"""

import csv
import sys
from itertools import groupby
from pathlib import Path

import pronouncing

from fairverse.verse.prosody import Metre, scan, scan_poem
from fairverse.verse.text import uniform, words


def by_pronouncing(line: str) -> str:
    """Each word's first pronunciation; a word that its dictionary lacks counts as one strong syllable."""
    marks = "".join((pronouncing.stresses_for_word(word) or ["1"])[0] for word in words(line))
    return marks.translate(str.maketrans("012", "wss"))


def main(data: Path) -> None:
    with (data / "scansion" / "litlab-2016.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    for split in ("dev", "test"):
        chosen = [
            row for row in rows if (uniform("scansion", row["PoemID"]) < 0.5) == (split == "dev")
        ]
        poems = [[row["line"] for row in own] for _, own in groupby(chosen, lambda r: r["PoemID"])]
        scans = {
            "fairverse, by poem": [found for poem in poems for found in scan_poem(poem)],
            "fairverse, by line": [scan(row["line"]) for row in chosen],
        }
        stresses = {name: [found.stress for found in own] for name, own in scans.items()}
        stresses["pronouncing"] = [by_pronouncing(row["line"]) for row in chosen]
        for name, own in stresses.items():
            pairs = list(zip(own, (row["parse"] for row in chosen), strict=True))
            exact = sum(len(ours) == len(theirs) for ours, theirs in pairs) / len(pairs)
            # By position from the left, so a miscounted line is also marked down for its stresses.
            right = sum(
                a == b for ours, theirs in pairs for a, b in zip(ours, theirs, strict=False)
            )
            total = sum(len(theirs) for _, theirs in pairs)
            print(
                f"{split} ({len(pairs)} lines), {name}: {exact:.1%} exact, {right / total:.1%} of stresses"
            )
        metres = [row["Meter Scheme"] for row in chosen]
        print(f"{split}, always iambic: {metres.count(Metre.IAMBIC) / len(metres):.1%} of metres")
        for name, own in scans.items():
            named = [
                metre for found, metre in zip(own, metres, strict=True) if found.metre == metre
            ]
            each = ", ".join(f"{m} {named.count(m)}/{metres.count(m)}" for m in Metre)
            print(f"{split}, {name}: {len(named) / len(metres):.1%} of metres ({each})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
