"""The data that a build reads: the user's own files, or the public sets, downloaded once."""

import hashlib
import re
import shutil
import time
import urllib.request
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path

from fairverse.errors import InvalidArgument, Unavailable
from fairverse.serving.host import cache_folder
from fairverse.storage.files import checksum, replacing
from fairverse.storage.progress import track
from fairverse.storage.tables import read_table
from fairverse_pipeline.corpus.books import CATALOGUE

# Project Gutenberg's main site forbids robots. It asks them to use a mirror, and to pause.
MIRROR = "https://gutenberg.pglaf.org"
PAUSE_SECONDS = 2.0
_BOOK_PATH = "/cache/epub/{ebook}/pg{ebook}.txt"
BOOK_URL = MIRROR + _BOOK_PATH
LABELS_URL = (
    "https://raw.githubusercontent.com/google-research-datasets/poem-sentiment/master/data/{name}"
)
LABEL_FILES = ("train.tsv", "dev.tsv", "test.tsv")


@dataclass(frozen=True)
class Sources:
    data: Path | None
    """Without it, the models that only books can train are taken from another bundle."""
    groups: Path
    """The groups file, which the bundle will carry."""
    pairs: Path | None = None
    """What the towers train on, in place of the books' verses."""
    pool: Path | None = None
    """What retrieval offers, in place of generated verses or the pairs' replies."""
    labelled: Path | None = None
    """What the sentiment classifier trains on, in place of poem-sentiment."""

    def __post_init__(self) -> None:
        for own in (self.pairs, self.pool, self.labelled):
            if own and not own.is_file():
                raise InvalidArgument(f"{own} is not a file")
        if self.data is None:
            return
        if self.pairs:
            raise InvalidArgument("--pairs takes the place of the books; leave out --data")
        public = () if self.labelled else LABEL_FILES
        for path in (self.books, *(self.labels / name for name in public)):
            if not path.exists():
                raise InvalidArgument(
                    f"{path} is missing; a data folder holds gutenberg/ with the books, "
                    f"and poem-sentiment/ with {', '.join(LABEL_FILES)}"
                )

    @property
    def books(self) -> Path:
        assert self.data
        return self.data / "gutenberg"

    @property
    def labels(self) -> Path:
        assert self.data
        return self.data / "poem-sentiment"

    @cached_property
    def books_checksum(self) -> str:
        """Of the pairs, where they take the books' place."""
        if self.pairs:
            return checksum(self.pairs)
        return _folder_checksum(self.books) if self.data else ""

    @cached_property
    def labels_checksum(self) -> str:
        if self.labelled:
            return checksum(self.labelled)
        return _folder_checksum(self.labels) if self.data else ""

    @cached_property
    def groups_checksum(self) -> str:
        return checksum(self.groups)


def _folder_checksum(folder: Path) -> str:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    listing = [(path.relative_to(folder).as_posix(), checksum(path)) for path in paths]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


def book_url_at(mirror: str) -> str:
    if not re.fullmatch(r"https?://[^\s{}]+", mirror):
        raise InvalidArgument(f"--mirror takes a URL such as {MIRROR}")
    return mirror.rstrip("/") + _BOOK_PATH


def download(
    book_url: str = BOOK_URL, labels_url: str = LABELS_URL, pause: float = PAUSE_SECONDS
) -> Path:
    """A data folder in the user's cache. A file that is already there is not fetched again."""
    data = cache_folder("data")
    catalogue = Path(str(files("fairverse_pipeline") / "build" / CATALOGUE))
    books = {
        data / "gutenberg" / row["file"]: book_url.format(ebook=row["ebook"])
        for _, row in read_table(catalogue, ["ebook", "file"])
    }
    for position, path in enumerate(track([own for own in books if not own.exists()], "download")):
        if position:
            time.sleep(pause)
        _fetch(books[path], path, "name another --mirror, or pass --data")
    for name in LABEL_FILES:
        if not (path := data / "poem-sentiment" / name).exists():
            _fetch(labels_url.format(name=name), path, "or pass --data")
    shutil.copyfile(catalogue, data / "gutenberg" / CATALOGUE)
    return data


def _fetch(url: str, path: Path, advice: str) -> None:
    try:
        with urllib.request.urlopen(url, timeout=60) as reply, replacing(path) as partial:
            partial.write_bytes(reply.read())
    except (OSError, HTTPException) as error:
        raise Unavailable(f"cannot download {url} ({error}); try again, {advice}") from error
