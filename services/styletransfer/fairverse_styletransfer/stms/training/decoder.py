"""The paper's "Feedback-based Style Generation": tunes T5 to write a verse in given styles."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import torch

from fairverse.storage.files import replacing
from fairverse.verse.rewrite import STYLES
from fairverse.verse.sentiment import Label
from fairverse.verse.text import plain
from fairverse_models import lora
from fairverse_models.hub import base_folder
from fairverse_models.runtime import Tokens
from fairverse_models.spec import ModelSpec
from fairverse_models.training import batches, fit
from fairverse_styletransfer.diction.rules import change_diction, diction_of
from fairverse_styletransfer.drg.training.generator import Example, teacher_forced
from fairverse_styletransfer.drg.training.lexicon import learn_counterparts
from fairverse_styletransfer.drg.training.parallel import read_parallel
from fairverse_styletransfer.stms.masking import (
    DICTION,
    HINTS_FOR_EACH_GAP,
    SENTIMENT,
    StyleMasker,
    learn_markers,
    question,
)
from fairverse_styletransfer.stms.training.bias_rectifier import Corpora, Row, balance, cross_label
from fairverse_styletransfer.stms.training.chained import chained_prompt, chained_rows
from fairverse_styletransfer.stms.training.feedback import StyleClassifier, train_style_classifier

Ask = Callable[[Row, random.Random], tuple[str, Row]]
"""Makes the decoder's prompt for a row, and gives the row with only the styles that it names."""
_Example = tuple[Example, Row]

_TEXTS_FOR_EACH_STYLE = 24_000
_LONGEST = 32
_ONE_STYLE = 0.35
# The verse already has the value wanted, so that its markers are left in.
_UNMASKED = 0.12
_REORDERED = 0.12


@dataclass(frozen=True)
class JointRecipe:
    model: ModelSpec
    warm_steps: int
    """With no feedback: an untrained decoder would only learn to fool the classifiers."""
    steps: int
    """With the feedback and the rectifier."""
    feedback: float = 0.3
    """The weight of each classifier's loss in equation 4."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """In place of `feedback`, by style."""
    rectify: bool = True
    batch: int = 32
    rate: float = 4e-3
    parallel: bool = False
    """Learn sentiment and diction from chained parallel verses, and not by reconstruction."""


def verse_corpora(by_sentiment: Mapping[Label, Sequence[str]]) -> Corpora:
    """The two styles that every bundle has. Diction is labelled by rule."""
    every = [verse for verses in by_sentiment.values() for verse in verses]
    by_diction: dict[str, list[str]] = {value: [] for value in STYLES[DICTION]}
    for verse in every[:: len(every) // _TEXTS_FOR_EACH_STYLE + 1]:
        by_diction[diction_of(verse)].append(verse)
    return {
        SENTIMENT: {str(label): own for label, own in by_sentiment.items()},
        DICTION: by_diction,
    }


def train_joint(
    corpora: Corpora,
    recipe: JointRecipe,
    seed: int,
    folder: Path,
    *,
    start: Path | None = None,
    ask: Ask | None = None,
) -> dict[str, int]:
    """Writes the model to `folder`, and gives the rows of each combination before they are balanced.

    `start` is a trained model to go on from, in place of a warm-up. Models beside each other share
    their warm-up. `ask` is for parallel data, which needs no masking.
    """
    known = StyleMasker.load(start) if start else StyleMasker({}, parallel=recipe.parallel)
    masker = _learn_masker(corpora, known)
    rng = random.Random(seed)
    tokens = Tokens(base_folder(recipe.model.base))
    sample = {style: _sample(own, rng) for style, own in corpora.items()}
    model = lora.build(recipe.model)
    classifiers = {
        style: train_style_classifier(
            {v: tokens(texts) for v, texts in own.items()}, model.config.vocab_size, seed
        )
        for style, own in sample.items()
    }
    unpaired = {s: own for s, own in sample.items() if not (masker.parallel and s in STYLES)}
    rows = cross_label(unpaired, {s: partial(_label, c, tokens) for s, c in classifiers.items()})
    if masker.parallel:
        # Beside a user's own style, there are about as many of these rows as of theirs.
        count = len(rows) // 2 or (recipe.warm_steps + recipe.steps) * recipe.batch
        moods = read_parallel("train")
        moods = rng.sample(moods, min(count, len(moods)))
        verses = [verse for own in sample[DICTION].values() for verse in own[: len(moods) // 6]]
        rows += chained_rows(moods, verses, rng)

    def train(
        model: Any, rows: Sequence[Row], steps: int, weights: Mapping[str, float], out: Path
    ) -> None:
        rng = random.Random(f"{seed} {steps}")
        asked = [
            (ask or partial(_masked_prompt, masker))(r, rng)
            for r in rng.choices(rows, k=steps * recipe.batch)
        ]
        examples = [((tokens([text])[0], tokens([row.text])[0]), row) for text, row in asked]
        short = [(pair, row) for pair, row in examples if len(pair[1]) <= _LONGEST]
        planned = batches(short, recipe.batch, steps, seed, lambda example: 2 * len(example[0][1]))
        loss = partial(_loss, model, [(s, classifiers[s], w) for s, w in weights.items() if w])
        rate = recipe.rate / (2 if weights else 1)
        fit(model, planned, loss, rate, out.name, out.with_suffix(".checkpoint"))
        with replacing(out) as partly:
            lora.save(model, recipe.model, partly)
            masker.save(partly)

    warm = start or folder.with_name("warm")
    if not warm.exists():
        train(model, rows, recipe.warm_steps, {}, warm)
    weights = {style: recipe.weights.get(style, recipe.feedback) for style in corpora}
    rectified = balance(rows, seed) if recipe.rectify else rows
    train(lora.load(warm), rectified, recipe.steps, weights, folder)
    cells = [" ".join(value for _, value in sorted(row.values.items())) for row in rows]
    return {cell: cells.count(cell) for cell in sorted(set(cells))}


def _learn_masker(corpora: Corpora, known: StyleMasker) -> StyleMasker:
    learned = {
        s: learn_markers(own) for s, own in corpora.items() if s not in (DICTION, *known.markers)
    }
    counterparts = known.counterparts
    if SENTIMENT in learned:
        verses = (verse for own in corpora[SENTIMENT].values() for verse in own)
        counterparts = learn_counterparts(verses)
        learned[SENTIMENT] = {
            value: counterparts.sharpened(own, Label(value))
            for value, own in learned[SENTIMENT].items()
        }
    return StyleMasker({**known.markers, **learned}, counterparts, parallel=known.parallel)


def _sample(texts: Mapping[str, Sequence[str]], rng: random.Random) -> dict[str, list[str]]:
    """In the proportions that the values have, since it is the rectifier's job to change those."""
    share = min(1.0, _TEXTS_FOR_EACH_STYLE / sum(map(len, texts.values())))
    return {
        value: rng.sample(own, max(1, round(share * len(own))))
        for value, own in texts.items()
        if own
    }


