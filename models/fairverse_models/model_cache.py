"""The cache of converted models. Each is checked when it is opened, and made again if damaged."""

import logging
import shutil
import subprocess
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from fairverse.errors import BundleError
from fairverse.storage.files import read_json, write_json
from fairverse_models.spec import ModelSpec

_CHECKSUMS = "checksums.json"
_BLOCK_BYTES = 1024 * 1024

log = logging.getLogger(__name__)


def cached(target: Path, make: Callable[[], None]) -> Path:
    """The folder `target`, which `make` writes if it is not there and whole."""
    # An image comes with its models made, on a file system that has no room for a lock.
    if _is_whole(target):
        return target
    try:
        with FileLock(target.with_suffix(".lock")):
            if not _is_whole(target):
                _discard(target)
                make()
                names = [file.name for file in target.iterdir()]
                write_json(target / _CHECKSUMS, {name: _crc(target / name) for name in names})
    except OSError as error:
        raise BundleError(
            f"the cached model at {target} is missing or damaged, and cannot be made again "
            f"({error.strerror}); set FAIRVERSE_CACHE_DIR to a folder that can be written"
        ) from error
    return target


def convert(module: str, folder: Path, target: Path) -> None:
    """Runs a converter in a process of its own, so that the caller never loads PyTorch."""
    log.info("preparing %s for its first use", ModelSpec.read(folder).base)
    command = [sys.executable, "-m", module, str(folder), str(target)]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise BundleError(ran.stderr.strip().rpartition("\n")[2] or f"cannot prepare {folder}")


def _is_whole(target: Path) -> bool:
    try:
        stored = dict(read_json(target / _CHECKSUMS))
        return bool(stored) and all(_crc(target / name) == crc for name, crc in stored.items())
    except (OSError, ValueError, TypeError):
        return False


def _discard(target: Path) -> None:
    if target.is_dir():
        log.warning("the cached model at %s fails its check, and is made again", target)
        shutil.rmtree(target)
    target.unlink(missing_ok=True)


def _crc(path: Path) -> int:
    """It runs at every start, and guards against accidents only, so it need not be SHA-256."""
    crc = 0
    with path.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            crc = zlib.crc32(block, crc)
    return crc
