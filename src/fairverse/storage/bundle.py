"""A bundle: one folder with all that the services load, and a manifest that vouches for it."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import metadata, resources
from pathlib import Path
from typing import Any

from fairverse.errors import BundleError, InvalidArgument
from fairverse.fairness.augmentation import Policy
from fairverse.fairness.groups import read_groups
from fairverse.fairness.mentions import Detector
from fairverse.serving.settings import STARTER
from fairverse.storage.files import checksum, read_json, write_json
from fairverse.verse.rewrite import STYLES

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
GROUPS = "groups.tsv"
PROBES = "probes.json"
REWRITES = "rewrites.jsonl.xz"
REGARD = "regard"
_POOL = "retrieval/pool.jsonl.xz"
_DATA = Path(str(resources.files("fairverse") / "data"))
SHIPPED_REGARD = _DATA / REGARD
"""The regard model owes nothing to a bundle's books, so one comes with the package."""
# The pool whose codes it holds. An image puts its own bundle at STARTER, so that cannot be asked.
_SHIPPED_POOL = "7c8eed97aedeeda32e1f477382b2c72452201159b954fa1af386a08d9da54353"
VARIANTS = ("baseline", "augmented")
"""Those of a bundle whose recipe lists none."""

# The files that decide each service's answers.
_PARTS = {
    "sentiment": ("sentiment/", f"{REGARD}/", GROUPS),
    "styletransfer": ("styletransfer/", "sentiment/", GROUPS),
    "retrieval": ("retrieval/", f"{REGARD}/", GROUPS),
    "generator": ("generator/", GROUPS),
}
_REQUIRED = ("sentiment/", "styletransfer/", "retrieval/", GROUPS, REWRITES)


@dataclass(frozen=True)
class Bundle:
    path: Path
    checksums: Mapping[str, str]
    recipe: Mapping[str, Any]
    figures: Mapping[str, Any]

    @classmethod
    def open(cls, path: Path = STARTER) -> "Bundle":
        """Checks every file against the manifest."""
        if not (path / MANIFEST).is_file():
            raise BundleError(f"there is no bundle at {path}; make one with `fairverse build`")
        try:
            manifest = read_json(path / MANIFEST)
            if manifest["format"] > FORMAT_VERSION:
                raise BundleError(
                    f"the bundle at {path} is from a newer Fairverse; upgrade to use it"
                )
            checksums, recipe = dict(manifest["checksums"]), dict(manifest["recipe"])
            bundle = cls(path, checksums, recipe, manifest["figures"])
        except (ValueError, KeyError, TypeError) as error:
            raise _damaged(path, f"{MANIFEST} cannot be read") from error
        for prefix in _REQUIRED:
            if not any(name.startswith(prefix) for name in bundle.checksums):
                raise _damaged(path, f"{MANIFEST} does not list {prefix}")
        variants = bundle.recipe.get("variants", list(VARIANTS))
        if not (variants and isinstance(variants, list) and set(map(type, variants)) == {str}):
            raise _damaged(path, "the recipe's variants are not a list of names")
        for name, expected in bundle.checksums.items():
            if not (path / name).is_file():
                raise _damaged(path, f"{name} is missing")
            if checksum(path / name) != expected:
                raise _damaged(path, f"{name} does not match its checksum")
        return bundle

    @cached_property
    def id(self) -> str:
        return _digest(sorted(self.checksums.items()))

    def model_id(self, service: str) -> str:
        """A digest of all that decides a service's answers. Every cache key starts with it.

        That is its files here, the styles that the recipe adds, and the release's code and data.
        """
        parts = sorted(row for row in self.checksums.items() if row[0].startswith(_PARTS[service]))
        styles = self.styles if service == "styletransfer" else None
        return _digest([service, parts, styles, _release()])

    @property
    def variants(self) -> tuple[str, ...]:
        """The sets of towers that it holds, by name."""
        return tuple(self.recipe.get("variants", VARIANTS))

    @property
    def regard(self) -> Path:
        """The folder of its regard model. A bundle that has none borrows the package's."""
        return self.path / REGARD if f"{REGARD}/model.json" in self.checksums else SHIPPED_REGARD

    @cached_property
    def has_pool_codes(self) -> bool:
        """Whether its regard model has read its pool. The package's has read the starter's."""
        return self.regard != SHIPPED_REGARD or self.checksums.get(_POOL) == _SHIPPED_POOL

    @property
    def can_write(self) -> bool:
        """Before format 3, `generator/` holds a model that can only write a pool."""
        return "generator/poets.json" in self.checksums

    def check_can_write(self) -> None:
        if not self.can_write:
            raise BundleError(
                "this bundle has no generator that can write for a poem; "
                "run `fairverse build --from OLD --out NEW` and serve the new one"
            )

    @cached_property
    def detector(self) -> Detector:
        return Detector(read_groups(self.path / GROUPS))

    @cached_property
    def policy(self) -> Policy:
        """What it was built with. Format 1 names none, and knows only the paper's."""
        named = Policy.named(self.recipe.get("policy", "paper"), self.detector, self.recipe["seed"])
        return replace(named, rate=self.recipe["rate"])

    @property
    def styles(self) -> dict[str, Sequence[str]]:
        """The values of each style that `Transfer` knows."""
        return {**STYLES, **self.recipe.get("added_styles", {})}

    def copy_files(self, out: Path) -> None:
        """All but the manifest, and nothing that the manifest does not list."""
        for name in self.checksums:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path / name, out / name)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


@cache
def _release() -> list[str]:
    """The code's version, and the checksums of the lists, dictionary and model that it ships."""
    shipped = sorted(file for file in _DATA.iterdir() if file.suffix in (".txt", ".tsv", ".xz"))
    shipped += sorted(SHIPPED_REGARD.iterdir())
    return [metadata.version("fairverse"), *map(checksum, shipped)]


def _damaged(path: Path, reason: str) -> BundleError:
    return BundleError(f"the bundle at {path} is damaged: {reason}; copy or build it again")


def check_replaceable(path: Path) -> None:
    """Writing a bundle replaces a folder whole, so it must not be one that holds anything else."""
    if path.is_file() or (path.is_dir() and any(path.iterdir()) and not _has_manifest(path)):
        raise BundleError(f"{path} exists and is not a bundle; choose another place or remove it")


def check_copy(bundle: Bundle, out: Path) -> None:
    if out.resolve().is_relative_to(bundle.path.resolve()):
        raise InvalidArgument("--out must be outside the bundle that is copied")
    check_replaceable(out)


def _has_manifest(path: Path) -> bool:
    try:
        return {"format", "checksums", "recipe"} <= set(read_json(path / MANIFEST))
    except (OSError, ValueError, TypeError):
        return False


def write_manifest(path: Path, recipe: Mapping[str, Any], figures: Mapping[str, Any]) -> None:
    files = sorted(file for file in path.rglob("*") if file.is_file() and file != path / MANIFEST)
    checksums = {file.relative_to(path).as_posix(): checksum(file) for file in files}
    manifest = {
        "format": FORMAT_VERSION,
        "recipe": recipe,
        "figures": figures,
        "checksums": checksums,
    }
    write_json(path / MANIFEST, manifest)
