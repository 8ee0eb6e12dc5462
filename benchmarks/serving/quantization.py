"""What the starter's query tower loses in int8: python benchmarks/serving/quantization.py DATA

Recall@1 is the build's measure, on the poets held out for tuning.
"""

import random
import sys
from pathlib import Path

import numpy as np

from fairverse.storage.bundle import Bundle
from fairverse_models.classifier import Classifier
from fairverse_models.intervals import interval
from fairverse_pipeline.build.corpus_stage import as_pairs
from fairverse_pipeline.build.measure_stage import candidates
from fairverse_pipeline.corpus.books import read_books
from fairverse_pipeline.corpus.verses import split_verses
from fairverse_retrieval.pool import read_pool
from fairverse_retrieval.towers.encoding import load_towers, with_polish, with_polish_weight
from fairverse_retrieval.towers.features import query_features
from fairverse_retrieval.towers.model import Heads, Trunk

_VARIANT, _PAIRS, _SEARCHES = "augmented", 4_000, 500


def main(data: Path) -> None:
    bundle = Bundle.open()
    poems = [poem for book in read_books([data / "gutenberg"]) for poem in book.poems]
    pairs = as_pairs(v for v in split_verses(poems) if v.split == "dev" and v.held_out_poet)
    pairs = random.Random(0).sample(pairs, len(pairs))[:_PAIRS]
    verses, nexts = [pair.verse for pair in pairs], [pair.next_verse for pair in pairs]
    folder, choices = bundle.path / "retrieval", candidates(pairs)
    towers, (pool, codes) = load_towers(folder, [_VARIANT], bundle.detector), read_pool(folder)
    chances = Classifier(bundle.path / "sentiment", bundle.detector).probabilities(nexts)[:, ::2]
    answers = towers.candidates(_VARIANT, nexts, chances)
    stored = with_polish(towers.pool(_VARIANT, pool, codes), pool)
    heads, hits, best = Heads(folder / "heads" / f"{_VARIANT}.safetensors"), [], []
    for int8 in (False, True):
        vectors = Trunk(folder / "trunk", int8=int8)(verses)
        queries = heads("query", vectors, query_features(verses, bundle.detector))
        scores = np.take_along_axis(queries @ answers.T, choices, 1)
        hits.append((scores[:, 0] > scores[:, 1:].max(axis=1)).astype(float))
        scores = with_polish_weight(queries[:_SEARCHES]) @ stored.T
        best.append(list(map(set, np.argpartition(-scores, 10)[:, :10])))
    print(f"Recall@1: {hits[0].mean():.4f} in float32, {hits[1].mean():.4f} in int8")
    print(f"95% interval of the change: {interval(hits[1] - hits[0])}")
    print(f"Top ten shared: {np.mean([len(a & b) for a, b in zip(*best, strict=True)]):.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
