"""Reading what users saved, and writing so that a kill never leaves half a file."""

import codecs
import hashlib
import json
import lzma
import math
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from charset_normalizer import CharsetMatch, from_bytes

from fairverse.errors import InvalidArgument

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE_BYTES = 4 * 1024 * 1024


def read_text(path: Path) -> str:
    """A text file in any encoding that English is saved in, with Unix line ends."""
    return "\n".join(str(_decoded(path, -1)).splitlines())


def open_text(path: Path, encoding: str | None = None) -> TextIO:
    """For a file too large to hold. Bytes that do not suit its encoding become lone surrogates."""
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
            data = stream.read(size)
            # A sample must not end in the middle of a character.
            while not data[-1:].isascii() and (more := stream.read(4)):
                data += more
    except OSError as error:
        raise InvalidArgument(f"cannot read {path}: {error.strerror}") from error
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    # Bytes are not valid UTF-8 by chance, however odd the text that they spell.
    match = next(
        (m for m in matches if m.encoding == "utf_8" and m.multi_byte_usage), matches.best()
    )
    # In a sample, a stray NUL is one row's fault and not the whole file's.
    if match is None or str(match).count("\0") > (0 if size < 0 else len(data) // 100):
        raise InvalidArgument(f"{path} is not a text file; save it as UTF-8 text")
    return match


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary name for a file or a folder, which becomes `path` when the block ends."""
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
