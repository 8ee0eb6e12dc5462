"""Delete: finds the n-grams that carry a style, and cuts them out of a verse."""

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
_FEWEST_SIGHTINGS = 4
_WEAKEST = 1.5
_PLAIN_WORDS = 2_500
_PLAIN_ENOUGH = 2.5
LIGHT = frozenset(
    """the a an and or but of to in on at by for with from as that this is are was were be i me my
    we us our you your thou thee thy he him his she her it its they them their who which
    not no cannot never nor all so when then there shall will have has had""".split()
)
"""Words that carry no style and little meaning."""
_NEGATIONS = frozenset({"no", "not", "never", "nor", "without"})


def learn_salience(verses: Mapping[Label, Sequence[str]]) -> dict[Label, Salience]:
    """For each style, how many times likelier each n-gram is there than in the other style.

    Against the other style alone, a word such as "the sea" would count as soon as one side used it
    more. So the salience is also capped by twice the n-gram's odds against neutral verses.
    """
    counts = {label: _count(own) for label, own in verses.items()}

    def odds(gram: str, label: Label, other: Label) -> float:
        scale = len(verses[label]) / max(len(verses[other]), 1)
        return (counts[label][gram] + 1) / (counts[other][gram] * scale + 1)

    learned, cap = {}, 2 if verses[Label.NEUTRAL] else math.inf
    for label, other in OPPOSITE.items():
        found = {
            gram: round(min(odds(gram, label, other), cap * odds(gram, label, Label.NEUTRAL)), 1)
            for gram, count in counts[label].items()
            if count >= _FEWEST_SIGHTINGS * len(gram.split()) and not slurs_in(gram)
        }
        learned[label] = {gram: value for gram, value in found.items() if _earns_place(gram, found)}
    return learned


def plain_words(verses: Sequence[str], salience: Mapping[Label, Salience]) -> frozenset[str]:
    """The words of neutral verses that mark no style. They are to "neutral" what markers are."""
    counts = Counter(word for verse in verses for word in words(verse))
    return frozenset(
        word
        for word, _ in counts.most_common(_PLAIN_WORDS)
        if word.isalpha()
        and len(word) > 2
        and word not in LIGHT
        and not slurs_in(word)
        and all(own.get(word, 0.0) < _PLAIN_ENOUGH for own in salience.values())
    )


def _count(verses: Iterable[str]) -> Counter[str]:
    return Counter(
        " ".join(gram)
        for tokens in map(words, verses)
        for n in range(1, LONGEST + 1)
        for gram in ngrams(tokens, n)
    )


def _earns_place(gram: str, found: Salience) -> bool:
    """A phrase is a marker only where it says more than its words do: "no more", "passed away"."""
    parts = gram.split()
    if len(parts) == 1:
        return found[gram] >= _WEAKEST
    strongest = max(found.get(word, 1.0) for word in parts)
    return (
        found[gram] >= (1 if parts[0] in _NEGATIONS else 3) * max(strongest, 2.0) and strongest < 5
    )


@dataclass(frozen=True)
class Cut:
    """A verse with gaps where its markers were."""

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
        """With a gap for each word, but for `phrases`: "dire woes" needs an adjective and a noun."""
        gaps: list[Span] = []
        for gap, deleted in zip(self.gaps, self.deleted, strict=True):
            gaps += (
                [gap] if deleted in phrases else [w.span() for w in WORD.finditer(self.verse, *gap)]
            )
        return Cut(self.verse, tuple(gaps))

    def filled(self, fills: Sequence[str]) -> str:
        """Each fill takes the case of the words that it replaces."""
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
    """From twice the usual threshold at no strength, to half of it at full strength."""
    return float(usual * 4 ** (0.5 - strength))


def delete(verse: str, salience: Salience, threshold: float, keep: Sequence[Span] = ()) -> Cut:
    """Cuts every marker at or above `threshold`, or failing that the most salient word.

    Nothing in `keep` is cut, nor more than half of the verse. Neighbouring markers make one gap.
    """
    tokens = list(WORD.finditer(verse))
    kept = {at for at, t in enumerate(tokens) for start, end in keep if start <= t.start() < end}
    found = [
        (
            salience.get(" ".join(fold(token[0]) for token in tokens[at : at + n]), 0.0),
            range(at, at + n),
        )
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
