"""What earlier releases offered and stored, and the scripts that recorded it."""

import io
import os
import subprocess
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

RELEASED = Path(__file__).parent
FILES = RELEASED / "files"


@contextmanager
def checkout(commit: str) -> Iterator[Path]:
    archive = subprocess.check_output(["git", "archive", commit], cwd=RELEASED.parent.parent)
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        yield Path(folder)


def packages(root: Path) -> list[Path]:
    patterns = ("*/fairverse*/__init__.py", "services/*/fairverse*/__init__.py")
    return sorted(found.parent for pattern in patterns for found in root.glob(pattern))


def environment(root: Path) -> dict[str, str]:
    """Makes a Python process import the checkout at `root` in place of the installed code."""
    paths = [*(package.parent for package in packages(root)), RELEASED.parent]
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
