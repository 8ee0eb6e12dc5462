"""Writes one poet's share of the pool, steering towards the rhymes and lengths that it lacks."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fairverse.verse.prosody import Metre, ending, scan
from fairverse.verse.text import WORD
from fairverse_generator.duplicates import DuplicateFilter
from fairverse_generator.fragments import is_whole, tidy
from fairverse_generator.legacy.model import Prompt
from fairverse_generator.legacy.sample import Sampler
from fairverse_generator.legacy.usage import Usage

Rhymes = dict[str, list[str]]
"""For each common rhyme sound, the words that end lines with it, the commonest first."""

_COMMON_LENGTHS = (6, 7, 8, 8, 9, 10, 10, 10, 11, 12)
_LENGTHS = range(5, 15)
_OWN_LENGTHS = 0.7
_FOR_RHYMES = 0.04
_VERSES_FOR_EACH_RHYME = 3
_DROPPED = 0.25
# Past this, a draft is more fluent only by being plainer prose.
_FLUENT_ENOUGH = 3.0
_METRE_BONUS = 0.8
_FLUENCY_WEIGHT, _STRANGENESS_WEIGHT, _RARITY_WEIGHT = 0.5, 0.35, 0.7
_MOST_ROUNDS = 12


def common_rhymes(verses: Iterable[str], most: int = 800) -> Rhymes:
    last_words = Counter(WORD.findall(verse)[-1] for verse in verses)
    sounds: Counter[str] = Counter()
    rhymes: Rhymes = {}
    for word, count in last_words.most_common():
        if word.islower() and (full := ending(word).full):
            sounds[full[0]] += count
            rhymes.setdefault(full[0], []).append(word)
    return {s: rhymes[s][:8] for s, _ in sounds.most_common(most) if len(rhymes[s]) > 1}


@dataclass(frozen=True)
class Writer:
    sampler: Sampler
    usage: Usage
    sieve: DuplicateFilter
    rhymes: Rhymes

    def write(self, poet: str, own: Sequence[str], count: int, seed: int) -> dict[str, float]:
        """Up to `count` verses, each with its percentile by quality, from 0 to 1."""
        rng = random.Random(f"{seed} {poet}")
        voice = self.sampler.model.poets.index(poet)
        models = rng.sample(own, min(len(own), 300))
        lengths = [n for verse in models if (n := scan(verse).syllables) in _LENGTHS]
        regular = sum(map(_is_duple, models)) / len(models)
        kept: dict[str, float] = {}
        asked = 0
        threshold: float | None = None

        def prompt(last_word: tuple[int, ...]) -> Prompt:
            choices = lengths if lengths and rng.random() < _OWN_LENGTHS else _COMMON_LENGTHS
            return Prompt(voice, rng.choice(choices), last_word, rng.random() < 1.25 * regular)

        def draw(last_words: Sequence[tuple[int, ...]]) -> None:
            nonlocal asked, threshold
            asked += len(last_words)
            quality = {
                verse: self._quality(verse, draft.fluency, regular)
                for draft in self.sampler.draw(list(map(prompt, last_words)), rng.getrandbits(32))
                if is_whole(verse := tidy(draft.text)) and self.usage.is_natural(verse)
            }
            # The first round sets the threshold, which verses written to a given last word must also meet.
            if threshold is None and quality:
                threshold = sorted(quality.values())[int(_DROPPED * len(quality))]
            for verse in (
                verse for verse in quality if threshold is None or quality[verse] >= threshold
            ):
                if len(kept) < count and self.sieve.admit(verse):
                    kept[verse] = quality[verse]

        def fill(wanted: float) -> None:
            for _ in range(_MOST_ROUNDS):
                if len(kept) < wanted:
                    rate = max(len(kept) / asked if asked else 0.6, 0.2)
                    draw([()] * (round((wanted - len(kept)) / rate) + 16))

        fill((1 - _FOR_RHYMES) * count)
        lacking = filter(None, map(self.sampler.model.encode, _lacking(kept, self.rhymes, rng)))
        draw(list(lacking)[: round(2.5 * _FOR_RHYMES * count)])
        fill(count)
        ranked = sorted(kept, key=kept.__getitem__)
        return {verse: round(rank / len(ranked), 1) for rank, verse in enumerate(ranked)}

    def _quality(self, verse: str, fluency: float, regular: float) -> float:
        """`regular` is the share of the poet's own verses that keep a strict beat."""
        return (
            _FLUENCY_WEIGHT * min(fluency, _FLUENT_ENOUGH)
            - _STRANGENESS_WEIGHT * self.usage.strangeness(verse)
            + _RARITY_WEIGHT * self.usage.rarity(verse)
            + _METRE_BONUS * regular * _is_duple(verse)
        )


def _is_duple(verse: str) -> bool:
    """Strictly iambic or trochaic after its first foot."""
    scanned = scan(verse)
    tail = scanned.stress[2:]
    return (
        scanned.metre in (Metre.IAMBIC, Metre.TROCHAIC)
        and "ww" not in tail
        and "ss" not in tail
        and not scanned.stress.startswith("ww")
    )


def _lacking(verses: Iterable[str], rhymes: Rhymes, rng: random.Random) -> list[str]:
    """End words for the rhymes that have too few different ones, the commonest rhyme first."""
    have: dict[str, set[str]] = {}
    for end in map(ending, verses):
        for sound in end.full:
            have.setdefault(sound, set()).add(end.word)
    wanted = []
    for sound, words in rhymes.items():
        unused = [word for word in words if ending(word).word not in have.get(sound, ())]
        missing = _VERSES_FOR_EACH_RHYME - len(have.get(sound, ()))
        wanted += rng.sample(unused, max(0, min(missing, len(unused))))
    return wanted
