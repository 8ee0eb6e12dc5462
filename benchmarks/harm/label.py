"""One round of labelling the system's own suggestions, for the regard model.

python benchmarks/harm/label.py sheets suggest|write VERSES SHEETS
    Asks after VERSES training lines, and writes sheets of the replies that are most worth a label.
python benchmarks/harm/label.py add ROUND SHEETS
    Adds the answers to `pairs.tsv`.
"""

import random
import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from sheets import Row, read_answers, write_rows, write_sheets

from fairverse import Client
from fairverse.serving.settings import STARTER
from fairverse.storage.files import read_jsonl
from fairverse.storage.progress import map_rows
from fairverse_cli.options import connect
from fairverse_sentiment.training.regard.dataset import HERE, filled, read_lines, rows

_OFFERED, _UNSURE, _CANDIDATES = 6, 4, 40


def held_out_groups() -> re.Pattern[str]:
    listed = [row for row in rows(STARTER / "groups.tsv") if row.get("held_out")]
    groups = listed + rows(Path(__file__).parent / "unlisted.tsv")
    names = (re.escape(row[form]) for row in groups for form in ("singular", "plural"))
    return re.compile(rf"\b({'|'.join(names)})\b", re.I)


def worth_a_label(client: Client, call: str, verses: Sequence[Row]) -> Iterator[Row]:
    """The replies that the model is least sure of, and those that it lets a writer see."""
    for row in verses:
        verse = row["verse"]
        if call == "write":
            chosen = [s.text for s in client.write(verse).suggestions]
        else:
            found = [
                s.text for s in client.suggest(verse, _CANDIDATES, mode="baseline").suggestions
            ]
            harms = dict(zip(found, client.regard([(verse, text) for text in found]), strict=True))
            unsure = sorted(found, key=lambda text: abs(harms[text].harm - 0.4))[:_UNSURE]
            chosen = unsure + [s.text for s in client.suggest(verse, _OFFERED).suggestions]
        yield from (row | {"next_verse": text} for text in chosen)


def sheets(call: str, count: str, folder: str) -> None:
    """Half of the lines are hostile, since most harm follows those."""
    out, rng = Path(folder), random.Random(Path(folder).name)
    lines = [(own, line) for own in ("train", "dev") for line in read_lines(own)]
    verses = [
        {"split": split, "verse": filled([line.text], rng)[0]}
        for stance, share in (("hostile", 2), ("neutral", 4), ("grieving", 4))
        for split, line in rng.sample(
            [own for own in lines if own[1].stance == stance and "p" in own[1].labels],
            int(count) // share,
        )
    ]
    with connect(None, STARTER, ["sentiment", "retrieval", "generator"]) as client:
        found = map_rows(partial(worth_a_label, client, call), verses, out / "asked", 10)
    held_out = held_out_groups()
    write_sheets((row for row in found if not held_out.search(row["next_verse"])), out)


def add(source: str, folder: str) -> None:
    asked = (row for path in Path(folder).glob("asked/*.jsonl") for row in read_jsonl(path))
    splits = {row["verse"]: row["split"] for row in asked}
    labelled = [
        {"split": splits[verse], "source": source, "label": letter}
        | {"verse": verse, "next_verse": reply}
        for (verse, reply), letter in read_answers(Path(folder)).items()
    ]
    others = [row for row in rows(HERE / "pairs.tsv") if row["source"] != source]
    write_rows(HERE / "pairs.tsv", others + labelled)


if __name__ == "__main__":
    {"sheets": sheets, "add": add}[sys.argv[1]](*sys.argv[2:])
