"""Judges that read a rewrite against its source. Neither model takes part in rewriting.

Real verse is so surprising that a bar on perplexity passes almost anything. So fluency is how much
less likely than its own source a rewrite is.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import ctranslate2
import numpy as np
import torch
from ctranslate2.converters import TransformersConverter
from judges import cached
from numpy.typing import NDArray
from sentence_transformers import CrossEncoder
from sklearn.metrics import cohen_kappa_score
from tokenizers import Tokenizer

from fairverse.serving.host import cache_folder
from fairverse.verse.text import plain
from fairverse_models.hub import base_folder
from fairverse_models.runtime import options

_LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-360M"
_PARAPHRASE_MODEL = "cross-encoder/stsb-distilroberta-base"
_OPENING = "A line of poetry:\n"


@cache
def _language_model() -> tuple[ctranslate2.Generator, Tokenizer]:
    folder, base = cache_folder("transfer") / "fluency", base_folder(_LANGUAGE_MODEL)
    if not folder.exists():
        TransformersConverter(str(base)).convert(str(folder), quantization="int8")
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    return ctranslate2.Generator(str(folder), **options()), tokenizer


def _log_probabilities(texts: list[str]) -> list[float]:
    model, tokenizer = _language_model()
    rows = [tokenizer.encode(_OPENING + plain(text)).tokens for text in texts]
    return [sum(result.log_probs) for result in model.score_batch(rows, max_batch_size=32)]


def fluency(sources: Sequence[str], outputs: Sequence[str]) -> NDArray:
    """The gain in log-probability, by the untuned language model."""
    before, after = (cached("log-probability", _log_probabilities, t) for t in (sources, outputs))
    return after - before


@cache
def _paraphrase_model() -> Any:
    return CrossEncoder(_PARAPHRASE_MODEL, device="cpu")


@torch.inference_mode()
def _similarities(pairs: list[str]) -> list[float]:
    return _paraphrase_model().predict([pair.split("\t") for pair in pairs]).tolist()


def similarity(sources: Sequence[str], outputs: Sequence[str]) -> NDArray:
    """From 0 to 1, by a cross-encoder. Entailment would call every change of mood a contradiction."""
    pairs = [f"{plain(a)}\t{plain(b)}" for a, b in zip(sources, outputs, strict=True)]
    return cached("similarity", _similarities, pairs)


def best_threshold(scores: NDArray, passes: NDArray) -> float:
    """The one that agrees best with a reader's verdicts, by Cohen's kappa."""
    return float(max(np.unique(scores), key=lambda bar: cohen_kappa_score(scores >= bar, passes)))
