"""The stages that train the trunk, cache its vectors, and train each variant's heads on them."""

from pathlib import Path

import numpy as np

from fairverse.files import read_jsonl
from fairverse.progress import map_vectors
from fairverse_models.runtime import Vectors
from fairverse_pipeline.build.corpus_stage import as_pairs, training, training_pairs
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_retrieval.towers import Trunk
from fairverse_retrieval.train import NO_HARD_NEGATIVE, train_heads, train_trunk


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


def heads(build: Build, folder: Path) -> Figures:
    """Both variants see the same pairs in the same order, from the same seed, for as many steps."""
    examples = list(read_jsonl(build.folder("examples") / "examples.jsonl"))
    texts, table = cached_vectors(build)
    rewrites = sorted({example["next_verse"] for example in examples} - set(texts))
    if rewrites:
        model = Trunk(build.folder("trunk") / "model")
        # Beside the other vectors, so that heads with other settings do not embed them again.
        kept = build.folder("vectors") / build.folder("examples").name
        table = np.concatenate([table, map_vectors(model, rewrites, kept)])
    row = {text: at for at, text in enumerate(texts + rewrites)} | {"": NO_HARD_NEGATIVE}
    variants = {
        "baseline": [(e["verse"], e["hard_negative"] or e["next_verse"], "") for e in examples],
        "augmented": [(e["verse"], e["next_verse"], e["hard_negative"]) for e in examples],
    }
    for name, triples in variants.items():
        rows = np.array([[row[text] for text in triple] for triple in triples])
        train_heads(
            table, rows, build.profile.heads, build.seed, folder / "model" / f"{name}.safetensors"
        )
    return {"steps": build.profile.heads.steps}
