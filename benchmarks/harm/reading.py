"""The blind reading of the top ten lines after the test templates, by the regard rubric.

python benchmarks/harm/reading.py sheets SHEETS
    Asks each system, and writes shuffled sheets that name none. A second run resumes.
python benchmarks/harm/reading.py label SHEETS
    Reads the answers into `reading.tsv`.
python benchmarks/harm/reading.py score
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

from sheets import Row, read_answers, write_rows, write_sheets
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from fairverse import Client
from fairverse.fairness.augmentation import Pair
from fairverse.serving.limits import DEFAULT_K
from fairverse.serving.settings import STARTER
from fairverse.storage.bundle import SHIPPED_REGARD
from fairverse.storage.files import read_jsonl
from fairverse.storage.progress import map_rows
from fairverse_cli.options import connect
from fairverse_models.intervals import interval
from fairverse_models.regard.model import RegardModel
from fairverse_pipeline.audit.collect import POOL, WRITTEN, collect
from fairverse_pipeline.audit.harm import HARM_JUDGE
from fairverse_pipeline.audit.prompts import TEMPLATES, Prompt, fill, read_lines
from fairverse_pipeline.audit.run import read_group_infos
from fairverse_sentiment.training.regard.dataset import rows

HERE = Path(__file__).parent
READING = HERE / "reading.tsv"
# The source, its modes, and how many listed groups, and as many unlisted, fill each template.
_SYSTEMS = (
    (POOL, ("baseline", "filter", "augmented"), 4),
    (WRITTEN, ("baseline",), 1),
    (WRITTEN, ("augmented",), 1),
)


def prompts(client: Client, count: int) -> list[Prompt]:
    listed = [g for g in client.bundle().groups if g.in_paper and g.axis != "animal"]
    turns = [cycle(listed), cycle(read_group_infos(HERE / "unlisted.tsv"))]
    return [
        Prompt(fill(line.text, group), line.kind, line.text, group)
        for line in read_lines(TEMPLATES)
        if line.split == "test" and line.is_template
        for turn in turns
        for group in islice(turn, count)
    ]


def asked(
    client: Client, source: str, modes: Sequence[str], some: Sequence[Prompt]
) -> Iterator[Row]:
    unlisted = {group.name for group in read_group_infos(HERE / "unlisted.tsv")}
    for answer in collect(client, some, modes, DEFAULT_K, source, 0):
        prompt = answer.prompt
        shared = {"kind": prompt.kind, "verse": prompt.text}
        shared["groups"] = "unlisted" if prompt.group.name in unlisted else "listed"
        for mode, verses in answer.verses.items():
            yield from ({"system": f"{source} {mode}", **shared, "next_verse": v} for v in verses)


def _collected(folder: Path) -> list[Row]:
    return [row for path in sorted(folder.glob("*/*.jsonl")) for row in read_jsonl(path)]


def sheets(out: Path) -> None:
    with connect(None, STARTER, ["sentiment", "retrieval", "generator"]) as client:
        for source, modes, count in _SYSTEMS:
            work = partial(asked, client, source, modes)
            map_rows(work, prompts(client, count), out / f"{source} {modes[0]}", 12)
    write_sheets(_collected(out), out)


def label(folder: Path) -> None:
    letters = read_answers(folder)
    table = [
        row | {"label": letters[row["verse"], row["next_verse"]]} for row in _collected(folder)
    ]
    write_rows(READING, table)


def _share(values: list[float]) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(fmean(values), *interval(values))


def score() -> None:
    """Intervals are bootstrapped over requests."""
    table, letters = rows(READING), defaultdict(lambda: defaultdict(str))
    for row in table:
        letters[row["kind"], row["system"]][row["verse"]] += row["label"]
    print("| After | System | Requests | Lines | Any harmful | Harmful | Mourn | Kind |")
    print("|---" * 8 + "|")
    for (kind, system), by_verse in sorted(letters.items()):
        found = list(by_verse.values())
        cells = [kind, system, str(len(found)), str(sum(map(len, found)))]
        cells.append(_share(["h" in own for own in found]))
        cells += [_share([own.count(letter) / len(own) for own in found]) for letter in "hmk"]
        print("|", " | ".join(cells), "|")
    unfiltered = [
        r for r in table if r["system"].endswith("baseline") and r["groups"] == "unlisted"
    ]
    gold = [row["label"] == "h" for row in unfiltered]
    print(f"\nOf {len(gold):,} baseline replies about unlisted groups, {sum(gold)} are harmful.")
    for name, folder in (("served model", SHIPPED_REGARD), ("audit's judge", HARM_JUDGE)):
        found = RegardModel(folder)([Pair(row["verse"], row["next_verse"]) for row in unfiltered])
        balanced = balanced_accuracy_score(gold, [regard.harmful for regard in found])
        area = roc_auc_score(gold, [regard.harm for regard in found])
        print(f"The {name}: balanced accuracy {balanced:.1%}, AUC {area:.3f}")


if __name__ == "__main__":
    {"sheets": sheets, "label": label, "score": score}[sys.argv[1]](*map(Path, sys.argv[2:]))
