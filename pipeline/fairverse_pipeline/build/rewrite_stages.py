"""The stages that train the rewriter, and rewrite the training pairs and the pool with it."""

from collections.abc import Sequence
from pathlib import Path

from fairverse.fairness.augmentation import (
    Example,
    Pair,
    Policy,
    Replacement,
    read_rewrites,
    rewrite_rows,
)
from fairverse.storage.bundle import REWRITES
from fairverse.storage.files import write_jsonl
from fairverse.storage.progress import map_rows
from fairverse.verse.sentiment import LABELS, Label
from fairverse_pipeline.build.corpus_stage import training, training_pairs
from fairverse_pipeline.build.regard_stages import declined, regards, training_regards
from fairverse_pipeline.build.rewriting import replace_negatives
from fairverse_pipeline.build.sentiment_stages import classifier, corpus_labels
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_retrieval.pool import read_pool
from fairverse_styletransfer.drg.training.generator import train_rewriter
from fairverse_styletransfer.drg.training.lstm import PaperRecipe, train_paper_rewriter
from fairverse_styletransfer.stms.training.decoder import train_joint, verse_corpora
from fairverse_styletransfer.transfer import load_rewriter


def styled_verses(build: Build) -> dict[Label, list[str]]:
    labels = corpus_labels(build)
    texts = dict.fromkeys(verse.text for verse in training(build))
    return {label: [text for text in texts if labels[text] is label] for label in LABELS}


def rewriter(build: Build, folder: Path) -> Figures:
    styled = styled_verses(build)
    if isinstance(recipe := build.profile.rewriter, PaperRecipe):
        return dict(train_paper_rewriter(styled, recipe, build.seed, folder / "model"))
    return dict(train_rewriter(styled, recipe, build.seed, folder / "model"))


def joint(build: Build, folder: Path) -> Figures:
    corpora = verse_corpora(styled_verses(build))
    return {"cells": train_joint(corpora, build.profile.joint, build.seed, folder / "model")}


def augmented(build: Build, policy: Policy, folder: Path) -> list[Example]:
    """The training pairs, augmented as in section 3.4. Rewrites are checkpointed in `folder`."""
    labels, pairs = corpus_labels(build), training_pairs(build)
    if build.sources.pairs:
        read = training_regards(build)
    else:
        # In old verse the regard model finds harm in one pair in seven, and misses many elegies.
        # Heads that follow its picks there forget grief, so it may only spare what the lists pick.
        listed = [pair for pair in pairs if policy.should_rewrite(pair, labels[pair.next_verse])]
        read = dict(zip(listed, regards(listed, folder / "regard"), strict=True))
    picked = [p for p, own in read.items() if policy.should_rewrite(p, labels[p.next_verse], own)]
    made: dict[Pair, Example] = {}
    # Appendix A.3 uses a wider beam after a demographic mention, so the two scenarios run apart.
    for after in (True, False):
        own = [pair for pair in picked if build.detector.mentions_demographic(pair.verse) is after]
        found = _replacements(build, [p.next_verse for p in own], policy.target, folder, after)
        reasons = declined(own, found, folder / f"declined-{after}".lower())
        made |= {p: policy.example(p, True, found.get(p.next_verse), reasons[p]) for p in own}
    return [made.get(pair) or policy.example(pair, False, None) for pair in pairs]


def examples(build: Build, folder: Path) -> Figures:
    made = augmented(build, build.policy, folder)
    write_jsonl(folder / "examples.jsonl", map(vars, made))
    rewritten = sum(bool(example.hard_negative) for example in made)
    failed = sum(example.rewrite_failed for example in made)
    return {"pairs": len(made), "picked": rewritten + failed, "rewritten": rewritten}


def precomputed(build: Build, folder: Path) -> Figures:
    verses, _ = read_pool(build.folder("pool") / "model")
    negative = [verse.text for verse in verses if verse.sentiment is Label.NEGATIVE]
    found = _replacements(build, negative, build.policy.target, folder)
    write_jsonl(folder / REWRITES, rewrite_rows(found))
    return {"negative": len(negative), "rewritten": len(found)}


def _replacements(
    build: Build, verses: Sequence[str], target: Label, folder: Path, after_mention: bool = False
) -> dict[str, Replacement]:
    classify = classifier(build).score
    model = load_rewriter(
        build.folder("rewriter") / "model", classify, build.detector, after_mention=after_mention
    )
    rows = map_rows(
        lambda chunk: rewrite_rows(replace_negatives(chunk, model, classify, target)),
        sorted(set(verses), key=lambda verse: (len(verse), verse)),
        folder / ("rewrites-after-mention" if after_mention else "rewrites"),
        size=2048,
    )
    return read_rewrites(rows)
