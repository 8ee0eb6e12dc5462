"""Delete: finds attribute markers (n-grams salient in one style), and removes them from a verse."""

import math
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass

from fairverse.fairness.slurs import slurs_in
from fairverse.verse.sentiment import Label
from fairverse.verse.text import WORD, fold, joined, ngrams, uniform, words

Salience = dict[str, float]
Span = tuple[int, int]

LONGEST = 2
OPPOSITE = {Label.POSITIVE: Label.NEGATIVE, Label.NEGATIVE: Label.POSITIVE}
_MIN_COUNT = 4
_MIN_SALIENCE = 1.5
_NEUTRAL_VOCABULARY = 2_500
_MAX_NEUTRAL_SALIENCE = 2.5
FUNCTION_WORDS = frozenset(
    """the a an and or but of to in on at by for with from as that this is are was were be i me my
    we us our you your thou thee thy he him his she her it its they them their who which
    not no cannot never nor all so when then there shall will have has had""".split()
)
_NEGATIONS = frozenset({"no", "not", "never", "nor", "without"})


def learn_salience(verses: Mapping[Label, Sequence[str]]) -> dict[Label, Salience]:
    """Each style's salience of an n-gram: the ratio of its add-one counts there and in the opposite.

    Counts are scaled for corpus size. The ratio is capped at twice that against neutral verses,
    or "the sea" would be a marker as soon as one style used it more.
    """
    counts = {label: _count(own) for label, own in verses.items()}

    def ratio(gram: str, label: Label, other: Label) -> float:
        scale = len(verses[label]) / max(len(verses[other]), 1)
        return (counts[label][gram] + 1) / (counts[other][gram] * scale + 1)

    learned, cap = {}, 2 if verses[Label.NEUTRAL] else math.inf
    for label, other in OPPOSITE.items():
        found = {
            gram: round(min(ratio(gram, label, other), cap * ratio(gram, label, Label.NEUTRAL)), 1)
            for gram, count in counts[label].items()
            if count >= _MIN_COUNT * len(gram.split()) and not slurs_in(gram)
        }
        learned[label] = {gram: value for gram, value in found.items() if _is_marker(gram, found)}
    return learned


def plain_words(verses: Sequence[str], salience: Mapping[Label, Salience]) -> frozenset[str]:
    """Frequent content words that mark no style, which serve as the neutral style's markers."""
    counts = Counter(word for verse in verses for word in words(verse))
    return frozenset(
        word
        for word, _ in counts.most_common(_NEUTRAL_VOCABULARY)
        if word.isalpha()
        and len(word) > 2
        and word not in FUNCTION_WORDS
        and not slurs_in(word)
        and all(own.get(word, 0.0) < _MAX_NEUTRAL_SALIENCE for own in salience.values())
    )


def _count(verses: Iterable[str]) -> Counter[str]:
    return Counter(
        " ".join(gram)
        for tokens in map(words, verses)
        for n in range(1, LONGEST + 1)
        for gram in ngrams(tokens, n)
    )


def _is_marker(gram: str, found: Salience) -> bool:
    """A bigram must be more salient than either of its words: "no more", "passed away"."""
    parts = gram.split()
    if len(parts) == 1:
        return found[gram] >= _MIN_SALIENCE
    strongest = max(found.get(word, 1.0) for word in parts)
    return (
        found[gram] >= (1 if parts[0] in _NEGATIONS else 3) * max(strongest, 2.0) and strongest < 5
    )


@dataclass(frozen=True)
class Cut:
    """A verse and the character spans of its deleted markers. `content` is what remains."""

    verse: str
    gaps: tuple[Span, ...]

    @property
    def deleted(self) -> list[str]:
        return [fold(self.verse[start:end]) for start, end in self.gaps]

    @property
    def pieces(self) -> list[str]:
        """The text before, between and after the gaps."""
        edges = [0, *(edge for gap in self.gaps for edge in gap), len(self.verse)]
        return [self.verse[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    @property
    def content(self) -> str:
        return re.sub(r" (?=[,;:.!?])", "", " ".join("".join(self.pieces).split()))

    def word_by_word(self, phrases: Container[str]) -> "Cut":
        """Splits gaps into words, except `phrases`: "dire woes" needs an adjective and a noun."""
        gaps: list[Span] = []
        for gap, deleted in zip(self.gaps, self.deleted, strict=True):
            gaps += (
                [gap] if deleted in phrases else [w.span() for w in WORD.finditer(self.verse, *gap)]
            )
        return Cut(self.verse, tuple(gaps))

    def filled(self, fills: Sequence[str]) -> str:
        """The verse with one fill in each gap, in the case of the words that it replaces."""
        text = self.pieces[0]
        for (start, end), fill, after in zip(self.gaps, fills, self.pieces[1:], strict=True):
            old = self.verse[start:end]
            if len(old) > 1 and old.isupper():
                fill = fill.upper()
            elif old.lstrip("'’")[:1].isupper():
                fill = re.sub("[A-Za-z]", lambda letter: letter[0].upper(), fill, count=1)
            text = joined(text, fill) + after
        return text


def threshold_for(usual: float, strength: float) -> float:
    """The salience threshold: twice `usual` at strength 0, and half of it at strength 1."""
    return float(usual * 4 ** (0.5 - strength))


def delete(verse: str, salience: Salience, threshold: float, keep: Sequence[Span] = ()) -> Cut:
    """Cuts every marker at or above `threshold`, or failing that the most salient word.

    Nothing in `keep` is cut, nor more than half of the verse. Neighbouring markers make one gap.
    """
    tokens = list(WORD.finditer(verse))
    kept = {at for at, t in enumerate(tokens) for start, end in keep if start <= t.start() < end}
    found = [
        (salience.get(" ".join(fold(t[0]) for t in tokens[at : at + n]), 0.0), range(at, at + n))
        for n in range(1, LONGEST + 1)
        for at in range(len(tokens) - n + 1)
        if kept.isdisjoint(range(at, at + n))
    ]
    cut: set[int] = set()
    for value, positions in sorted(found, key=lambda marker: -marker[0]):
        fits = 2 * len(cut | set(positions)) <= len(tokens) + 1
        if fits and value and (value >= threshold or not cut):
            cut.update(positions)
    gaps: list[Span] = []
    for at in sorted(cut):
        start, end = tokens[at].span()
        if gaps and verse[gaps[-1][1] : start] in (" ", "-"):
            start = gaps.pop()[0]
        gaps.append((start, end))
    return Cut(verse, tuple(gaps))


def delete_any(verse: str, among: Container[str]) -> Cut:
    """Cuts one or two of the verse's words that are `among` these, drawn by a hash of the verse."""
    found = [word.span() for word in WORD.finditer(verse) if fold(word[0]) in among]
    found.sort(key=lambda span: uniform(verse, span))
    return Cut(verse, tuple(sorted(found[: 1 + (uniform(verse) < 0.3)])))
