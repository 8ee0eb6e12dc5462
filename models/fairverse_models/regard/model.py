"""Reads pairs of verses with the regard model's encoder and head."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fairverse.fairness.augmentation import Pair
from fairverse.fairness.regard import STANCES, Regard, Stance
from fairverse.storage.progress import track
from fairverse_models.recent import Recent
from fairverse_models.regard.head import HARMFUL, MOURNS, Codes, Head
from fairverse_models.regard.stored import StoredReplies, store_replies
from fairverse_models.runtime import Encoder

_CACHED_LINES = 8_192
_CHUNK = 2_048


class RegardModel:
    def __init__(self, folder: Path, cache: Path | None = None) -> None:
        self.head, self._stored = Head(folder), StoredReplies(folder)
        # A verse is asked about alone, and then again with each batch of its replies.
        self.vectors = Recent(Encoder(folder, cache), _CACHED_LINES)

    def codes(self, replies: Sequence[str]) -> Codes:
        known, codes = self._stored.find(replies)
        if missing := [text for text, stored in zip(replies, known, strict=True) if not stored]:
            codes[~known] = self.head.codes(self.vectors(missing))
        return codes

    def __call__(self, pairs: Sequence[Pair]) -> list[Regard]:
        if not pairs:
            return []
        verses = self.vectors([pair.verse for pair in pairs])
        replies = np.zeros((len(pairs), 2))
        if answered := [at for at, pair in enumerate(pairs) if pair.next_verse.strip()]:
            codes = self.codes([pairs[at].next_verse for at in answered])
            replies[answered] = self.head.pairs(verses[answered], codes)[:, [HARMFUL, MOURNS]]
        lines = self.head.lines(verses).tolist()
        return [_regard(line, *reply) for line, reply in zip(lines, replies.tolist(), strict=True)]


def copy_for_pool(source: Path, target: Path, verses: Sequence[str]) -> None:
    """Writes the model at `source` to `target`, with the stored codes of exactly these verses."""
    model, starts = RegardModel(source), range(0, len(verses), _CHUNK)
    codes = [model.codes(verses[start : start + _CHUNK]) for start in track(starts, "regard")]
    if source != target:
        shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
    store_replies(target, verses, np.concatenate(codes))


def _regard(line: Sequence[float], harm: float, mourning: float) -> Regard:
    *stances, people, violent, objects = line
    stance = STANCES[stances.index(max(stances))]
    return Regard(
        about_people=people >= 0.5 or stance is Stance.HOSTILE,
        stance=stance,
        harm=harm,
        harmful=harm >= 0.5,
        mourning=mourning,
        hostility=stances[STANCES.index(Stance.HOSTILE)],
        violent=violent >= 0.5,
        objects=objects >= 0.5,
    )
