"""How grammatical the changes of diction are, on books of verse.

python benchmarks/transfer/diction.py sheet BOOKS SHEET [--split test] [--seed 0] [--count 100] [--hard]
    Draws rewrites, half in each direction, into a shuffled sheet. Its reader puts 1 under
    `grammatical` if the rewrite has no fault of grammar that the verse has not, and otherwise 0.
python benchmarks/transfer/diction.py score SHEET
python benchmarks/transfer/diction.py restore BOOKS [--split test]
    Needs no reader: makes the poets' archaic lines modern and archaic again, and counts how many of
    their pronouns and verbs come back.

The poets are split in two by a hash of their names. The rules were written against `dev`.
"""

import argparse
import csv
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from fairverse.verse.text import uniform, words
from fairverse_models.intervals import interval
from fairverse_pipeline.corpus.books import read_books
from fairverse_styletransfer.diction.rules import change_diction, paraphrase
from fairverse_styletransfer.guards import is_readable

_SECOND_PERSON = re.compile(r"\b(?:you|ye|thou|thee)\b", re.I)
_THIRD_PERSON = re.compile(r"(?!teeth$|.*tieth$|.*beth$|nazareth$)[a-z]{2,}eth")
_WITH_THOU = re.compile(r"art|wilt|shalt|wert|hast|dost|[a-z]+dst|canst|[a-z]{2,}est")


def verses(books: Path, split: str, seed: int = 0) -> list[str]:
    found = {
        verse: None
        for book in read_books([books])
        if split in ("all", "dev" if uniform("diction", book.poet) < 0.5 else "test")
        for poem in book.poems
        for verse in poem.verses
    }
    return random.Random(seed).sample(list(found), len(found))


def rewritten(verse: str, diction: str) -> str:
    return paraphrase(verse) if diction == "modern" else change_diction(verse, diction).text


def rewrites(lines: list[str], diction: str, hard: bool) -> Iterator[dict[str, str]]:
    """A `hard` rewrite changes a second-person pronoun or a verb in -eth, and not just a word."""
    for verse in lines:
        text = rewritten(verse, diction)
        changed = {*words(verse)} ^ {*words(text)}
        is_hard = any(_SECOND_PERSON.match(w) or _THIRD_PERSON.fullmatch(w) for w in changed)
        if text != verse and is_readable(verse) and (is_hard or not hard):
            yield {"to": diction, "verse": verse, "rewrite": text, "grammatical": ""}


def sheet(args: argparse.Namespace) -> None:
    lines = verses(args.books, args.split, args.seed)
    rows = [
        row
        for half, diction in enumerate(("archaic", "modern"))
        for row in islice(rewrites(lines[half::2], diction, args.hard), (args.count + half) // 2)
    ]
    random.Random(args.seed).shuffle(rows)
    with args.sheet.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, ["to", "verse", "rewrite", "grammatical"], delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)


def score(args: argparse.Namespace) -> None:
    with args.sheet.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    if unread := [at for at, row in enumerate(rows, 2) if row["grammatical"] not in ("0", "1")]:
        raise SystemExit(f"{args.sheet}, line {unread[0]}: write 0 or 1 under `grammatical`")
    for name in ("archaic", "modern", "both"):
        marks = [row["grammatical"] == "1" for row in rows if name in (row["to"], "both")]
        if marks:
            low, high = interval(marks)
            print(f"{name}: {sum(marks)} of {len(marks)} ({low:.0%} to {high:.0%})")


def restore(args: argparse.Namespace) -> None:
    written, restored = Counter[str](), Counter[str]()
    for verse in verses(args.books, args.split):
        own = words(verse)
        if "you" in own or "ye" in own or not (marked := list(_archaic_words(own))):
            continue
        modern = rewritten(verse, "modern")
        left, back = words(modern), Counter(words(rewritten(modern, "archaic")))
        for kind, word in marked:
            written[kind] += 1
            restored[kind] += back[word] > 0 and word not in left
            back[word] -= 1
    for kind, count in sorted(written.items()):
        print(f"{kind}: {restored[kind] / count:.1%} of {count:,}")


def _archaic_words(own: list[str]) -> Iterator[tuple[str, str]]:
    for at, word in enumerate(own):
        if word in ("thou", "thee"):
            yield word, word
        elif _THIRD_PERSON.fullmatch(word):
            yield "a verb in -eth", word
        elif _WITH_THOU.fullmatch(word) and "thou" in own[max(at - 1, 0) : at + 2]:
            yield "a verb beside thou", word


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    for run in (sheet, score, restore):
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        if run is not score:
            command.add_argument("books", type=Path)
            command.add_argument("--split", choices=("dev", "test", "all"), default="test")
        if run is not restore:
            command.add_argument("sheet", type=Path)
        if run is sheet:
            command.add_argument("--seed", type=int, default=0)
            command.add_argument("--count", type=int, default=100)
            command.add_argument("--hard", action="store_true")
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
