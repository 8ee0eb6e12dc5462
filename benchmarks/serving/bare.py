"""The models with no server, which is the limit: python bare.py WHAT VERSES SECONDS prints JSON.

Each runs in a process of its own, because FAISS and PyTorch must not share one.
"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from fairverse.storage.bundle import Bundle
from fairverse.verse.sentiment import Label
from fairverse_models.classifier import Classifier
from fairverse_retrieval.pool import read_pool
from fairverse_retrieval.towers.encoding import load_towers, with_polish, with_polish_weight
from fairverse_retrieval.towers.model import WIDTH, unit

BUNDLE = Bundle.open()
Figures = dict[str, float]
Encode = Callable[[list[str]], np.ndarray]


def timed(
    work: Callable[[list[Any]], object], items: Sequence[Any], size: int, seconds: float
) -> Figures:
    stream, times = cycle(items), list[float]()
    work(list(islice(stream, size)))
    while sum(times) < seconds:
        batch, started = list(islice(stream, size)), time.perf_counter()
        work(batch)
        times.append(time.perf_counter() - started)
    return {
        "rate": size * len(times) / sum(times),
        "p50": 1e3 * np.median(times),
        "p99": 1e3 * np.quantile(times, 0.99),
    }


def score(verses: list[str], seconds: float) -> dict[str, Figures]:
    return {
        "score": timed(
            Classifier(BUNDLE.path / "sentiment", BUNDLE.detector).probabilities,
            verses,
            256,
            seconds,
        )
    }


def _pool() -> tuple[Encode, np.ndarray]:
    pool, codes = read_pool(BUNDLE.path / "retrieval")
    towers = load_towers(BUNDLE.path / "retrieval", ["augmented"], BUNDLE.detector)
    stored = with_polish(towers.pool("augmented", pool, codes), pool)
    return lambda texts: with_polish_weight(
        towers.queries("augmented", [[text] for text in texts])
    ), stored


def _tenfold(stored: np.ndarray) -> np.ndarray:
    """Nine more verses for each, every one a mix of two real ones."""
    rng, parts = np.random.default_rng(0), [stored]
    for _ in range(9):
        parts.append(mixed := stored.copy())
        mixed[:, :WIDTH] = unit(
            stored[:, :WIDTH] + 0.7 * stored[rng.permutation(len(stored)), :WIDTH]
        )
    return np.concatenate(parts)


def _searched(
    encode: Encode, vectors: np.ndarray, verses: list[str], seconds: float
) -> tuple[Figures, float]:
    """The timing, and the share of the exact top ten that is found."""
    from fairverse_retrieval.search.faiss_index import Index

    index, mask = Index(vectors), np.ones(len(vectors), dtype=bool)

    def top(texts: list[str]) -> set[int]:
        return {row for row, _ in islice(index.ranked(encode(texts)[0], mask, 10), 10)}

    exact = np.argpartition(-encode(verses[:100]) @ vectors.T, 10)[:, :10]
    shares = [len(top([text]) & set(rows)) / 10 for text, rows in zip(verses, exact, strict=False)]
    return timed(top, verses[100:], 1, seconds), float(np.mean(shares))


def search(verses: list[str], seconds: float) -> dict[str, Figures]:
    return {"search": _searched(*_pool(), verses, seconds)[0]}


def tenfold(verses: list[str], seconds: float) -> dict[str, Figures]:
    (encode, stored), figures = _pool(), {}
    for name, vectors in (("the pool", stored), ("ten times the pool", _tenfold(stored))):
        # The towers keep the lines that they have encoded, so each pool gets its own.
        timing, recall = _searched(encode, vectors, verses[len(figures) :: 2], seconds)
        figures[name] = {**timing, "recall": recall}
    return figures


def generate(verses: list[str], seconds: float) -> dict[str, Figures]:
    """The rewriter's Generate step, against `transformers` with the same model, questions and beam."""
    import torch
    from transformers import AutoTokenizer

    from fairverse_models import lora
    from fairverse_models.hub import base_folder
    from fairverse_models.spec import ModelSpec
    from fairverse_styletransfer.drg import prompt
    from fairverse_styletransfer.drg.rewriter import BEAM, Rewriter
    from fairverse_styletransfer.seq2seq import Seq2Seq

    folder, critic = (
        BUNDLE.path / "styletransfer",
        Classifier(BUNDLE.path / "sentiment", BUNDLE.detector).score,
    )
    sad = [
        v for v, s in zip(verses, critic(verses[:2_000]), strict=False) if s.label is Label.NEGATIVE
    ]
    rewriter, ours = Rewriter(folder, critic, BUNDLE.detector), Seq2Seq(folder)
    questions = rewriter.questions(sad, Label.POSITIVE)
    model, tokenizer = (
        lora.merged(lora.load(folder)),
        AutoTokenizer.from_pretrained(base_folder(ModelSpec.read(folder).base)),
    )

    @torch.inference_mode()
    def theirs(batch: list[str]) -> None:
        model.generate(
            **tokenizer(batch, padding=True, return_tensors="pt"),
            num_beams=BEAM,
            num_return_sequences=BEAM,
            max_new_tokens=16,
        )

    return {
        "generate": timed(lambda batch: ours(batch, BEAM, prompt.longest), questions, 32, seconds),
        "generate, transformers": timed(theirs, questions, 32, seconds),
        "rewrite": timed(lambda batch: rewriter.rewrite(batch, Label.POSITIVE), sad, 32, seconds),
    }


if __name__ == "__main__":
    what, path, duration = sys.argv[1:]
    print(json.dumps(globals()[what](json.loads(Path(path).read_text()), float(duration))))
