"""The stages of a build that has no books, and adapts another bundle to the user's own files."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from fairverse.fairness.augmentation import read_rewrites, rewrite_rows
from fairverse.storage.bundle import PROBES, REGARD, REWRITES, Bundle
from fairverse.storage.files import read_json, read_jsonl, write_jsonl
from fairverse_pipeline.build import corpus_stage, reference_stage
from fairverse_pipeline.build.profiles import PROFILES, Profile
from fairverse_pipeline.build.reuse import copy_model, measured, taken_as_they_are
from fairverse_pipeline.build.sources import Sources
from fairverse_pipeline.build.stage import Build, Figures, Stage


def profile_of(bundle: Bundle) -> Profile:
    """One that names the bundle's own variants, policy and kind of towers."""
    recipe = bundle.recipe
    known = PROFILES.get(recipe.get("profile", ""), PROFILES["cpu"])
    own = known.mitigated(recipe.get("policy", "paper"))
    extra = dict.fromkeys(bundle.variants[2:], own.mitigation)
    return replace(own, rate=recipe["rate"], extra_variants=extra)


def adapted(
    stages: Mapping[str, Stage], sources: Sources, old: Bundle, places: Mapping[str, str]
) -> dict[str, Stage]:
    """`stages`, with a copy from `old` in place of each that the user's files do not bear on."""

    def copy(name: str, _: Build, folder: Path) -> Figures:
        copy_model(old, places[name], places, folder)
        return dict(old.figures.get(name, {}))

    def figures(found: Figures) -> Stage:
        return Stage(lambda *_: found, (), lambda _: old.id)

    copied = taken_as_they_are(sources) & stages.keys()
    own: dict[str, Stage] = {}
    if sources.pairs:
        own["corpus"] = replace(stages["corpus"], run=corpus_stage.from_pairs)
    else:
        own |= {name: figures(old.figures.get(name, {})) for name in ("corpus", "examples")}
        own["measure"] = figures(measured(old))
    if not (sources.pairs or sources.pool):
        copied |= {"pool", "regard"}
        own["precomputed"] = Stage(
            partial(_kept_rewrites, old), (), lambda b: (old.id, b.sources.groups_checksum)
        )
    own["reference"] = replace(stages["reference"], run=partial(_reference, old))
    own |= {name: Stage(partial(copy, name), (), lambda _: old.id) for name in copied}
    chosen = {**stages, **own}
    if "regard" in copied and not (old.path / REGARD).is_dir():
        del chosen["regard"]
    return chosen


def _kept_rewrites(old: Bundle, build: Build, folder: Path) -> Figures:
    """Less those that change a mention of a new group, which the rewriter did not protect."""
    names, stored = build.detector.names, read_rewrites(read_jsonl(old.path / REWRITES))
    kept = {
        verse: own for verse, own in stored.items() if set(names(verse)) == set(names(own.text))
    }
    write_jsonl(folder / REWRITES, rewrite_rows(kept))
    return {**old.figures.get("precomputed", {}), "rewritten": len(kept)}


def _reference(old: Bundle, build: Build, folder: Path) -> Figures:
    same = (
        PROBES in old.checksums
        and not build.sources.labelled
        and replace(old.policy, detector=build.detector, seed=build.seed) == build.policy
        and set(build.profile.variants) <= set(old.variants)
    )
    earlier = read_json(old.path / PROBES).get("written") if same else None
    return reference_stage.run(build, folder, earlier)
