"""Negation: "no joy is left" is sad with no sad word in it, and "no sorrow" is not sad at all."""

import re
from collections.abc import Iterator

from fairverse.text import WORD, fold
from fairverse_styletransfer.markers import Cut, Salience, Span

_AFFIRMED = {
    "no more": "once more", "no longer": "once again", "no": "some", "not": "still",
    "never": "ever", "ne'er": "e'er", "nor": "and", "without": "with", "nothing": "something",
    "naught": "much", "none": "some", "cannot": "can still", "can't": "can", "won't": "will",
    "don't": "do", "nevermore": "evermore",
}  # fmt: skip
_NEGATOR = re.compile(rf"(?<![\w-])(?:{'|'.join(_AFFIRMED)})(?![\w-])".replace("'", "['’]"), re.I)
_CLAUSE = re.compile(r"[^,;:.!?]*")
_REACH = 3
_CLEAR = 2.0


def _negated(verse: str, salience: Salience) -> Iterator[tuple[re.Match[str], Span]]:
    """Each negator that reaches a marker, with that marker."""
    for negator in _NEGATOR.finditer(verse):
        clause = _CLAUSE.match(verse, negator.end())
        assert clause
        for word in list(WORD.finditer(verse, *clause.span()))[:_REACH]:
            if salience.get(fold(word[0]), 0.0) >= _CLEAR:
                yield negator, word.span()
                break


def denied(verse: str, salience: Salience) -> list[Span]:
    """The markers that the verse denies. To replace one would turn the verse the wrong way."""
    return [marker for _, marker in _negated(verse, salience)]


def affirm(verse: str, wanted: Salience) -> tuple[Cut, list[str]]:
    """Cuts each negator that denies a marker of the wanted style, and gives what to put there."""
    negators = [negator for negator, _ in _negated(verse, wanted)]
    if negators and "nor" in map(fold, _NEGATOR.findall(verse)):
        # "No joy nor rest" must not become "some joy nor rest".
        negators = list(_NEGATOR.finditer(verse))
    cut = Cut(verse, tuple(negator.span() for negator in negators))
    return cut, [_AFFIRMED[word] for word in cut.deleted]
