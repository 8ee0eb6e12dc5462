"""Checks a GPU against the CPU, and times it: python benchmarks/gpu_check.py OUT.json [--small]

It needs no network: the weights are random, at the real sizes. A part whose library is missing
is reported as not run. `--small` runs the same code at a small size, on a CPU if there is no GPU.
"""

import json
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from fairverse_models.devices import device

Figures = dict[str, Any]

_WORDS = [f"w{number}" for number in range(2_000)]
_LEAST_COSINE = 0.999
_LEAST_OVERLAP = 0.97
_MOST_DIVERGENCE = 0.01
# Twice what int8 costs on a CPU.
_MOST_LOG_ERROR = 0.1
_COLUMNS = 266


@dataclass(frozen=True)
class Size:
    verses: int
    batch: int
    rounds: int
    encoder: dict[str, int]
    rewriter: dict[str, int]
    generator: dict[str, int]
    towers: dict[str, int]


def _shape(layers: int, width: int, heads: int, inner: int, vocabulary: int) -> dict[str, int]:
    return {
        "num_hidden_layers": layers,
        "hidden_size": width,
        "num_attention_heads": heads,
        "intermediate_size": inner,
        "vocab_size": vocabulary,
    }


# MiniLM-L6, T5-small (the default of its configuration), SmolLM2-360M, and the `paper` profile's own towers.
REAL = Size(
    1_000_000,
    1_024,
    30,
    _shape(6, 384, 12, 1_536, 30_522),
    {},
    _shape(32, 960, 15, 2_560, 49_152) | {"num_key_value_heads": 5},
    {},
)
SMALL = Size(
    5_000,
    32,
    4,
    _shape(1, 32, 2, 64, 2_003),
    {"num_layers": 1, "d_model": 32, "d_kv": 16, "d_ff": 64, "num_heads": 2, "vocab_size": 2_003},
    _shape(1, 32, 2, 64, 500),
    {"pieces": 200, "layers": 1, "hidden": 32, "output": 16},
)


@contextmanager
def _on(name: str) -> Iterator[None]:
    before, os.environ["FAIRVERSE_DEVICE"] = os.environ["FAIRVERSE_DEVICE"], name
    try:
        yield
    finally:
        os.environ["FAIRVERSE_DEVICE"] = before


def _verses(count: int) -> list[str]:
    rng = random.Random(0)
    return [" ".join(rng.choices(_WORDS, k=rng.randint(5, 14))) for _ in range(count)]


def _rate(work: Callable[[], object], size: Size) -> dict[str, int]:
    """Items a second, after a round to warm up. `work` must wait for its result."""
    rates = []
    for _ in range(size.rounds + 1):
        started = time.perf_counter()
        work()
        rates.append(size.batch / (time.perf_counter() - started))
    return dict(
        zip(
            ("low_quartile", "median", "high_quartile"),
            map(round, quantiles(rates[1:])),
            strict=True,
        )
    )


