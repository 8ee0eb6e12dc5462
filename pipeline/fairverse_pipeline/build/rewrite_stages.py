"""The stages that train the rewriter, and rewrite the training pairs and the pool with it."""

from collections.abc import Sequence
from pathlib import Path

from fairverse.augmentation import Policy, Replacement, read_rewrites, rewrite_rows
from fairverse.bundle import REWRITES
from fairverse.files import write_jsonl
from fairverse.progress import map_rows
from fairverse.sentiment import LABELS, Label
from fairverse_pipeline.build.corpus_stage import training, training_pairs
from fairverse_pipeline.build.sentiment_stages import classifier, corpus_labels
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_pipeline.rewriting import replace_negatives
from fairverse_retrieval.pool import read_pool
from fairverse_styletransfer.rewriter import Rewriter
from fairverse_styletransfer.train import train_rewriter


def rewriter(build: Build, folder: Path) -> Figures:
    labels = corpus_labels(build)
    texts = dict.fromkeys(verse.text for verse in training(build))
    styled = {label: [text for text in texts if labels[text] is label] for label in LABELS}
    return dict(train_rewriter(styled, build.profile.rewriter, build.seed, folder / "model"))


def examples(build: Build, folder: Path) -> Figures:
    labels, pairs = corpus_labels(build), training_pairs(build)
    policy = Policy(build.detector, build.profile.rate, build.seed)
    picked = [policy.should_rewrite(pair, labels[pair.next_verse]) for pair in pairs]
    wanted = [pair.next_verse for pair, pick in zip(pairs, picked, strict=True) if pick]
    found = _replacements(build, wanted, folder)
    made = [
        policy.example(pair, pick, found.get(pair.next_verse))
        for pair, pick in zip(pairs, picked, strict=True)
    ]
    write_jsonl(folder / "examples.jsonl", map(vars, made))
    return {
        "pairs": len(pairs),
        "picked": sum(picked),
        "rewritten": sum(bool(e.hard_negative) for e in made),
    }


def precomputed(build: Build, folder: Path) -> Figures:
    verses, _ = read_pool(build.folder("pool") / "model")
    negative = [verse.text for verse in verses if verse.sentiment is Label.NEGATIVE]
    found = _replacements(build, negative, folder)
    write_jsonl(folder / REWRITES, rewrite_rows(found))
    return {"negative": len(negative), "rewritten": len(found)}


def _replacements(build: Build, verses: Sequence[str], folder: Path) -> dict[str, Replacement]:
    critic = classifier(build).score
    model = Rewriter(build.folder("rewriter") / "model", critic, build.detector)
    rows = map_rows(
        lambda chunk: rewrite_rows(replace_negatives(chunk, model, critic)),
        sorted(set(verses), key=lambda verse: (len(verse), verse)),
        folder / "rewrites",
        size=1024,
    )
    return read_rewrites(rows)
