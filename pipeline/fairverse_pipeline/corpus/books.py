"""Reads files into poems, with a report for each file, and removes duplicates."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.storage.tables import read_table
from fairverse.verse.text import fingerprint
from fairverse_pipeline.corpus.formats import PLAIN_TEXT, READABLE, REFUSED, read_contents
from fairverse_pipeline.corpus.poems import Stanzas

CATALOGUE = "books.tsv"


@dataclass(frozen=True)
class Poem:
    id: str
    poet: str
    stanzas: Stanzas

    @property
    def verses(self) -> list[str]:
        return [verse for stanza in self.stanzas for verse in stanza]


@dataclass
class Book:
    path: Path
    poet: str
    poems: list[Poem] = field(default_factory=list)
    reprinted: int = 0
    """Poems left out because another book, or this one, prints them too."""
    problem: str = ""
    """Why no poem was taken from it."""


def read_books(paths: Iterable[Path], poet: str | None = None) -> list[Book]:
    """Every text, EPUB and XHTML file under `paths`, with each poem kept once.

    The poet is `poet`, or else the one in a `books.tsv` beside the file, in the book's header,
    or in the name of the file's folder.
    """
    files = list(
        dict.fromkeys(file for path in paths for file in _files(path, (*READABLE, *REFUSED)))
    )
    catalogues = {folder: _catalogue(folder) for folder in {file.parent for file in files}}
    stems: Counter[str] = Counter()
    books = []
    for file in files:
        stems[file.stem] += 1
        name = file.stem if stems[file.stem] == 1 else f"{file.stem}~{stems[file.stem]}"
        books.append(_read(file, name, poet or catalogues[file.parent].get(file.name.lower())))
    _drop_reprints(books)
    return books


def text_files(path: Path) -> Iterator[Path]:
    """Those of plain text."""
    return _files(path, PLAIN_TEXT)


def _files(path: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    if not path.exists():
        raise InvalidArgument(f"{path} does not exist")
    if not path.is_dir():
        yield path.resolve()
        return
    for file in sorted(path.rglob("*")):
        if file.suffix.lower() in suffixes and file.is_file() and not file.name.startswith("."):
            yield file.resolve()


def _catalogue(folder: Path) -> dict[str, str]:
    if not (folder / CATALOGUE).exists():
        return {}
    rows = read_table(folder / CATALOGUE, ["file", "poet"])
    return {row["file"].lower(): row["poet"] for _, row in rows}


def _read(path: Path, name: str, poet: str | None) -> Book:
    folder = re.sub(r"[_\s]+", " ", path.parent.name)
    try:
        text = read_contents(path)
    except InvalidArgument as error:
        return Book(path, poet or folder, problem=str(error))
    poet = poet or text.author or folder
    poems = [
        Poem(f"{name}:{number}", poet, stanzas) for number, stanzas in enumerate(text.poems, 1)
    ]
    return Book(path, poet, poems, problem="" if poems else "no verse was found in it")


def _drop_reprints(books: list[Book]) -> None:
    """Drops near-duplicates: poems that share half of their verse pairs with those already seen.

    Long poems go first: an extract is then dropped for the whole, and not the other way round.
    """
    seen: set[tuple[str, str]] = set()
    reprints: set[str] = set()
    for poem in sorted((p for book in books for p in book.poems), key=lambda p: -len(p.verses)):
        pairs = set(pairwise(map(fingerprint, poem.verses)))
        if 2 * len(pairs & seen) >= len(pairs):
            reprints.add(poem.id)
        seen |= pairs
    for book in books:
        kept = [poem for poem in book.poems if poem.id not in reprints]
        book.reprinted = len(book.poems) - len(kept)
        if book.reprinted and not kept:
            book.problem = "other files print all of its poems"
        book.poems = kept
