"""Tunes a build's rewriter on Yelp, and judges it beside eight published systems.

    python benchmarks/transfer/yelp.py DATA WORK [--published]

Its critic and markers come from the reviews, and its edits from the model-written `reviews.tsv`.
The reviews are Yelp's, so what this trains is for the benchmark alone.
"""

import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from judges import Passes, Thresholds, cached, lines, print_table, yelp_outputs, yelp_test
from stored import HERE, read_tsv
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from verses import cpu_build

from fairverse.fairness.mentions import Detector
from fairverse.storage.files import replacing, write_json
from fairverse.verse.sentiment import LABELS, Label
from fairverse_models import lora
from fairverse_models.classifier import Classifier
from fairverse_pipeline.build.profiles import CPU
from fairverse_sentiment.training.classifier import train_classifier
from fairverse_styletransfer.drg.delete import OPPOSITE
from fairverse_styletransfer.drg.editor import Editor
from fairverse_styletransfer.drg.training.editor import edit_examples
from fairverse_styletransfer.drg.training.generator import tune, write_markers

_JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_CLASSIFIER_EXAMPLES = 12_000
_STEPS = 220
# Chosen on the dev sentences: a review must flip its sentiment, where a verse may end neutral.
_STRENGTH = 1.0


@cache
def _judge() -> tuple[Any, Any]:
    model = AutoModelForSequenceClassification.from_pretrained(_JUDGE)
    quantized = torch.ao.quantization.quantize_dynamic(
        model, {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    )
    return quantized, AutoTokenizer.from_pretrained(_JUDGE)


@torch.inference_mode()
def _is_positive(texts: list[str]) -> list[bool]:
    model, tokenizer = _judge()
    parts = (
        tokenizer(texts[s : s + 32], padding=True, return_tensors="pt")
        for s in range(0, len(texts), 32)
    )
    return [
        bool(label)
        for part in parts
        for label in model(part.input_ids, part.attention_mask).logits.argmax(1)
    ]


def flipped(outputs: Sequence[str]) -> Passes:
    """The first half of the test set is negative."""
    return cached("sst-2", _is_positive, outputs) == (np.arange(len(outputs)) < len(outputs) / 2)


def train(data: Path, work: Path, start: Path, steps: int) -> None:
    reviews = {style: lines(data / "yelp" / f"train.{style}.txt") for style in OPPOSITE}
    rng, student = random.Random(0), CPU.sentiment.student
    targets = [
        (text, [float(label is style) for label in LABELS])
        for style, texts in reviews.items()
        for text in rng.sample(texts, _CLASSIFIER_EXAMPLES)
    ]
    train_classifier(targets, replace(student, blind=False), 0, work / "critic")
    if (folder := work / "rewriter").exists():
        return
    recipe = replace(CPU.rewriter, steps=steps, rate=CPU.rewriter.rate / 2)
    written = [{style: row[style] for style in OPPOSITE} for row in read_tsv(HERE / "reviews.tsv")]
    with replacing(folder) as partial:
        partial.mkdir(parents=True, exist_ok=True)
        write_markers({**reviews, Label.NEUTRAL: []}, recipe.threshold, partial)
        examples = edit_examples(written, partial, 0, dict.fromkeys(OPPOSITE.items(), 1.0))
        model = tune(examples, recipe, 0, folder.with_suffix(".checkpoint"), start)
        lora.save(model, recipe.model, partial)


def main(data: Path, work: Path, published: bool) -> None:
    (home := work / "yelp").mkdir(exist_ok=True)
    train(data, home, cpu_build(data, work).folder("rewriter") / "model", _STEPS)
    sources, references = yelp_test(data)
    halves = {Label.POSITIVE: sources[:500], Label.NEGATIVE: sources[500:]}
    nobody = Detector([])
    model = Editor(home / "rewriter", Classifier(home / "critic", nobody).score, nobody, prose=True)
    systems = {
        "Fairverse": [
            r.text for to, own in halves.items() for r in model.rewrite(own, to, _STRENGTH)
        ],
        "People (one of the references)": references[0],
    }
    if published:
        systems["Copy"] = sources
        for path in sorted((data / "yelp" / "published").glob("*.from-negative.txt")):
            name = path.name.partition(".")[0]
            systems[f"`{name}`"] = yelp_outputs(path.with_name(name))
    write_json(home / "rewrites.json", systems)
    print_table(sources, systems, flipped, Thresholds.fix(data, references[0]), references)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), "--published" in sys.argv)
