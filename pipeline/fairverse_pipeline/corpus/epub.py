"""Opens an EPUB: its author, and its XHTML documents in reading order."""

import posixpath
import zlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from fairverse.errors import InvalidArgument

_MOST_BYTES = 256 * 1024 * 1024
# A RuntimeError is how zipfile asks for a password.
_DAMAGE = (
    BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
    ElementTree.ParseError, LookupError, UnicodeError,
)  # fmt: skip


@dataclass(frozen=True)
class Epub:
    author: str | None
    documents: list[str]


def read_epub(path: Path) -> Epub:
    try:
        with ZipFile(path) as archive:
            container = ElementTree.fromstring(archive.read("META-INF/container.xml"))
            name = container.findall(".//{*}rootfile")[0].attrib["full-path"]
            if archive.getinfo(name).file_size > _MOST_BYTES:
                raise _too_large(path)
            package = ElementTree.fromstring(archive.read(name))
            members = [archive.getinfo(file) for file in _spine(package, posixpath.dirname(name))]
            if sum(member.file_size for member in members) > _MOST_BYTES:
                raise _too_large(path)
            return Epub(
                _author(package), [archive.read(file).decode("utf-8-sig") for file in members]
            )
    except _DAMAGE as error:
        raise InvalidArgument(f"{path} is not an EPUB, or is damaged or locked: {error}") from error


def unpacked_author(document: Path) -> str | None:
    """Of the unpacked EPUB that a document belongs to, as in a repository of Standard Ebooks."""
    for path in (*document.parent.glob("*.opf"), *document.parent.parent.glob("*.opf")):
        try:
            return _author(ElementTree.parse(path).getroot())
        except (ElementTree.ParseError, OSError) as error:
            raise InvalidArgument(f"{path}, which names its poet, is damaged: {error}") from error
    return None


def _spine(package: ElementTree.Element, folder: str) -> list[str]:
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    ordered = (items[ref.get("idref")] for ref in package.iterfind("{*}spine/{*}itemref"))
    return [
        posixpath.normpath(posixpath.join(folder, unquote(item.attrib["href"])))
        for item in ordered
        if "html" in item.get("media-type", "")
    ]


def _author(package: ElementTree.Element) -> str | None:
    return " ".join(package.findtext(".//{*}creator", "").split()) or None


def _too_large(path: Path) -> InvalidArgument:
    return InvalidArgument(f"{path} unpacks to more than {_MOST_BYTES >> 20} MiB of text")
