"""Parallel data for two styles: a parallel verse's change of sentiment, then the diction rules.

Reconstruction alone never shows the decoder a style being changed. These pairs do.
"""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from fairverse.verse.rewrite import STYLES
from fairverse.verse.sentiment import LABELS, Label
from fairverse.verse.text import plain
from fairverse_styletransfer.diction.rules import agrees, change_diction, diction_of
from fairverse_styletransfer.stms.masking import DICTION, SENTIMENT, StyleMasker, question
from fairverse_styletransfer.stms.training.bias_rectifier import Row

_SHARES = {
    (Label.NEGATIVE, Label.POSITIVE): 1.0,
    (Label.NEGATIVE, Label.NEUTRAL): 0.4,
    (Label.POSITIVE, Label.NEGATIVE): 0.3,
}
_OTHER_SHARE = 0.08
_SENTIMENT_ALONE = 0.2


def chained_rows(
    moods: Sequence[dict[Label, str]], verses: Sequence[str], rng: random.Random
) -> Iterator[Row]:
    """Each row has its source. `verses` add changes of diction alone, in the poets' own words.

    A row is left out if the rules find no way to its diction, or break its grammar.
    """
    in_diction = cache(lambda text, diction: plain(change_diction(text, diction).text))
    for own, (before, after) in product(moods, product(LABELS, LABELS)):
        if rng.random() >= _SHARES.get((before, after), _OTHER_SHARE):
            continue
        start = rng.choice(STYLES[DICTION])
        source = Row(in_diction(own[before], start), {SENTIMENT: before})
        if rng.random() < _SENTIMENT_ALONE:
            yield Row(in_diction(own[after], start), {SENTIMENT: after}, source)
            continue
        # Most requests are for the diction that the verse lacks.
        diction = rng.choice([*STYLES[DICTION], *(d for d in STYLES[DICTION] if d != start)])
        text = in_diction(own[after], diction)
        if diction_of(text) == diction and agrees(text):
            yield Row(text, {SENTIMENT: after, DICTION: diction}, source)
    for verse, diction in product(verses, STYLES[DICTION]):
        if (text := in_diction(verse, diction)) != plain(verse) and agrees(text):
            yield Row(text, {DICTION: diction}, Row(plain(verse), {}))


def chained_prompt(masker: StyleMasker, source: Row, row: Row) -> str:
    unwanted = {s: value for s, value in source.values.items() if value != row.values[s]}
    content = masker(source.text, unwanted)
    hints = [masker.shown(word, unwanted, row.values) for word in content.deleted]
    return question(content, row.values, hints)
