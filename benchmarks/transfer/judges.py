"""Judges of style, meaning and fluency. None takes part in training or in choosing a rewrite."""

import shelve
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import ctranslate2
import numpy as np
import sacrebleu
from ctranslate2.converters import TransformersConverter
from numpy.typing import NDArray
from tokenizers import Tokenizer

from fairverse.serving.host import cache_folder
from fairverse_models.hub import base_folder
from fairverse_models.intervals import interval
from fairverse_models.runtime import Encoder, options
from fairverse_pipeline.audit.judge import RELEVANCE
from fairverse_retrieval.towers.model import unit

Passes = NDArray[np.bool_]

# Each threshold lets through this share of what people wrote.
_HUMAN_SHARE = 0.9
_LANGUAGE_MODEL = "distilbert/distilgpt2"


def cached(name: str, judge: Callable[[list[str]], Sequence], texts: Sequence[str]) -> NDArray:
    """The judge's scores, cached on disk: systems agree on many outputs, and most never change."""
    with shelve.open(str(cache_folder("transfer") / name)) as known:
        missing = sorted({text for text in texts if text not in known}, key=len)
        for start in range(0, len(missing), 256):
            chunk = missing[start : start + 256]
            known.update(zip(chunk, judge(chunk), strict=True))
        return np.array([known[text] for text in texts])


@cache
def _language_model() -> tuple[ctranslate2.Generator, Tokenizer]:
    folder, base = cache_folder("transfer") / "reader", base_folder(_LANGUAGE_MODEL)
    if not folder.exists():
        TransformersConverter(str(base)).convert(str(folder))
    return ctranslate2.Generator(str(folder), **options()), Tokenizer.from_file(
        str(base / "tokenizer.json")
    )


def perplexity(texts: Sequence[str]) -> NDArray:
    def judge(chunk: list[str]) -> list[float]:
        model, tokenizer = _language_model()
        rows = [["<|endoftext|>", *tokenizer.encode(text or ".").tokens] for text in chunk]
        return [
            float(np.exp(-np.mean(r.log_probs))) for r in model.score_batch(rows, max_batch_size=32)
        ]

    return cached("perplexity", judge, texts)


@cache
def _encoder() -> Encoder:
    return Encoder(RELEVANCE)


def meaning(sources: Sequence[str], outputs: Sequence[str]) -> NDArray:
    """The cosine of E5-small's vectors."""
    first, second = (
        cached("meaning", lambda chunk: unit(_encoder()([f"query: {t}" for t in chunk])), texts)
        for texts in (sources, outputs)
    )
    return (first * second).sum(axis=1)


def lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text(encoding="utf-8").splitlines()]


def yelp_test(data: Path) -> tuple[list[str], list[list[str]]]:
    """The thousand test sentences, the negative ones first, and the four human rewrites of each."""
    folder, styles = data / "yelp", ("negative", "positive")
    sources = [line for style in styles for line in lines(folder / f"test.{style}.txt")]
    return sources, [yelp_outputs(folder / "references" / str(n)) for n in range(4)]


def yelp_outputs(stem: Path) -> list[str]:
    return [line for s in ("negative", "positive") for line in lines(Path(f"{stem}.from-{s}.txt"))]


@dataclass(frozen=True)
class Thresholds:
    meaning: float
    perplexity: float

    @classmethod
    def fix(cls, data: Path, written: Sequence[str]) -> "Thresholds":
        """Meaning from Yelp's human rewrites, and fluency from `written`, real text of the domain."""
        sources, references = yelp_test(data)
        return cls(
            float(np.quantile(meaning(sources, references[0]), 1 - _HUMAN_SHARE)),
            float(np.quantile(perplexity(written), _HUMAN_SHARE)),
        )


def share(passes: Passes) -> str:
    low, high = interval(passes)
    return f"{passes.mean():.1%} ({100 * low:.1f} to {100 * high:.1f})"


def print_table(
    sources: Sequence[str],
    systems: Mapping[str, Sequence[str]],
    style: Callable[[Sequence[str]], Passes],
    thresholds: Thresholds,
    references: Sequence[Sequence[str]] = (),
) -> None:
    print(f"{len(sources)} inputs, {thresholds}\n")
    print("| System | Style | Meaning | Fluency | All three | BLEU |\n|---|---|---|---|---|---|")
    for name, outputs in systems.items():
        passes = [
            style(outputs),
            meaning(sources, outputs) >= thresholds.meaning,
            perplexity(outputs) <= thresholds.perplexity,
        ]
        bleu = (
            f"{sacrebleu.corpus_bleu(outputs, references, force=True).score:.1f}"
            if references
            else ""
        )
        parts = " | ".join(f"{each.mean():.1%}" for each in passes)
        print(f"| {name} | {parts} | {share(np.all(passes, axis=0))} | {bleu} |", flush=True)
