"""Writes the pool: next lines for a poet's own verses, of which the ranker's best are kept."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from fairverse.verse.constraints import Distinct
from fairverse.verse.prosody import Metre, Rhyme, ending, scan
from fairverse.verse.sentiment import Label
from fairverse.verse.text import words
from fairverse_generator.decoding.line import Form
from fairverse_generator.decoding.sampler import Sampler
from fairverse_generator.duplicates import DuplicateFilter
from fairverse_generator.fragments import is_whole
from fairverse_generator.runtime.token_tree import ROOT, TokenTree
from fairverse_generator.training import moods
from fairverse_generator.training.examples import Stanza
from fairverse_generator.writer import WIDTH, Writer

_LINES_A_CONTEXT = 10
_LENGTHS = range(6, 13)
_COMMON_LENGTHS = (6, 7, 8, 8, 8, 9, 10, 10, 10, 11, 12)
_OWN_LENGTH, _FIRST_LINES, _WITH_TOPIC = 0.6, 0.2, 0.5
# Left alone, a model ends most lines in a few hundred words, so some are given a rarer rhyme.
_FOR_RHYMES, _COMMON_END_WORDS = 0.06, 1_500
_MOST_TRIES = 4


def draft_verses(
    writer: Writer, stanzas: Sequence[Stanza], count: int, seed: int, mood: Label | None = None
) -> dict[str, float]:
    """Up to `count` verses by the poet of `stanzas`, each with the chance that it makes sense.

    With a `mood`, its words are the topic, are favoured, and choose the verses to follow.
    """
    rng, tree = random.Random(f"{seed} {stanzas[0].poet}"), TokenTree(writer.model)
    sampling = replace(writer.sampling, topic=moods.BIAS)
    sampler = Sampler(tree, writer.voices, sampling, rng.getrandbits(32))
    mood_words = moods.mood_words(mood) if mood else []
    spelt = (writer.model.prompts.encode(f" {word}") for word in mood_words)
    favoured = frozenset(tokens[0] for tokens in spelt if len(tokens) == 1)
    stanzas = moods.verses_with(mood_words, stanzas) or stanzas
    poet = writer.voices.row(stanzas[0].poet)
    common = [word for word, _ in writer.dictionary.uses.most_common(_COMMON_END_WORDS)]
    current: list[int] = []
    poems: dict[int, tuple[Form, list[str]]] = {}
    sounds: Counter[str] = Counter()
    found: dict[str, float] = {}

    def rare_rhymes() -> list[str]:
        word = min(rng.sample(common, min(len(common), 4)), key=lambda w: sounds[ending(w).full[0]])
        alike = writer.dictionary.find(word, 20)
        return [word, *(other.word for other in alike if other.rhyme is Rhyme.FULL)]

    def jobs() -> Iterator[tuple[int, Form]]:
        while len(found) < count:
            stanza = rng.choice(stanzas)
            verse = rng.choice(stanza.verses)
            poem = [] if rng.random() < _FIRST_LINES else [verse]
            topic = stanza.about or rng.choice([w for w in words(verse) if len(w) > 4] or [""])
            about = topic if not poem or rng.random() < _WITH_TOPIC else ""
            if mood:
                about = " and ".join(rng.sample(mood_words, 2))
            current[:] = [tree.add_all(ROOT, writer.model.prompts.poem(poem, about))]
            sampler.forget()
            own = scan(verse)
            for _ in range(_LINES_A_CONTEXT):
                keeps_length = own.syllables in _LENGTHS and rng.random() < _OWN_LENGTH
                length = own.syllables if keeps_length else rng.choice(_COMMON_LENGTHS)
                metre = own.metre if keeps_length else Metre.IAMBIC
                form = Form(poet, length, metre, topic=favoured)
                if rng.random() < _FOR_RHYMES:
                    form = replace(form, rhymes=rare_rhymes())
                poems[id(form)] = form, poem
                yield current[0], form

    for draft in sampler.draw(islice(jobs(), _MOST_TRIES * count), WIDTH, lambda: current):
        verse, (_, poem) = draft.line.verse, poems[id(draft.line.form)]
        if is_whole(verse) and not writer.quotations.quotes(verse) and Distinct(poem).admit(verse):
            found[verse] = round(writer.ranker(draft, poem)["sense"], 3)
            sounds.update(ending(verse).full)
    return found


def best_verses(
    drafts: Mapping[str, float], count: int, duplicates: DuplicateFilter
) -> dict[str, float]:
    """The best `count` that are new, each with its rank among them, from 0 to 1."""
    ranked = sorted(drafts, key=lambda verse: -drafts[verse])
    kept = list(islice(filter(duplicates.admit, ranked), count))
    return {verse: round(1 - (rank + 1) / len(kept), 1) for rank, verse in enumerate(kept)}
