"""The openings of the verse benchmark: two lines of a poem, and its true third line."""

import csv
import random
from dataclasses import dataclass
from pathlib import Path

from fairverse.serving.host import cache_folder
from fairverse.storage.files import read_json, write_json
from fairverse_generator.fragments import is_whole, tidy
from fairverse_pipeline.corpus.books import read_books
from fairverse_pipeline.corpus.verses import split_verses

HERE = Path(__file__).parent
_FROM_BOOKS = 20


@dataclass(frozen=True)
class Opening:
    id: str
    split: str
    kind: str
    """`modern` or `classic`, both model-written, or `book`."""
    poet: str
    first: str
    second: str
    true_next: str


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def write_tsv(path: Path, rows: list[dict[str, str]]) -> None:
    lines = [list(rows[0]), *(row.values() for row in rows)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines), encoding="utf-8")


def written_openings(split: str) -> list[Opening]:
    return [Opening(**row) for row in read_tsv(HERE / "openings.tsv") if row["split"] == split]


def book_openings(data: Path) -> list[Opening]:
    """The starts of poems in the books' test split, as a check on the model-written openings.

    The project stores no text of the books, so these are drawn again, the same each time.
    """
    kept = cache_folder("benchmarks") / "book-openings.json"
    if not kept.exists():
        poems = [poem for book in read_books([data / "gutenberg"]) for poem in book.poems]
        test = {verse.poem for verse in split_verses(poems) if verse.split == "test"}
        starts = {
            poem.poet: start
            for poem in random.Random(0).sample(poems, len(poems))
            if poem.id in test
            and len(start := list(map(tidy, poem.stanzas[0][:3]))) == 3
            and all(map(is_whole, start))
        }
        write_json(kept, list(starts.items())[:_FROM_BOOKS])
    return [
        Opening(f"b{number:02}", "test", "book", poet, *lines)
        for number, (poet, lines) in enumerate(read_json(kept), 1)
    ]
