"""The stages that train the trunk, cache its vectors, and train each variant's heads on them."""

import math
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from fairverse.fairness.augmentation import Example, Policy
from fairverse.storage.files import read_jsonl
from fairverse.storage.progress import map_vectors
from fairverse_models.runtime import Vectors
from fairverse_pipeline.build.corpus_stage import as_pairs, training, training_pairs
from fairverse_pipeline.build.head_data import Row, Table, augmented_rows, original_rows
from fairverse_pipeline.build.rewrite_stages import augmented
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_retrieval.towers.encoding import Towers, towers_in
from fairverse_retrieval.towers.model import Trunk
from fairverse_retrieval.training.paper import train_paper_towers
from fairverse_retrieval.training.towers import train_trunk

_EPOCHS_OF_OWN_PAIRS = 2


def trunk(build: Build, folder: Path) -> Figures:
    recipe, pairs = build.profile.trunk, as_pairs(training(build))
    if build.sources.pairs:
        # The recipe's steps suit the books, and would learn a small file by heart.
        most = math.ceil(_EPOCHS_OF_OWN_PAIRS * len(pairs) / recipe.batch)
        recipe = replace(recipe, steps=min(recipe.steps, most))
    train_trunk(pairs, recipe, build.seed, folder / "model")
    return {"pairs_seen": recipe.steps * recipe.batch}


def vectors(build: Build, folder: Path) -> Figures:
    pairs = training_pairs(build)
    texts = list({text: None for pair in pairs for text in (pair.verse, pair.next_verse)})
    found = map_vectors(Trunk(build.folder("trunk") / "model"), texts, folder / "vectors")
    np.savez(
        folder / "vectors.npz", texts=np.array([text.encode() for text in texts]), vectors=found
    )
    return {"verses": len(texts)}


def cached_vectors(build: Build) -> tuple[list[str], Vectors]:
    """The training verses, and their trunk vectors: (verses, WIDTH)."""
    with np.load(build.folder("vectors") / "vectors.npz") as cached:
        return [text.decode() for text in cached["texts"]], cached["vectors"]


def _variant_rows(build: Build, folder: Path) -> dict[str, list[Row]]:
    """Each variant's training rows. Rewrites under a further policy or rate are kept in `folder`."""
    stored = [Example(**row) for row in read_jsonl(build.folder("examples") / "examples.jsonl")]
    examples, rows = {build.policy: stored}, {}
    for name, mitigation in build.profile.variants.items():
        if mitigation is None:
            rows[name] = original_rows(stored)
            continue
        named = Policy.named(mitigation.policy, build.detector, build.seed)
        policy = replace(named, rate=build.profile.rate_of(name))
        if policy not in examples:
            examples[policy] = augmented(build, policy, folder / "examples" / name)
        rows[name] = augmented_rows(examples[policy], mitigation, build.detector, build.seed)
    return rows


def heads(build: Build, folder: Path) -> Figures:
    """All variants have the same shape and features, and train from one seed for as many steps."""
    rows, profile = _variant_rows(build, folder), build.profile
    table = Table.covering(build, cached_vectors(build), chain(*rows.values()))
    for name, mitigation in profile.variants.items():
        path = folder / "model" / f"{name}.safetensors"
        consistency = mitigation.consistency if mitigation else 0.0
        own = table if mitigation else table.for_baseline()
        own.train(rows[name], profile.heads, consistency, build.seed, path)
    return {"steps": profile.heads.steps}


def paper_towers(build: Build, folder: Path) -> Figures:
    """In place of `heads`: a whole dual encoder for each variant (appendix A.4)."""
    assert build.profile.towers
    triples = {name: [row[:3] for row in own] for name, own in _variant_rows(build, folder).items()}
    train_paper_towers(triples, build.profile.towers, build.seed, folder / "model")
    return {"steps": build.profile.towers.steps}


def built_towers(build: Build) -> Towers:
    own = build.folder("heads") / "model"
    shared = build.folder("trunk") / "model" if "trunk" in build.stages else own
    return towers_in(shared, own, build.profile.variants, build.detector, int8=True)
