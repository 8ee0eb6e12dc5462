"""What the peers serve. BUNDLE and THREADS are in the environment."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fairverse.storage.bundle import Bundle

Model = Callable[[Sequence[str]], list[Any]]


def bundle() -> Bundle:
    return Bundle.open(Path(os.environ["BUNDLE"]))


def our_classifier() -> Model:
    """Our model in our runtime, so that only the servers differ."""
    from fairverse_models.classifier import Classifier

    own = bundle()
    classifier = Classifier(own.path / "sentiment", own.detector)
    return lambda texts: [{"scores": [asdict(score)]} for score in classifier.score(texts)]


def bert() -> Model:
    """The paper's classifier. Its head is untrained, which costs the same."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from fairverse_models.hub import base_folder

    folder = base_folder("google-bert/bert-base-uncased")
    model = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=3).eval()
    tokenizer = AutoTokenizer.from_pretrained(folder)

    @torch.inference_mode()
    def score(texts: Sequence[str]) -> list[Any]:
        return list(
            model(**tokenizer(list(texts), padding=True, return_tensors="pt"))
            .logits.softmax(-1)
            .tolist()
        )

    return score


def flat_search() -> Model:
    """Our towers and pool, in `transformers` and a flat FAISS index."""
    import faiss
    import torch

    from fairverse_models import lora
    from fairverse_models.hub import base_folder
    from fairverse_models.runtime import Tokens
    from fairverse_models.spec import ModelSpec
    from fairverse_retrieval.pool import read_pool
    from fairverse_retrieval.towers.encoding import load_towers, with_polish, with_polish_weight
    from fairverse_retrieval.towers.features import query_features
    from fairverse_retrieval.towers.model import Heads, Projection

    own = bundle()
    folder = own.path / "retrieval"
    verses, codes = read_pool(folder)
    stored = with_polish(
        load_towers(folder, ["augmented"], own.detector).pool("augmented", verses, codes), verses
    )
    index = faiss.IndexFlatIP(stored.shape[1])
    index.add(stored)
    # From two queries on, one matrix product is quicker than a scan for each.
    faiss.cvar.distance_compute_blas_threshold = 2
    model, spec = lora.merged(lora.load(folder / "trunk")), ModelSpec.read(folder / "trunk")
    tokens, project = Tokens(base_folder(spec.base)), Projection.load(folder / "trunk")
    heads = Heads(folder / "heads" / "augmented.safetensors")

    @torch.inference_mode()
    def search(texts: Sequence[str]) -> list[Any]:
        vectors = project(lora.pooled(model, spec, tokens(texts)).numpy())
        _, rows = index.search(
            with_polish_weight(heads("query", vectors, query_features(texts, own.detector))), 10
        )
        return [{"suggestions": [asdict(verses[row]) for row in found]} for found in rows]

    return search


def with_regard(search: Model) -> Model:
    """Also reads each line with our regard model in `transformers`, and drops harmful replies."""
    import numpy as np
    import torch

    from fairverse_models import lora
    from fairverse_models.hub import base_folder
    from fairverse_models.regard.head import HARMFUL, Head
    from fairverse_models.regard.stored import StoredReplies
    from fairverse_models.runtime import Tokens
    from fairverse_models.spec import ModelSpec

    folder = bundle().regard
    model, spec = lora.merged(lora.load(folder)), ModelSpec.read(folder)
    tokens, head, stored = Tokens(base_folder(spec.base)), Head(folder), StoredReplies(folder)

    def checked(vector: np.ndarray, replies: list[dict[str, Any]]) -> dict[str, Any]:
        codes = stored.find([reply["text"] for reply in replies])[1]
        harms = head.pairs(np.tile(vector, (len(codes), 1)), codes)[:, HARMFUL]
        return {"suggestions": [r for r, harm in zip(replies, harms, strict=True) if harm < 0.5]}

    @torch.inference_mode()
    def suggest(texts: Sequence[str]) -> list[Any]:
        vectors = lora.pooled(model, spec, tokens(texts)).numpy()
        return list(map(checked, vectors, (found["suggestions"] for found in search(texts))))

    return suggest
