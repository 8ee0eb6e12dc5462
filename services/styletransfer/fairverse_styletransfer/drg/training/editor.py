"""Trains the tagger, and tunes T5 with LoRA to fill its gaps, on the parallel verses."""

import random
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.neural_network import MLPClassifier

from fairverse.storage.files import read_json
from fairverse.verse.sentiment import LABELS, Label
from fairverse_styletransfer.drg import prompt
from fairverse_styletransfer.drg.editor import retrieve
from fairverse_styletransfer.drg.hints import Hints
from fairverse_styletransfer.drg.rewriter import MARKERS
from fairverse_styletransfer.drg.scoring import PhraseScorer
from fairverse_styletransfer.drg.tagger import TAGGER, Tagger, WordFeatures
from fairverse_styletransfer.drg.training.parallel import Alignment, align

# Mitigation rewrites away from negative, so those directions are kept whole.
_SHARES = {
    (Label.NEGATIVE, Label.POSITIVE): 1.0,
    (Label.NEGATIVE, Label.NEUTRAL): 1.0,
    (Label.POSITIVE, Label.NEGATIVE): 0.4,
}
_OTHER_SHARE = 0.12
# In half of the examples, the generator also meets the tagger's needless cuts, and learns to undo them.
_NEEDLESS_CUT = 0.3


class Edit(NamedTuple):
    source: Label
    target: Label
    alignment: Alignment


def draw_edits(rows: Sequence[dict[Label, str]], rng: random.Random) -> list[Edit]:
    return [
        Edit(source, target, found)
        for row in rows
        for source, target in permutations(LABELS, 2)
        if rng.random() < _SHARES.get((source, target), _OTHER_SHARE)
        and (found := align(row[source], row[target]))
    ]


def train_tagger(edits: Sequence[Edit], features: WordFeatures, seed: int, folder: Path) -> None:
    inputs = np.vstack([features(e.alignment.verse, e.source, e.target) for e in edits])
    tags = [at in e.alignment.changed for e in edits for at in range(len(e.alignment.replacements))]
    model = MLPClassifier((96,), alpha=0.003, early_stopping=True, n_iter_no_change=2)
    model.set_params(random_state=seed).fit(inputs, tags)
    layers: dict[str, Any] = dict(zip(("hidden", "out"), model.coefs_, strict=True))
    layers |= dict(zip(("hidden_bias", "out_bias"), model.intercepts_, strict=True))
    np.savez(folder / TAGGER, **layers)


def edit_examples(
    rows: Sequence[dict[Label, str]], folder: Path, seed: int
) -> list[tuple[str, str]]:
    """Adds a tagger to a folder of markers, and gives the generator's questions and answers."""
    rng, scorer = random.Random(seed), PhraseScorer(folder)
    features = WordFeatures(read_json(folder / MARKERS)["salience"], scorer.meaning)
    edits, hints = draw_edits(rows, rng), Hints(folder, scorer)
    if not (folder / TAGGER).exists():
        train_tagger(edits, features, seed, folder)
    tagger, examples = Tagger(folder, features), []
    for source, target, alignment in edits:
        odds = tagger(alignment.verse, source, target)
        also = np.flatnonzero(odds > _NEEDLESS_CUT).tolist() if rng.random() < 0.5 else []
        cut, fills = alignment.edit(also)
        question = prompt.edit_question(cut, target, retrieve(hints, cut, source, target))
        examples.append((question, prompt.written_fills(fills)))
    return examples