def _stored(model: Any, kind: str, folder: Path) -> Path:
    """A `transformers` model as Fairverse stores one, with a token for each of `_WORDS`."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    from fairverse_models.spec import ModelSpec

    model.save_pretrained(folder / "base")
    tokens = {word: at for at, word in enumerate(["<pad>", "</s>", "<unk>", *_WORDS])}
    tokenizer = Tokenizer(models.WordLevel(tokens, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "base" / "tokenizer.json"))
    ModelSpec(str(folder / "base"), kind).write(folder / "model")
    return folder / "model"


def _bert(size: Size, folder: Path) -> Path:
    import transformers

    return _stored(
        transformers.BertModel(transformers.BertConfig(**size.encoder)), "encoder", folder
    )


def _pool(size: Size) -> tuple[np.ndarray, list[np.ndarray]]:
    """Vectors, and filters that allow from all of them to one in two hundred."""
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((size.verses, _COLUMNS), dtype=np.float32) / 16
    return vectors, [rng.random(size.verses) < share for share in (1.0, 0.5, 0.05, 0.005)]


def encoder(size: Size, folder: Path) -> Figures:
    from fairverse_models.runtime import Encoder, options

    stored = _bert(size, folder)
    verses = _verses(size.batch)
    with _on("cpu"):
        expected = Encoder(stored, folder, int8=False)(verses)
    figures: Figures = {"passed": True}
    for name, int8 in (("trunk", False), ("classifier", True)):
        model = Encoder(stored, folder, int8=int8)
        found = model(verses)
        norms = np.linalg.norm(found, axis=1) * np.linalg.norm(expected, axis=1)
        cosine = float(((found * expected).sum(axis=1) / norms).min())
        figures["passed"] &= cosine >= _LEAST_COSINE
        figures[name] = {
            "compute_type": options(int8=int8)["compute_type"],
            "least_cosine": cosine,
            "verses_a_second": _rate(lambda model=model: model(verses), size),
        }
    return figures


def search(size: Size, _: Path) -> Figures:
    from fairverse_retrieval.search.tensor_index import TensorIndex

    vectors, masks = _pool(size)
    queries, index = vectors[: size.batch] + 0.01, TensorIndex(vectors)
    overlaps, allowed = [], True
    for mask in masks:
        exact = np.where(mask, queries[:16] @ vectors.T, -np.inf)
        for scores, rows in zip(
            exact, index.top(queries[:16], [mask] * 16, 10)[1].tolist(), strict=True
        ):
            overlaps.append(len(set(rows) & set(np.argpartition(scores, -10)[-10:])) / 10)
            allowed &= bool(mask[rows].all())
    shared = masks * (size.batch // len(masks))
    filters = {
        "unfiltered": [None] * size.batch,
        "four_filters": shared,
        "a_filter_each": [mask.copy() for mask in shared],
    }
    return {
        "passed": allowed and bool(np.mean(overlaps) >= _LEAST_OVERLAP),
        "verses": size.verses,
        "overlap_with_exact_top_10": float(np.mean(overlaps)),
        "queries_a_second": {
            name: _rate(lambda own=own: index.top(queries, own, 10)[1].cpu(), size)
            for name, own in filters.items()
        },
    }


def retrieval(size: Size, folder: Path) -> Figures:
    """From texts to the rows of their best verses: the encoder, a projection, the filtered search."""
    from fairverse_models.runtime import Encoder
    from fairverse_retrieval.search.tensor_index import TensorIndex

    (vectors, masks), verses = _pool(size), _verses(size.batch)
    model, index = Encoder(_bert(size, folder), folder), TensorIndex(vectors)
    projection = vectors[: size.encoder["hidden_size"]]
    filters = masks * (size.batch // len(masks))

    def best() -> list[list[int]]:
        return index.top(model(verses) @ projection, filters, 10)[1].tolist()

    return {
        "passed": all(mask[rows].all() for mask, rows in zip(filters, best(), strict=True)),
        "verses": size.verses,
        "queries_a_second": _rate(best, size),
    }


def rewriter(size: Size, folder: Path) -> Figures:
    """The GPU must write a line, and give it the likelihood that the CPU does."""
    import ctranslate2
    import transformers

    from fairverse_models.runtime import compiled, options

    t5 = transformers.T5ForConditionalGeneration(transformers.T5Config(**size.rewriter))
    target = str(compiled(_stored(t5, "seq2seq", folder), folder))
    model = ctranslate2.Translator(target, **options())
    exact = ctranslate2.Translator(target, compute_type="float32")
    asked = [verse.split() for verse in _verses(8)]
    written = model.translate_batch(asked, beam_size=4, max_decoding_length=12)
    lines = [result.hypotheses[0] for result in written]
    found, expected = (
        np.concatenate([result.log_probs for result in own.score_batch(asked, lines)])
        for own in (model, exact)
    )
    error = float(np.abs(found - expected).mean())
    return {
        "passed": all(lines) and error <= _MOST_LOG_ERROR,
        "compute_type": model.compute_type,
        "mean_error_in_log_probability": error,
    }


def generator(size: Size, _: Path) -> Figures:
    """As it is trained. It always writes on the CPU."""
    import transformers

    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**size.generator)).eval()
    tokens = torch.randint(size.generator["vocab_size"], (2, 48))
    with torch.inference_mode():
        expected = model(tokens).logits.log_softmax(-1)
    model.to(device())
    with torch.inference_mode(), torch.autocast(device().type, torch.bfloat16):
        found = model(tokens.to(device())).logits.float().log_softmax(-1).cpu()
    divergence = float((expected.exp() * (expected - found)).sum(-1).max())
    return {"passed": divergence <= _MOST_DIVERGENCE, "most_kl_divergence": divergence}


def towers(size: Size, folder: Path) -> Figures:
    from safetensors.torch import load_file

    from fairverse_retrieval.towers.paper_model import DualEncoder, Shape
    from fairverse_retrieval.training.paper import PaperTowersRecipe, train_paper_towers

    verses, shape = _verses(3_000), Shape(**size.towers)
    triples = list(zip(verses[::3], verses[1::3], verses[2::3], strict=True))
    recipe, started = PaperTowersRecipe(size.rounds, shape, rate=1e-3), time.perf_counter()
    train_paper_towers({"baseline": triples}, recipe, 0, folder / "model")
    seconds = time.perf_counter() - started
    torch.manual_seed(0)
    first, last = (
        DualEncoder(shape).state_dict(),
        load_file(folder / "model" / "baseline.safetensors"),
    )
    moved = max(float((last[name] - first[name].half()).abs().max()) for name in first)
    finite = all(bool(weights.isfinite().all()) for weights in last.values())
    return {"passed": finite and moved > 0, "steps": size.rounds, "seconds": round(seconds, 1)}


def _run(part: Callable[[Size, Path], Figures], size: Size) -> Figures:
    torch.manual_seed(0)
    try:
        with TemporaryDirectory() as folder:
            figures = part(size, Path(folder))
    except ModuleNotFoundError as error:
        return {"status": "not run", "reason": f"{error.name} is not installed"}
    except Exception as error:  # The other parts' figures are still wanted.
        return {"status": "failed", "reason": repr(error)}
    return {"status": "passed" if figures.pop("passed") else "failed", **figures}


def main(out: Path, small: bool) -> None:
    if not (small or torch.cuda.is_available()):
        sys.exit("PyTorch sees no GPU; add --small to try the check itself on a CPU")
    # By name, so that no part can fall back to the CPU and pass.
    os.environ["FAIRVERSE_DEVICE"] = "cuda" if torch.cuda.is_available() else "cpu"
    os.environ["HF_HUB_OFFLINE"] = "1"
    name = torch.cuda.get_device_name() if torch.cuda.is_available() else "cpu"
    parts: Figures = {}
    report = {
        "format": 1,
        "device": name,
        "torch": torch.__version__,
        "small": small,
        "parts": parts,
    }
    for part in (search, encoder, retrieval, rewriter, generator, towers):
        parts[part.__name__] = _run(part, SMALL if small else REAL)
        print(part.__name__, json.dumps(parts[part.__name__]), flush=True)
        out.write_text(f"{json.dumps(report, indent=2)}\n", encoding="utf-8")
    statuses = {own["status"] for own in parts.values()}
    sys.exit("failed" in statuses or "passed" not in statuses)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--small" in sys.argv[2:])
