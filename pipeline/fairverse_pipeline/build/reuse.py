"""Takes from an earlier bundle each model whose recipe and data have not changed."""

import json
import logging
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.storage.bundle import GROUPS, REWRITES, Bundle
from fairverse_pipeline.build.sources import Sources
from fairverse_pipeline.build.stage import Build, Figures, Stage

# The fields of a profile that each stage reads.
_SETTINGS = {
    "corpus": ("verses",),
    "sentiment": ("sentiment",),
    "rewriter": ("rewriter",),
    "joint": ("joint",),
    "examples": ("pairs", "rate", "mitigation"),
    "trunk": ("trunk",),
    "heads": ("heads", "towers", "extra_variants"),
    "generator": ("generator", "verse_model"),
}

log = logging.getLogger(__name__)


def unchanged_stages(build: Build, old: Bundle) -> set[str]:
    """Those that would be trained from the same data, seed and settings as they were for `old`."""
    sources = build.sources
    if old.recipe["seed"] != build.seed:
        log.warning("%s was built with another seed, so nothing is reused", old.path)
        return set()
    before, now = old.recipe.get("settings", {}), json.loads(json.dumps(asdict(build.profile)))
    changed = {
        stage
        for stage, fields in _SETTINGS.items()
        if any(_set(before.get(name)) != _set(now[name]) for name in fields)
    }
    data = old.recipe.get("data", {})
    # A model that has read about a group cannot hold it out.
    held_out = {group.name for group in old.detector.groups if group.held_out}
    if data.get("books") != sources.books_checksum or any(
        group.name not in held_out for group in build.held_out
    ):
        changed.add("corpus")
    if (sources.data or sources.labelled) and data.get("labels") != sources.labels_checksum:
        changed.add("sentiment")
    if old.checksums[GROUPS] != sources.groups_checksum:
        changed.add("examples")
    for added, stage in (("added_poets", "generator"), ("added_styles", "joint")):
        if sources.data and old.recipe.get(added):
            log.warning("the %s of %s must be added again", added.replace("_", " "), old.path)
            changed.add(stage)
    if not sources.data:
        changed -= taken_as_they_are(sources)
    return {
        name for name in _SETTINGS if name in build.stages and changed.isdisjoint(build.plan(name))
    }


def taken_as_they_are(sources: Sources) -> set[str]:
    """The models that a build with no books cannot train, and takes whatever their recipe."""
    return {
        "rewriter",
        "joint",
        "generator",
        *(() if sources.labelled else ("sentiment",)),
        *(() if sources.pairs else ("trunk", "heads")),
    }


def _set(setting: object) -> object:
    """Without what is off or empty, as is a setting that an older release did not have."""
    if isinstance(setting, dict):
        return {name: _set(value) for name, value in setting.items() if value} or None
    return setting or None


def reuse(build: Build, old: Bundle, places: Mapping[str, str]) -> dict[str, Figures]:
    """Puts the unchanged models in their stages' folders. Gives the figures of the stages that
    then need not run. `places` says where each stage's model is in a bundle."""
    unchanged = unchanged_stages(build, old)
    reused = {name: old.figures.get(name, {}) for name in unchanged if name in places}
    for name in reused:
        log.info("%s: taken from %s", name, old.path)
        copy_model(old, places[name], places, build.folder(name))
    if "heads" in reused:
        reused |= {"examples": old.figures.get("examples", {}), "measure": measured(old)}
    return reused


def measured(old: Bundle) -> Figures:
    """The `measure` stage's figures, which a manifest holds at its top level."""
    return {name: old.figures[name] for name in ("recall", "pairs") if name in old.figures}


def kept_pool(build: Build, old: Bundle, places: Mapping[str, str]) -> dict[str, Stage]:
    """Stages that copy the pool of `old`, in place of those that make it.

    Its stored rewrites are copied too, unless the rewriter or the policy has changed.
    """
    unchanged = unchanged_stages(build, old)
    if stale := ({"sentiment", "trunk"} & build.stages.keys()) - unchanged:
        raise InvalidArgument(
            f"the pool of {old.path} cannot be kept, because it depends on stages that "
            f"would change: {', '.join(sorted(stale))}"
        )
    if old.recipe.get("added_poets"):
        raise InvalidArgument(
            f"the pool of {old.path} cannot be kept, because it holds added poets; "
            "start from the bundle that they were added to, and add them again"
        )

    def pool(_: Build, folder: Path) -> Figures:
        copy_model(old, places["pool"], places, folder)
        return {"kept_from": old.id, **old.figures.get("pool", {})}

    def rewrites(_: Build, folder: Path) -> Figures:
        shutil.copyfile(old.path / REWRITES, folder / REWRITES)
        return dict(old.figures.get("precomputed", {}))

    stages = {"pool": Stage(pool, (), lambda _: old.id)}
    if "examples" in unchanged:
        stages["precomputed"] = Stage(rewrites, (), lambda _: old.id)
    return stages


def copy_model(old: Bundle, place: str, places: Mapping[str, str], folder: Path) -> None:
    """The files under `place`, less those of other stages' models that lie within it."""
    inner = tuple(f"{other}/" for other in places.values() if other.startswith(f"{place}/"))
    (folder / "model").mkdir(parents=True, exist_ok=True)
    for file in old.checksums:
        if file.startswith(f"{place}/") and not file.startswith(inner):
            target = folder / "model" / file.removeprefix(f"{place}/")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(old.path / file, target)
