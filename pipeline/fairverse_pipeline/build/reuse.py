"""Takes from an earlier bundle each model whose recipe and data have not changed."""

import json
import logging
import shutil
from collections.abc import Mapping
from dataclasses import asdict

from fairverse.storage.bundle import GROUPS, Bundle
from fairverse_pipeline.build.stage import Build, Figures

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
    data = {"books": sources.books_checksum, "labels": sources.labels_checksum}
    if (old.recipe.get("data"), old.recipe["seed"], old.checksums[GROUPS]) != (
        data,
        build.seed,
        sources.groups_checksum,
    ):
        log.warning("%s was built from other data, groups or seed, so nothing is reused", old.path)
        return set()
    before, now = old.recipe.get("settings", {}), json.loads(json.dumps(asdict(build.profile)))
    changed = {
        stage
        for stage, fields in _SETTINGS.items()
        if any((before.get(name) or None) != (now[name] or None) for name in fields)
    }
    for added, stage in (("added_poets", "generator"), ("added_styles", "joint")):
        if old.recipe.get(added):
            log.warning("the %s of %s must be added again", added.replace("_", " "), old.path)
            changed.add(stage)
    return {
        name for name in _SETTINGS if name in build.stages and changed.isdisjoint(build.plan(name))
    }


def reuse(build: Build, old: Bundle, places: Mapping[str, str]) -> dict[str, Figures]:
    """Puts the unchanged models in their stages' folders. Gives the figures of the stages that
    then need not run. `places` says where each stage's model is in a bundle."""
    unchanged = unchanged_stages(build, old)
    reused = {name: old.figures.get(name, {}) for name in unchanged if name in places}
    for name in reused:
        log.info("%s: taken from %s", name, old.path)
        inner = tuple(f"{p}/" for p in places.values() if p.startswith(f"{places[name]}/"))
        for file in old.checksums:
            if file.startswith(f"{places[name]}/") and not file.startswith(inner):
                target = build.folder(name) / "model" / file.removeprefix(f"{places[name]}/")
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(old.path / file, target)
    if "heads" in reused:
        measured = {name: old.figures[name] for name in ("recall", "pairs") if name in old.figures}
        reused |= {"examples": old.figures.get("examples", {}), "measure": measured}
    return reused
