"""Fetches a bundle from wherever fsspec reads: HTTPS, S3, a volume, or an archive on one of those."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

import fsspec

from fairverse.errors import BundleError, InvalidArgument, Unavailable
from fairverse.storage.bundle import MANIFEST, Bundle, check_replaceable
from fairverse.storage.files import read_json, replacing

_ARCHIVES = {".zip": "zip", ".tar": "tar", ".tgz": "tar", ".tar.gz": "tar"}


def fetch_bundle(uri: str, out: Path) -> Bundle:
    """`uri` is the bundle's folder or an archive of it, and may end in `#` and the id it must have.

    Only what the manifest lists is read, so a web server need not list the folder. `out` is
    replaced only by a whole bundle whose checksums hold.
    """
    source, _, expected = uri.partition("#")
    check_replaceable(out)
    with replacing(out) as partial:
        partial.mkdir(exist_ok=True)
        try:
            _copy(source, partial)
        except (BundleError, ModuleNotFoundError):
            raise
        except FileNotFoundError as error:
            raise BundleError(
                f"there is no whole bundle at {source}: {error} is missing"
            ) from error
        except ValueError as error:
            raise InvalidArgument(f"{source} cannot be read as a bundle: {error}") from error
        # Each of fsspec's back ends raises its own library's errors.
        except Exception as error:
            raise Unavailable(f"{source} cannot be read: {error!r}") from error
        try:
            found = Bundle.open(partial)
        except BundleError as error:
            raise BundleError(str(error).replace(str(partial), source)) from error
        if expected and found.id != expected:
            raise BundleError(f"the bundle at {source} is {found.id}, and not {expected}")
    return replace(found, path=out)


def _copy(source: str, out: Path) -> None:
    name = source.partition("?")[0].lower()
    kind = next((kind for suffix, kind in _ARCHIVES.items() if name.endswith(suffix)), None)
    if kind:
        # Archives are read out of order, and a web server may not serve ranges.
        options = {"tar": {"compression": "gzip"}} if name.endswith("gz") else {}
        files, _ = fsspec.url_to_fs(f"{kind}://::simplecache::{source}", **options)
        manifests = [path for path in files.find("") if PurePosixPath(path).name == MANIFEST]
        root = min(manifests, key=len, default=MANIFEST).removesuffix(MANIFEST)
    else:
        files, root = fsspec.url_to_fs(source.rstrip("/").removesuffix(f"/{MANIFEST}"))
        root += "/"
    files.get_file(root + MANIFEST, str(out / MANIFEST))
    try:
        names = list(read_json(out / MANIFEST)["checksums"])
    except (ValueError, KeyError, TypeError) as error:
        raise BundleError(f"the {MANIFEST} at {source} is not a bundle's") from error
    for name in names:
        if not (out / name).resolve().is_relative_to(out.resolve()):
            raise BundleError(f"the {MANIFEST} at {source} lists a file outside the bundle")
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        files.get_file(root + name, str(out / name))
