"""The stages of a build, and the last of them, which puts the bundle together."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path

from fairverse.bundle import GROUPS, REWRITES, check_replaceable, write_manifest
from fairverse.errors import InvalidArgument
from fairverse.files import replacing
from fairverse_pipeline.build import (
    corpus_stage,
    measure_stage,
    pool_stages,
    rewrite_stages,
    sentiment_stages,
    tower_stages,
)
from fairverse_pipeline.build.profiles import Profile
from fairverse_pipeline.build.sources import Sources
from fairverse_pipeline.build.stage import Build, Stage

STAGES = {
    "corpus": Stage(corpus_stage.run, (), lambda b: (b.sources.books_checksum, b.profile.verses)),
    "sentiment": Stage(
        sentiment_stages.sentiment,
        ("corpus",),
        lambda b: (b.profile.sentiment, b.sources.labels_checksum, b.sources.groups_checksum),
    ),
    "labels": Stage(sentiment_stages.labels, ("sentiment",), lambda b: None),
    "rewriter": Stage(rewrite_stages.rewriter, ("labels",), lambda b: b.profile.rewriter),
    "examples": Stage(
        rewrite_stages.examples, ("rewriter",), lambda b: (b.profile.pairs, b.profile.rate)
    ),
    "trunk": Stage(tower_stages.trunk, ("corpus",), lambda b: (b.profile.trunk, b.held_out)),
    "vectors": Stage(
        tower_stages.vectors, ("trunk",), lambda b: (b.profile.pairs, b.sources.groups_checksum)
    ),
    "heads": Stage(tower_stages.heads, ("vectors", "examples"), lambda b: b.profile.heads),
    "measure": Stage(measure_stage.run, ("heads",), lambda b: None),
    "generator": Stage(
        pool_stages.generator, ("corpus",), lambda b: (b.profile.generator, b.held_out)
    ),
    "drafts": Stage(pool_stages.drafts, ("generator",), lambda b: b.profile.pool),
    "pool": Stage(pool_stages.pool, ("drafts", "sentiment", "trunk"), lambda b: None),
    "precomputed": Stage(rewrite_stages.precomputed, ("pool", "rewriter"), lambda b: None),
}

# Where each stage's `model` folder goes in the bundle.
_PLACES = {
    "sentiment": "sentiment",
    "rewriter": "styletransfer",
    "pool": "retrieval",
    "trunk": "retrieval/trunk",
    "heads": "retrieval/heads",
    "generator": "generator",
}


def build_bundle(
    sources: Sources,
    out: Path,
    profile: Profile,
    *,
    seed: int = 0,
    rate: float | None = None,
    work: Path | None = None,
    until: str | None = None,
) -> None:
    """With `until`, runs only that stage and those that it needs, and writes no bundle."""
    out = out.resolve()
    check_replaceable(out)
    chosen = profile if rate is None else replace(profile, rate=rate)
    build = Build(sources, chosen, seed, work or out.with_name(f"{out.name}.work"), STAGES)
    if build.work.resolve().is_relative_to(out):
        raise InvalidArgument(f"the work folder must be outside {out}, which is replaced whole")
    for name in build.plan(until) if until else STAGES:
        build.run(name)
    if until is None:
        _assemble(build, out)


def _assemble(build: Build, out: Path) -> None:
    sources = build.sources
    recipe = {
        "profile": build.profile.name,
        "seed": build.seed,
        "rate": build.profile.rate,
        "data": {"books": sources.books_checksum, "labels": sources.labels_checksum},
        "settings": asdict(build.profile),
    }
    figures = {
        name: build.figures(name)
        for name in ("corpus", "sentiment", "examples", "pool", "precomputed")
    }
    with replacing(out) as partial:
        for name, place in _PLACES.items():
            shutil.copytree(
                build.folder(name) / "model", partial / place, copy_function=shutil.copyfile
            )
        shutil.copyfile(build.folder("precomputed") / REWRITES, partial / REWRITES)
        shutil.copyfile(sources.groups, partial / GROUPS)
        write_manifest(partial, recipe, figures | build.figures("measure"))
