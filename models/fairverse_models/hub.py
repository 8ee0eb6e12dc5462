"""Base models, downloaded once at a pinned revision and then read from the Hugging Face cache."""

import csv
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import snapshot_download
from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

from fairverse.errors import BundleError, Unavailable
from fairverse.storage.files import checksum
from fairverse_models.spec import ADAPTER, ModelSpec

_WEIGHTS = "model.safetensors"
_NEEDED = ["config.json", "tokenizer.json", _WEIGHTS]
_WANTED = [*_NEEDED, "tokenizer_config.json", "special_tokens_map.json", "vocab.*", "merges.txt"]
_MAIN = "main"


class Pin(NamedTuple):
    revision: str
    checksum: str
    """The SHA-256 of that revision's weights."""


@cache
def pins() -> dict[str, Pin]:
    """The base models of Fairverse's own recipes, by name."""
    with Path(__file__).with_name("base_models.tsv").open(encoding="utf-8") as table:
        return {row.pop("name"): Pin(**row) for row in csv.DictReader(table, delimiter="\t")}


def base_folder(name: str, *, progress: bool = False) -> Path:
    """`name` is a folder, or a model on the hub, with `@REVISION` after it if one is wanted.

    A mirror may serve only the main branch, so that stands in for a pin if it has the same weights.
    """
    if Path(name).is_dir():
        return Path(name)
    (enable_progress_bars if progress else disable_progress_bars)()
    repository, _, asked = name.partition("@")
    pin = pins().get(name)
    revisions = [pin.revision, _MAIN] if pin else [asked or _MAIN]
    reason, mismatch = "it has no safetensors weights or no fast tokenizer", ""
    for offline, revision in product((True, False), revisions):
        try:
            found = snapshot_download(
                repository, revision=revision, allow_patterns=_WANTED, local_files_only=offline
            )
        except Exception as error:  # The client's errors share no base class across its versions.
            reason = reason if offline else str(error).partition("\n")[0]
            continue
        folder = Path(found)
        if not all((folder / file).exists() for file in _NEEDED):
            continue
        if not pin or (actual := _checksum(folder)) == pin.checksum:
            return folder
        remedy = (
            "the download is damaged, so delete that file"
            if folder.name == pin.revision
            else f"use a hub that serves revision {pin.revision[:12]}, or train on {name}@main"
        )
        mismatch = mismatch or (
            f"the weights of {name} at {(folder / _WEIGHTS).resolve()} have the checksum "
            f"{actual[:12]}, and should have {pin.checksum[:12]}; {remedy}"
        )
    if mismatch:
        raise BundleError(mismatch)
    raise Unavailable(f"cannot download the base model {name} from huggingface.co: {reason}")


def base_checksum(name: str) -> str:
    return _checksum(base_folder(name))


def checked_base(folder: Path) -> Path:
    """The base of the model stored in `folder`, if it is the one that the model was trained on."""
    spec = ModelSpec.read(folder)
    base = base_folder(spec.base)
    if (folder / ADAPTER).exists() and (actual := _checksum(base)) != spec.base_checksum:
        raise BundleError(
            f"{spec.base} is not the one that {folder} was trained on: the weights in {base} have "
            f"the checksum {actual[:12]}, and not {spec.base_checksum[:12]}; restore them, or "
            "build again"
        )
    return base


def _checksum(base: Path) -> str:
    weights = base / _WEIGHTS
    return _checksum_of_version(weights, weights.stat().st_mtime_ns)


@cache
def _checksum_of_version(weights: Path, _modified: int) -> str:
    return checksum(weights)
