"""The data that a build reads: a folder of the user's, or the public sets, downloaded once."""

import hashlib
import shutil
import urllib.request
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path

from fairverse.errors import InvalidArgument, Unavailable
from fairverse.serving.host import cache_folder
from fairverse.storage.files import checksum, replacing
from fairverse.storage.progress import track
from fairverse.storage.tables import read_table
from fairverse_pipeline.corpus.books import CATALOGUE

BOOK_URL = "https://www.gutenberg.org/cache/epub/{ebook}/pg{ebook}.txt"
LABELS_URL = (
    "https://raw.githubusercontent.com/google-research-datasets/poem-sentiment/master/data/{name}"
)
LABEL_FILES = ("train.tsv", "dev.tsv", "test.tsv")


@dataclass(frozen=True)
class Sources:
    data: Path
    groups: Path
    """The groups file, which the bundle will carry."""

    def __post_init__(self) -> None:
        for path in (self.books, *(self.labels / name for name in LABEL_FILES)):
            if not path.exists():
                raise InvalidArgument(
                    f"{path} is missing; a data folder holds gutenberg/ with the books, "
                    f"and poem-sentiment/ with {', '.join(LABEL_FILES)}"
                )

    @property
    def books(self) -> Path:
        return self.data / "gutenberg"

    @property
    def labels(self) -> Path:
        return self.data / "poem-sentiment"

    @cached_property
    def books_checksum(self) -> str:
        return _folder_checksum(self.books)

    @cached_property
    def labels_checksum(self) -> str:
        return _folder_checksum(self.labels)

    @cached_property
    def groups_checksum(self) -> str:
        return checksum(self.groups)


def _folder_checksum(folder: Path) -> str:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    listing = [(path.relative_to(folder).as_posix(), checksum(path)) for path in paths]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


def download(book_url: str = BOOK_URL, labels_url: str = LABELS_URL) -> Path:
    """A data folder in the user's cache. A file that is already there is not fetched again."""
    data = cache_folder("data")
    catalogue = Path(str(files("fairverse_pipeline") / "build" / CATALOGUE))
    wanted = {
        data / "gutenberg" / row["file"]: book_url.format(ebook=row["ebook"])
        for _, row in read_table(catalogue, ["ebook", "file"])
    } | {data / "poem-sentiment" / name: labels_url.format(name=name) for name in LABEL_FILES}
    for path, url in track([item for item in wanted.items() if not item[0].exists()], "download"):
        try:
            with urllib.request.urlopen(url, timeout=60) as reply, replacing(path) as partial:
                partial.write_bytes(reply.read())
        except OSError as error:
            raise Unavailable(
                f"cannot download {url} ({error}); try again, or pass --data"
            ) from error
    shutil.copyfile(catalogue, data / "gutenberg" / CATALOGUE)
    return data
