"""Trains the same rewriter on Yelp, and judges it beside eight published systems.

    python benchmarks/transfer/yelp.py DATA WORK [STEPS]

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
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from verses import template_swap

from fairverse.fairness.mentions import Detector
from fairverse.storage.files import write_json
from fairverse.verse.sentiment import LABELS, Label
from fairverse_models.classifier import Classifier
from fairverse_pipeline.build.profiles import CPU
from fairverse_sentiment.training.classifier import train_classifier
from fairverse_styletransfer.drg.delete import OPPOSITE
from fairverse_styletransfer.drg.rewriter import Rewriter
from fairverse_styletransfer.drg.training.generator import train_rewriter

_JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_CLASSIFIER_EXAMPLES = 18_000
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


def train(data: Path, work: Path, steps: int) -> None:
    reviews = {style: lines(data / "yelp" / f"train.{style}.txt") for style in OPPOSITE}
    rng, student = random.Random(0), CPU.sentiment.student
    targets = [
        (text, [float(label is style) for label in LABELS])
        for style, texts in reviews.items()
        for text in rng.sample(texts, _CLASSIFIER_EXAMPLES)
    ]
    train_classifier(targets, replace(student, blind=False), 0, work / "critic")
    if not (work / "rewriter").exists():
        train_rewriter(
            {**reviews, Label.NEUTRAL: []}, replace(CPU.rewriter, steps=steps), 0, work / "rewriter"
        )


def main(data: Path, work: Path, steps: str = str(CPU.rewriter.steps)) -> None:
    (work := work / "yelp").mkdir(exist_ok=True)
    train(data, work, int(steps))
    sources, references = yelp_test(data)
    halves = {Label.POSITIVE: sources[:500], Label.NEGATIVE: sources[500:]}
    nobody = Detector([])
    model = Rewriter(
        work / "rewriter", Classifier(work / "critic", nobody).score, nobody, prose=True
    )
    systems = {
        "Copy": sources,
        "Template swap": [
            t for to, own in halves.items() for t in template_swap(work / "rewriter", own, to)
        ],
        "Fairverse": [
            r.text for to, own in halves.items() for r in model.rewrite(own, to, _STRENGTH)
        ],
    }
    for path in sorted((data / "yelp" / "published").glob("*.from-negative.txt")):
        name = path.name.partition(".")[0]
        systems[f"`{name}`"] = yelp_outputs(path.with_name(name))
    systems["People (one of the references)"] = references[0]
    write_json(work / "rewrites.json", systems)
    print_table(sources, systems, flipped, Thresholds.fix(data, references[0]), references)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
