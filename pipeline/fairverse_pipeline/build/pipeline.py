"""The stages of a build, and the last of them, which puts the bundle together."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import POLICIES
from fairverse.storage.bundle import (
    GROUPS,
    PROBES,
    REGARD,
    REWRITES,
    Bundle,
    check_replaceable,
    write_manifest,
)
from fairverse.storage.files import checksum, replacing
from fairverse.verse.sentiment import Label
from fairverse_pipeline.build import (
    corpus_stage,
    generator_stages,
    measure_stage,
    pool_stages,
    reference_stage,
    regard_stages,
    rewrite_stages,
    sentiment_stages,
    tower_stages,
)
from fairverse_pipeline.build.adapt import adapted
from fairverse_pipeline.build.profiles import Profile
from fairverse_pipeline.build.reuse import kept_pool, reuse
from fairverse_pipeline.build.sources import Sources
from fairverse_pipeline.build.stage import Build, Figures, Stage
from fairverse_styletransfer.drg.training.lstm import PaperRecipe


def _variants(build: Build) -> list[object]:
    extra = [
        (name, own, POLICIES[own.policy]) for name, own in build.profile.extra_variants.items()
    ]
    return [build.profile.mitigation, *extra]


STAGES = {
    "corpus": Stage(corpus_stage.run, (), lambda b: (b.sources.books_checksum, b.profile.verses)),
    "sentiment": Stage(
        sentiment_stages.sentiment,
        ("corpus",),
        lambda b: (b.profile.sentiment, b.sources.labels_checksum, b.sources.groups_checksum),
    ),
    "labels": Stage(sentiment_stages.labels, ("corpus", "sentiment"), lambda b: None),
    "rewriter": Stage(rewrite_stages.rewriter, ("labels",), lambda b: b.profile.rewriter),
    "joint": Stage(rewrite_stages.joint, ("labels",), lambda b: b.profile.joint),
    "examples": Stage(
        rewrite_stages.examples,
        ("labels", "rewriter"),
        lambda b: (
            b.profile.pairs,
            b.profile.rate,
            POLICIES[b.profile.mitigation.policy],
            regard_stages.model_checksum(),
            b.sources.groups_checksum,
        ),
    ),
    "trunk": Stage(tower_stages.trunk, ("corpus",), lambda b: (b.profile.trunk, b.held_out)),
    "vectors": Stage(
        tower_stages.vectors, ("trunk",), lambda b: (b.profile.pairs, b.sources.groups_checksum)
    ),
    "heads": Stage(
        tower_stages.heads,
        ("vectors", "examples"),
        lambda b: (b.profile.heads, *_variants(b)),
    ),
    "measure": Stage(measure_stage.run, ("heads",), lambda b: None),
    "generator": Stage(
        generator_stages.generator, ("corpus",), lambda b: (b.profile.verse_model, b.held_out)
    ),
    "drafts": Stage(generator_stages.drafts, ("generator",), lambda b: b.profile.pool),
    "pool": Stage(pool_stages.pool, ("drafts", "sentiment", "trunk"), lambda b: None),
    "regard": Stage(regard_stages.regard, ("pool",), lambda b: regard_stages.model_checksum()),
    "precomputed": Stage(
        rewrite_stages.precomputed,
        ("pool", "rewriter"),
        lambda b: (b.policy.target, b.sources.groups_checksum),
    ),
    "reference": Stage(
        reference_stage.run,
        ("pool", "heads", "generator"),
        lambda b: (b.profile.rate, b.sources.groups_checksum),
    ),
}
_FROM_SCRATCH = {
    name: stage for name, stage in STAGES.items() if name not in ("trunk", "vectors")
} | {
    "heads": Stage(
        tower_stages.paper_towers, ("examples",), lambda b: (b.profile.towers, *_variants(b))
    ),
    "pool": replace(STAGES["pool"], needs=("drafts", "sentiment")),
}
_WITHOUT_CONTEXT = {
    "generator": Stage(
        pool_stages.generator, ("corpus",), lambda b: (b.profile.generator, b.held_out)
    ),
    "drafts": replace(STAGES["drafts"], run=pool_stages.drafts),
}

# Where each stage's `model` folder goes in the bundle.
_PLACES = {
    "sentiment": "sentiment",
    "rewriter": "styletransfer",
    "joint": "styletransfer/joint",
    "pool": "retrieval",
    "trunk": "retrieval/trunk",
    "heads": "retrieval/heads",
    "generator": "generator",
    "regard": REGARD,
}
_REPORTED = ("corpus", "sentiment", "examples", "generator", "pool", "precomputed")


def build_bundle(
    sources: Sources,
    out: Path,
    profile: Profile,
    *,
    seed: int = 0,
    rate: float | None = None,
    work: Path | None = None,
    until: str | None = None,
    start_from: Bundle | None = None,
    keep_pool: bool = False,
) -> None:
    """With `until`, runs only that stage and those that it needs, and writes no bundle.

    With `start_from`, takes from that bundle each model whose recipe and data are unchanged.
    With `keep_pool` too, takes its pool, which a new generator would otherwise write again.
    With no books in `sources`, it adapts that bundle, or the starter, to the user's own files.
    """
    out = out.resolve()
    check_replaceable(out)
    for policy in (own.policy for own in profile.variants.values() if own):
        target = POLICIES[policy].get("target")
        if isinstance(profile.rewriter, PaperRecipe) and target is Label.NEUTRAL:
            raise InvalidArgument(
                f"the {policy} policy rewrites to neutral, which the {profile.name} "
                "profile's rewriter cannot; choose --policy paper or --profile cpu"
            )
    chosen = profile if rate is None else replace(profile, rate=rate)
    stages = _FROM_SCRATCH if profile.towers else STAGES
    stages = stages if profile.verse_model else stages | _WITHOUT_CONTEXT
    if sources.pool or sources.pairs:
        if keep_pool:
            raise InvalidArgument(
                "--keep-pool cannot go with --pool or --pairs, which make a new one"
            )
        stages = stages | {"drafts": _own_drafts(sources)}
    if not sources.data:
        start_from = start_from or Bundle.open()
        stages, keep_pool = adapted(stages, sources, start_from, _PLACES), False
        chosen = chosen if start_from.can_write else replace(chosen, verse_model=None)
    if until not in (None, *stages):
        raise InvalidArgument(f'the {profile.name} profile has no stage "{until}"')
    build = Build(sources, chosen, seed, work or out.with_name(f"{out.name}.work"), stages)
    if build.work.resolve().is_relative_to(out):
        raise InvalidArgument(f"the work folder must be outside {out}, which is replaced whole")
    if keep_pool:
        if not start_from:
            raise InvalidArgument("--keep-pool needs --from, the bundle whose pool is kept")
        stages = stages | kept_pool(build, start_from, _PLACES)
        build = replace(build, stages=stages)
    has_data = sources.data or sources.pairs
    reused = reuse(build, start_from, _PLACES) if start_from and has_data else {}
    needed = {until} if until else {*_PLACES, *_REPORTED, "measure", "reference"}
    for name in reversed(stages):
        if name in needed and name not in reused:
            needed.update(stages[name].needs)
    figures = dict(reused)
    for name in stages:
        if name in needed and name not in reused:
            build.run(name)
            figures[name] = build.figures(name)
    if until is None:
        _assemble(build, figures, out, None if sources.data else start_from)


def _own_drafts(sources: Sources) -> Stage:
    if pool := sources.pool:
        return Stage(pool_stages.own_drafts, (), lambda _: checksum(pool))
    return Stage(pool_stages.own_drafts, ("corpus",), lambda b: b.held_out)


def _assemble(
    build: Build, figures: dict[str, Figures], out: Path, base: Bundle | None = None
) -> None:
    """`base` is the bundle that was adapted."""
    sources = build.sources
    recipe: dict[str, Any] = {
        "profile": build.profile.name,
        "seed": build.seed,
        "policy": build.profile.mitigation.policy,
        "rate": build.profile.rate,
        "variants": list(build.profile.variants),
        "data": {"books": sources.books_checksum, "labels": sources.labels_checksum},
        "settings": asdict(build.profile),
    }
    if base:
        recipe = {**base.recipe, **(recipe if sources.pairs else {}), "adapted_from": base.id}
    with replacing(out) as partial:
        for name in filter(build.stages.__contains__, _PLACES):
            shutil.copytree(
                build.folder(name) / "model", partial / _PLACES[name], copy_function=shutil.copyfile
            )
        shutil.copyfile(build.folder("reference") / PROBES, partial / PROBES)
        shutil.copyfile(build.folder("precomputed") / REWRITES, partial / REWRITES)
        shutil.copyfile(sources.groups, partial / GROUPS)
        write_manifest(
            partial, recipe, {name: figures[name] for name in _REPORTED} | figures["measure"]
        )
