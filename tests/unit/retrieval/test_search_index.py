from unittest.mock import Mock

import numpy as np
import pytest
import torch

from fairverse_retrieval.search import faiss_index
from fairverse_retrieval.search.faiss_index import Index
from fairverse_retrieval.search.tensor_index import TensorIndex
from fairverse_retrieval.towers.model import unit


@pytest.mark.parametrize("share", [1.0, 0.7, 0.01, 0.0])
@pytest.mark.parametrize(
    ("kind", "device"), [(Index, "cpu"), (TensorIndex, "cpu"), (TensorIndex, "cuda")]
)
def test_an_index_gives_each_allowed_row_once_and_the_best_first(kind, device, share, monkeypatch):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    monkeypatch.setenv("FAIRVERSE_DEVICE", device)
    rng = np.random.default_rng(0)
    vectors, mask = unit(rng.normal(size=(9_000, 66)).astype(np.float32)), rng.random(9_000) < share
    index = kind(vectors)
    rows, deeper = (
        [row for row, _ in index.rank_all(vectors[:1], [mask], depth)[0]] for depth in (5, 300)
    )
    assert sorted(rows) == np.flatnonzero(mask).tolist()
    assert rows[:50] == deeper[:50]
    assert rows[:3] == sorted(rows, key=lambda row: -vectors[row] @ vectors[0])[:3]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_queries_that_share_masks_each_get_their_own_exact_best(device, monkeypatch):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    monkeypatch.setenv("FAIRVERSE_DEVICE", device)
    rng = np.random.default_rng(0)
    vectors = unit(rng.normal(size=(9_001, 66)).astype(np.float32))
    few, many = rng.random(9_001) < 0.01, rng.random(9_001) < 0.5
    queries, masks = vectors[-6:], [few, None, many, few, None, many.copy()]
    found = TensorIndex(vectors).top(queries, masks, 3)[1].tolist()
    for query, mask, rows in zip(queries, masks, found, strict=True):
        scores = np.where(True if mask is None else mask, vectors @ query, -np.inf)
        assert rows == np.argsort(-scores)[:3].tolist()


def test_codes_are_trained_once_for_the_same_vectors_and_anew_for_others(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRVERSE_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(faiss_index, "_trained", trained := Mock(wraps=faiss_index._trained))
    vectors = unit(np.random.default_rng(0).normal(size=(6_000, 8)).astype(np.float32))

    def best(pool):
        ranking = Index(pool).ranked(vectors[7], np.ones(len(pool), dtype=bool), 1)
        return next(ranking)[0], trained.call_count

    assert [best(vectors), best(vectors.copy()), best(vectors[::-1])] == [
        (7, 1),
        (7, 1),
        (5_992, 2),
    ]