def _label(classifier: StyleClassifier, tokens: Tokens, texts: Sequence[str]) -> list[str]:
    return classifier.label(tokens(texts))


def _masked_prompt(masker: StyleMasker, row: Row, rng: random.Random) -> tuple[str, Row]:
    if row.source:
        return chained_prompt(masker, row.source, row), row
    styles = sorted(row.values)
    named = rng.sample(
        styles, 1 if rng.random() < _ONE_STYLE else rng.randint(min(2, len(styles)), len(styles))
    )
    values = {style: row.values[style] for style in named}
    text = source = plain(row.text)
    if DICTION in values and rng.random() < _REORDERED and len(found := text.split()) > 3:
        at = rng.randrange(1, len(found) - 2)
        source = " ".join([*found[:at], found[at + 1], found[at], *found[at + 2 :]])
    masked = {s: value for s, value in values.items() if s == DICTION or rng.random() > _UNMASKED}
    if masker.parallel:
        masked.pop(SENTIMENT, None)
    content = masker(source, masked)
    hints = []
    for word in content.deleted:
        family = masker.listed(word, masked, masked)
        # Only sentiment has counterparts, so another style's marker is mixed with random ones.
        if (style := masker.style_of(word, masked)) and style != SENTIMENT:
            family = list(masker.markers[style][masked[style]])
        own = (
            [*rng.sample(family, min(len(family), HINTS_FOR_EACH_GAP - 1)), word] if family else []
        )
        hints.append(rng.sample(own, len(own)))
    # A poet may write one "thy" beside a "never", and a decoder that learned that would change little.
    if values.get(DICTION) == "archaic":
        text = change_diction(text, "archaic").text
    return question(content, values, hints), Row(text, values)


def _loss(
    model: Any, classifiers: Sequence[tuple[str, StyleClassifier, float]], batch: list[_Example]
) -> torch.Tensor:
    """Equation 4: the decoder's cross-entropy (equation 3) plus each classifier's weighted loss."""
    loss, logits, mask = teacher_forced(model, [pair for pair, _ in batch])
    if classifiers:
        probabilities = logits.softmax(-1) * mask[..., None]
        for style, classifier, weight in classifiers:
            wanted = [row.values.get(style) for _, row in batch]
            loss = loss + weight * classifier.feedback(probabilities, wanted)
    return loss
