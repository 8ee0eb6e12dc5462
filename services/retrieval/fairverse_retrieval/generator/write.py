"""Writes one poet's share of the pool, steering towards the rhymes and lengths that it lacks."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence

from fairverse.prosody import ending, scan
from fairverse.text import WORD
from fairverse_retrieval.generator.model import Prompt
from fairverse_retrieval.generator.sample import Sampler
from fairverse_retrieval.generator.sieve import Sieve
from fairverse_retrieval.generator.wholeness import is_whole, tidy

Rhymes = dict[str, list[str]]
"""For each common rhyme sound, the words that end lines with it, the commonest first."""

_COMMON_LENGTHS = (6, 7, 8, 8, 9, 10, 10, 11, 12)
_LENGTHS = range(4, 17)
_OWN_LENGTHS = 0.7
_STEERED = 0.2
_VERSES_FOR_EACH_RHYME = 3
_LEAST_FLUENT = 0.15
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


def write_verses(
    sampler: Sampler,
    poet: str,
    own: Sequence[str],
    count: int,
    rhymes: Rhymes,
    sieve: Sieve,
    seed: int,
) -> list[str]:
    """Up to `count` verses; fewer only if the generator keeps failing the filters."""
    rng = random.Random(f"{seed} {poet}")
    voice = sampler.model.poets.index(poet)
    measured = (scan(verse).syllables for verse in rng.sample(own, min(len(own), 300)))
    lengths = [length for length in measured if length in _LENGTHS] or _COMMON_LENGTHS
    kept: list[str] = []
    asked = 0

    def write(last_words: Sequence[tuple[int, ...]]) -> None:
        nonlocal asked
        prompts = [
            Prompt(
                voice, rng.choice(lengths if rng.random() < _OWN_LENGTHS else _COMMON_LENGTHS), word
            )
            for word in last_words
        ]
        drafts = sorted(
            sampler.draw(prompts, rng.getrandbits(32)), key=lambda draft: -draft.fluency
        )
        whole = [verse for draft in drafts if is_whole(verse := tidy(draft.text))]
        fluent = whole[: len(whole) - int(_LEAST_FLUENT * len(whole))]
        rng.shuffle(fluent)
        kept.extend(verse for verse in fluent if len(kept) < count and sieve.admit(verse))
        asked += len(prompts)

    def fill(wanted: float) -> None:
        for _ in range(_MOST_ROUNDS):
            if len(kept) >= wanted:
                return
            rate = max(len(kept) / asked if asked else 0.7, 0.2)
            write([()] * (round((wanted - len(kept)) / rate) + 16))

    fill((1 - _STEERED) * count)
    lacking = [
        tokens for word in _lacking(kept, rhymes, rng) if (tokens := sampler.model.encode(word))
    ]
    write(lacking[: round(1.5 * _STEERED * count)])
    fill(count)
    return kept


def _lacking(verses: Sequence[str], rhymes: Rhymes, rng: random.Random) -> list[str]:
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
