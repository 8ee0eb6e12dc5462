"""Text, JSON and JSON Lines files, with atomic writes."""

import codecs
import gzip
import hashlib
import json
import logging
import lzma
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, TextIO

from charset_normalizer import CharsetMatch, from_bytes

from fairverse.errors import InvalidArgument

# Its language statistics are off: they misjudge short files, and UTF-8 with rare characters.
_FIRST_VALID_ENCODING: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "utf_32", "cp1252"],
    "steps": 1,
    "chunk_size": 0,
}
_SAMPLE_BYTES = 4 * 1024 * 1024
GZIP = ".gz"

log = logging.getLogger(__name__)


def read_text(path: Path, encoding: str | None = None) -> str:
    """Reads a file in UTF-8, UTF-16, UTF-32, Windows-1252 or `encoding`, with Unix line ends."""
    return "\n".join(decode(path, encoding).splitlines())


def decode(path: Path, encoding: str | None = None) -> str:
    """A file's text, with its line ends as they are."""
    data = _bytes(path, -1)
    try:
        return data.decode(_codec(encoding)) if encoding else str(_match(path, data, 0))
    except UnicodeDecodeError as error:
        raise InvalidArgument(f"{path}: {_stray_byte(data, str(encoding))}") from error


def open_text(path: Path, encoding: str | None = None, newline: str | None = None) -> TextIO:
    """Streams a large file, in the encoding of its start. Invalid bytes become lone surrogates.

    A file whose name ends in `.gz` is unpacked.
    """
    opener: Any = gzip.open if path.suffix.lower() == GZIP else open
    if not encoding:
        sample = _bytes(path, _SAMPLE_BYTES, opener)
        # In a sample, a stray NUL is one row's fault and not the whole file's.
        encoding = _match(path, sample, len(sample) // 100).encoding
    stream: TextIO = opener(
        path, "rt", encoding=_codec(encoding), errors="surrogateescape", newline=newline
    )
    return stream


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InvalidArgument(
            f'"{encoding}" is not a text encoding; try utf-8, cp1252 or mac-roman'
        ) from error
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name


def _bytes(path: Path, size: int, opener: Any = open) -> bytes:
    try:
        with opener(path, "rb") as stream:
            data = bytearray(stream.read(size))
            # A sample must not end in the middle of a character.
            while not data[-1:].isascii() and (more := stream.read(4)):
                data += more
    except OSError as error:
        raise InvalidArgument(f"cannot read {path}: {error.strerror or error}") from error
    return bytes(data)


def _match(path: Path, data: bytes, most_nuls: int) -> CharsetMatch:
    match = from_bytes(data, **_FIRST_VALID_ENCODING).best()
    if match is None or str(match).count("\0") > most_nuls:
        raise InvalidArgument(
            f"{path} is not a text file, or is damaged: {_stray_byte(data)}; "
            "save it as UTF-8 text, or name its encoding"
        )
    if match.encoding == "cp1252" and not data.isascii():
        _warn_once(
            f"warning: {path} is read as Windows-1252, because {_stray_byte(data)}; "
            "if that is wrong, save it as UTF-8 text, or name its encoding"
        )
    return match


def _stray_byte(data: bytes, encoding: str = "UTF-8") -> str:
    """Says where `data` stops being text in `encoding`."""
    try:
        before, fault = data.decode(encoding).partition("\0")[0], "a NUL"
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, "replace")
        fault = f"the byte 0x{data[error.start]:02X}, which is not {encoding}"
    lines = re.split(r"\r\n?|\n", before)
    return f"line {len(lines)}, column {len(lines[-1]) + 1} has {fault}"


@lru_cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Writes a file or a folder atomically: yields a temporary name, and renames it to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{path.name}")
    previous = path.with_name(f".previous-{path.name}")
    _remove(partial)
    try:
        yield partial
        if path.is_dir() and partial.is_dir():
            _remove(previous)
            path.rename(previous)
        partial.replace(path)
        _remove(previous)
    finally:
        _remove(partial)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _open(path: Path, mode: str) -> IO[str]:
    opener: Any = lzma.open if path.suffix == ".xz" else open
    stream: IO[str] = opener(path, mode, encoding="utf-8", newline="\n")
    return stream


def to_json(value: object, **options: Any) -> str:
    """As `json.dumps`, with null for NaN and infinity, which JSON has no word for."""
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, **options)
    except ValueError:
        finite = json.loads(json.dumps(value, **options), parse_constant=lambda _: None)
        return json.dumps(finite, ensure_ascii=False, **options)


def write_jsonl(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """One JSON object a line, compressed when the name ends in `.xz`."""
    with replacing(path) as partial, _open(partial, "wt") as stream:
        for row in rows:
            stream.write(to_json(row) + "\n")


def read_jsonl(path: Path) -> Iterator[dict[str, Any]]:
    with _open(path, "rt") as stream:
        yield from map(json.loads, stream)


def write_json(path: Path, value: object) -> None:
    with replacing(path) as partial:
        partial.write_text(to_json(value, indent=2) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
