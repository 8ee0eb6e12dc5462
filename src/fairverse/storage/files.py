"""Text, JSON and JSON Lines files, with atomic writes."""

import codecs
import hashlib
import json
import lzma
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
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


def read_text(path: Path) -> str:
    """Reads a file in UTF-8, UTF-16, UTF-32 or Windows-1252, and gives it Unix line ends."""
    return "\n".join(str(_decoded(path, -1)).splitlines())


def open_text(path: Path, encoding: str | None = None) -> TextIO:
    """Streams a large file, in the encoding of its start. Invalid bytes become lone surrogates."""
    found = encoding or _decoded(path, _SAMPLE_BYTES).encoding
    try:
        name = codecs.lookup(found).name
        return path.open(
            encoding="utf-8-sig" if name == "utf-8" else name, errors="surrogateescape"
        )
    except LookupError as error:
        raise InvalidArgument(f'"{found}" is not a text encoding; try utf-8 or cp1252') from error


def _decoded(path: Path, size: int) -> CharsetMatch:
    try:
        with path.open("rb") as stream:
            data = bytearray(stream.read(size))
            # A sample must not end in the middle of a character.
            while not data[-1:].isascii() and (more := stream.read(4)):
                data += more
    except OSError as error:
        raise InvalidArgument(f"cannot read {path}: {error.strerror}") from error
    match = from_bytes(bytes(data), **_FIRST_VALID_ENCODING).best()
    # In a sample, a stray NUL is one row's fault and not the whole file's.
    if match is None or str(match).count("\0") > (0 if size < 0 else len(data) // 100):
        raise InvalidArgument(f"{path} is not a text file; save it as UTF-8 text")
    return match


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


def write_jsonl(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """One JSON object a line, compressed when the name ends in `.xz`."""
    with replacing(path) as partial, _open(partial, "wt") as stream:
        for row in rows:
            stream.write(json.dumps(row, ensure_ascii=False) + "\n")


def read_jsonl(path: Path) -> Iterator[dict[str, Any]]:
    with _open(path, "rt") as stream:
        yield from map(json.loads, stream)


def write_json(path: Path, value: object) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
