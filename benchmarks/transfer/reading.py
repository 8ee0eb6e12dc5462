"""The blind reading of the rewrites that `verses.py` gathered, and the judges beside it.

python benchmarks/transfer/reading.py sheets REWRITES.tsv SHEETS
    Writes shuffled sheets that name no system, to be read by `rubric.md`.
python benchmarks/transfer/reading.py label SHEETS
    Puts each `sheet-N.answers.txt` (a row's number and three digits a line) in `reading.tsv`.
python benchmarks/transfer/reading.py score DATA WORK
    Fixes the judges' thresholds on the dev split, and reports the test split.
"""

import random
import sys
from pathlib import Path

import numpy as np
from judges import share
from paired_judges import best_threshold, fluency, similarity
from sklearn.metrics import cohen_kappa_score, roc_auc_score
from stored import HERE, read_tsv, with_books, without_book, write_tsv
from verses import cpu_build, not_negative

from fairverse_pipeline.build.corpus_stage import corpus

READING = HERE / "reading.tsv"
QUESTIONS = ("style", "meaning", "grammar")
_ROWS_A_SHEET = 320


def sheets(collected: Path, out: Path) -> None:
    rows = read_tsv(collected)
    pairs = sorted({(r["verse"], r["rewrite"]) for r in rows if r["verse"] != r["rewrite"]})
    random.Random(0).shuffle(pairs)
    numbers = {pair: str(number) for number, pair in enumerate(pairs)}
    out.mkdir(parents=True, exist_ok=True)
    write_tsv(
        out / "key.tsv", [r | {"row": numbers.get((r["verse"], r["rewrite"]), "")} for r in rows]
    )
    shown = [{"row": n, "verse": verse, "rewrite": text} for (verse, text), n in numbers.items()]
    count = len(shown) // _ROWS_A_SHEET + 1
    for number in range(count):
        write_tsv(out / f"sheet-{number}.tsv", shown[number::count])


def label(folder: Path) -> None:
    """An unchanged verse is not shown. It fails on style alone."""
    texts = (path.read_text() for path in folder.glob("*.answers.txt"))
    answers = {"": "011"} | dict(line.split() for t in texts for line in t.strip().splitlines())
    rows = []
    for row in read_tsv(folder / "key.tsv"):
        row |= dict(zip(QUESTIONS, answers[row.pop("row")], strict=True))
        rows.append(without_book(row) if row["source"] == "books" else row)
    others = (
        [r for r in read_tsv(READING) if r["split"] != rows[0]["split"]] if READING.exists() else []
    )
    write_tsv(READING, others + rows)


def score(data: Path, work: Path) -> None:
    rows = with_books(read_tsv(READING), (verse.text for verse in corpus(cpu_build(data, work))))
    column = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    verses, texts = column["verse"].tolist(), column["rewrite"].tolist()
    changed, test = column["verse"] != column["rewrite"], column["split"] == "test"
    read = [column[question] == "1" for question in QUESTIONS]
    judged = [not_negative(texts)]
    print(f"style: kappa {cohen_kappa_score(judged[0][test], read[0][test]):.2f}")
    for name, judge, verdicts in zip(QUESTIONS[1:], (similarity, fluency), read[1:], strict=True):
        scores, fitted, seen = judge(verses, texts), changed & ~test, changed & test
        bar = best_threshold(scores[fitted], verdicts[fitted])
        judged.append(scores >= bar)
        print(
            f"{name}: threshold {bar:.2f}, AUC {roc_auc_score(verdicts[seen], scores[seen]):.2f}, "
            f"kappa {cohen_kappa_score(judged[-1][seen], verdicts[seen]):.2f}"
        )
    kept, passed = np.all(read, axis=0), np.all(judged, axis=0)
    print(f"all three: agree on {(kept == passed)[test].mean():.0%}\n")
    print("| Verses | System | Rewritten | Style | Meaning | Grammar | All three | By the judges |")
    for source, system in sorted({(row["source"], row["system"]) for row in rows}):
        own = test & (column["source"] == source) & (column["system"] == system)
        parts = " | ".join(f"{each[own].mean():.0%}" for each in (changed, *read))
        print(f"| {source} | {system} | {parts} | {share(kept[own])} | {share(passed[own])} |")


if __name__ == "__main__":
    {"sheets": sheets, "label": label, "score": score}[sys.argv[1]](*map(Path, sys.argv[2:]))
