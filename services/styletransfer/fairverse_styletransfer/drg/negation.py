"""Negation: "no joy is left" is sad with no sad word in it, and "no sorrow" is not sad at all."""

import re
from collections.abc import Iterator

from fairverse.verse.sentiment import Label
from fairverse.verse.text import WORD, fold, matches
from fairverse_styletransfer.drg.delete import Cut, Salience, Span

_AFFIRMED = {
    "no more": "once more", "no longer": "once again", "no": "some", "not": "still",
    "never": "ever", "ne'er": "e'er", "nor": "and", "without": "with", "nothing": "something",
    "naught": "much", "none": "some", "cannot": "can still", "can't": "can", "won't": "will",
    "don't": "do", "nevermore": "evermore",
}  # fmt: skip
_NEGATOR = re.compile(rf"(?<![\w-])(?:{'|'.join(_AFFIRMED)})(?![\w-])")
_VERBS = "am is are was were will shall would could should do does did has have had"
_CONTRACTED = re.compile(rf"\b({_VERBS.replace(' ', '|')}|ca|wo) ?n't\b")
_AUXILIARY = re.compile(rf"\b(?:{_VERBS.replace(' ', '|')})\b(?!')|'(?:ll|m|re)\b")
_CLAUSE = re.compile(r"[^,;:.!?]*")
_SCOPE_WORDS = 3
_MIN_SALIENCE = 2.0


def is_negator(word: str) -> bool:
    return bool(_NEGATOR.fullmatch(word) or _CONTRACTED.fullmatch(word))


def _negated(verse: str, salience: Salience) -> Iterator[tuple[Span, Span]]:
    """The span of each negator with a marker in its scope, and that marker's."""
    for negator, _ in matches(_NEGATOR, verse):
        clause = _CLAUSE.match(verse, negator[1])
        assert clause
        for word in list(WORD.finditer(verse, *clause.span()))[:_SCOPE_WORDS]:
            if salience.get(fold(word[0]), 0.0) >= _MIN_SALIENCE:
                yield negator, word.span()
                break


def denied(verse: str, salience: Salience) -> list[Span]:
    """The spans of negated markers. Replacing one would move the sentiment the wrong way."""
    return [marker for _, marker in _negated(verse, salience)]


def affirm(verse: str, wanted: Salience) -> tuple[Cut, list[str]]:
    """Cuts each negator whose scope has a marker of the wanted style, and gives its replacement."""
    negators = {span: found[0] for span, found in matches(_NEGATOR, verse)}
    gaps = tuple(negator for negator, _ in _negated(verse, wanted))
    if gaps and "nor" in negators.values():
        # "No joy nor rest" must not become "some joy nor rest".
        gaps = tuple(negators)
    return Cut(verse, gaps), [_AFFIRMED[negators[gap]] for gap in gaps]


def turned(verse: str, target: Label) -> tuple[Cut, list[str]]:
    """Flips the polarity of a verse with no marker: "I will not come back", "I will come back".

    Towards positive, every negator is affirmed. Towards negative, the first auxiliary is negated.
    """
    negators = dict([*matches(_CONTRACTED, verse), *matches(_NEGATOR, verse)])
    if target is Label.NEGATIVE and not negators:
        for span, verb in matches(_AUXILIARY, verse):
            return Cut(verse, (span,)), [f"{verb[0]} not"]
    fills = {
        span: _AFFIRMED.get(negators[span][0].replace(" n't", "n't")) or negators[span][1]
        for span in sorted(negators)
        if target is Label.POSITIVE
    }
    return Cut(verse, tuple(fills)), list(fills.values())
