"""Reads a book's file by its format, and refuses the formats that it cannot read."""

from dataclasses import dataclass
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.storage.files import read_text
from fairverse_pipeline.corpus.epub import read_epub, unpacked_author
from fairverse_pipeline.corpus.gutenberg import unwrap
from fairverse_pipeline.corpus.poems import Stanzas, find_poems

_MARKUP = (".epub", ".xhtml", ".html", ".htm")
PLAIN_TEXT = (".txt", ".md")
READABLE = (*PLAIN_TEXT, *_MARKUP)
REFUSED = {
    ".rtf": "Rich Text Format (.rtf)",
    ".doc": "a Word document (.doc)",
    ".docx": "a Word document (.docx)",
    ".odt": "an OpenDocument text (.odt)",
    ".pages": "a Pages document (.pages)",
    ".pdf": "a PDF (.pdf)",
    ".mobi": "a Kindle book (.mobi)",
    ".azw3": "a Kindle book (.azw3)",
}


@dataclass(frozen=True)
class Contents:
    author: str | None
    poems: list[Stanzas]


def read_contents(path: Path) -> Contents:
    suffix = path.suffix.lower()
    if suffix in REFUSED:
        raise _refusal(path, suffix)
    if suffix in _MARKUP:
        return _marked_up(path)
    text = read_text(path)
    # To rename such a file does not convert it.
    if text.lstrip().startswith("{\\rtf"):
        raise _refusal(path, ".rtf")
    body = unwrap(text)
    return Contents(body.author, find_poems(body.body, is_book=body.is_gutenberg))


def _marked_up(path: Path) -> Contents:
    # Plain text needs no extra, and this needs the pipeline's.
    from fairverse_pipeline.corpus.xhtml import poems_in

    if path.suffix.lower() != ".epub":
        return Contents(unpacked_author(path), poems_in(read_text(path)))
    book = read_epub(path)
    return Contents(book.author, [poem for part in book.documents for poem in poems_in(part)])


def _refusal(path: Path, suffix: str) -> InvalidArgument:
    return InvalidArgument(f"{path.name} is {REFUSED[suffix]}; save it as plain text or EPUB")
