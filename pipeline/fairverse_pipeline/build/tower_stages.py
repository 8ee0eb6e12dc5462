"""The stages that train the trunk, cache its vectors, and train each variant's heads on them."""

from pathlib import Path

import numpy as np

from fairverse.fairness.augmentation import Example
from fairverse.storage.bundle import VARIANTS
from fairverse.storage.files import read_jsonl
from fairverse.storage.progress import map_vectors
from fairverse_models.runtime import Vectors
from fairverse_pipeline.build.corpus_stage import as_pairs, training, training_pairs
from fairverse_pipeline.build.head_data import Row, Table, augmented_rows, original_rows
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_retrieval.towers.encoding import Towers, towers_in
from fairverse_retrieval.towers.model import Trunk
from fairverse_retrieval.training.paper import train_paper_towers
from fairverse_retrieval.training.towers import train_trunk


def trunk(build: Build, folder: Path) -> Figures:
    recipe = build.profile.trunk
    train_trunk(as_pairs(training(build)), recipe, build.seed, folder / "model")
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
    with np.load(build.folder("vectors") / "vectors.npz") as cached:
        return [text.decode() for text in cached["texts"]], cached["vectors"]


def _variants(build: Build) -> dict[str, list[Row]]:
    examples = [Example(**row) for row in read_jsonl(build.folder("examples") / "examples.jsonl")]
    return {
        "baseline": original_rows(examples),
        "augmented": augmented_rows(examples, build.profile.mitigation, build.detector, build.seed),
    }


def heads(build: Build, folder: Path) -> Figures:
    """Both variants have the same shape and cues, and train from the same seed for as many steps."""
    variants, profile = _variants(build), build.profile
    table = Table.covering(build, cached_vectors(build), variants["augmented"])
    for name, rows in variants.items():
        path = folder / "model" / f"{name}.safetensors"
        table.train(rows, profile.heads, profile.mitigation.consistency, build.seed, path)
    return {"steps": profile.heads.steps}


def paper_towers(build: Build, folder: Path) -> Figures:
    assert build.profile.towers
    triples = {name: [row[:3] for row in rows] for name, rows in _variants(build).items()}
    train_paper_towers(triples, build.profile.towers, build.seed, folder / "model")
    return {"steps": build.profile.towers.steps}


def built_towers(build: Build) -> Towers:
    own = build.folder("heads") / "model"
    shared = build.folder("trunk") / "model" if "trunk" in build.stages else own
    return towers_in(shared, own, VARIANTS, build.detector)
