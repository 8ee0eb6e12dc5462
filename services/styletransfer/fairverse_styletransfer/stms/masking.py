"""Masks the style markers of a verse, leaving the content (z, equation 2) for the STMS decoder.

The paper back-translates through French. In its place, diction is paraphrased away by rule, and
every other style's markers are masked. A decoder that learned from parallel verses needs neither for
sentiment and diction: it reads the verse as it is, with counterparts beside each sentiment marker.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from pathlib import Path

from fairverse.fairness.slurs import slurs_in
from fairverse.storage.files import read_json, write_json
from fairverse.verse.sentiment import Label
from fairverse.verse.text import words
from fairverse_styletransfer.diction.rules import paraphrase
from fairverse_styletransfer.drg.delete import FUNCTION_WORDS, Cut, Salience, Span, delete
from fairverse_styletransfer.lexicon.counterparts import COUNTERPARTS, Counterparts

DICTION, SENTIMENT = "diction", "sentiment"
Values = Mapping[str, str]
"""A value for each of some styles."""

HINTS_FOR_EACH_GAP = 3

_FILE, _SETTINGS = "styles.json", "masking.json"
_THRESHOLD = 4.0
_MIN_SALIENCE = 1.5
_MIN_COUNT = 3


@dataclass(frozen=True)
class StyleMasker:
    markers: Mapping[str, Mapping[str, Salience]]
    """By style, and then by value."""
    counterparts: Counterparts = field(default_factory=Counterparts)
    hinted: bool = True
    """False for a decoder that was trained with no hints, and so stored no counterparts."""
    parallel: bool = False

    def __call__(self, verse: str, own: Values, keep: Sequence[str] = ()) -> Cut:
        """Masks the styles in `own`, the verse's value of each, but no phrase in `keep`."""
        text = paraphrase(verse) if DICTION in own and not self.parallel else verse
        kept = [(at, at + len(phrase)) for phrase in keep if (at := text.find(phrase)) >= 0]
        gaps: list[Span] = []
        for style, value in own.items():
            if style != DICTION:
                gaps += delete(text, self.markers[style][value], _THRESHOLD, [*kept, *gaps]).gaps
        return Cut(text, tuple(sorted(gaps))).word_by_word(())

    def listed(self, word: str, own: Values, wanted: Values) -> list[str]:
        """The listed counterparts of a sentiment marker, in the wanted sentiment."""
        if SENTIMENT not in own:
            return []
        return self.counterparts.of(word, Label(own[SENTIMENT]), Label(wanted[SENTIMENT]))

    def shown(self, word: str, own: Values, wanted: Values) -> list[str]:
        """What a parallel decoder reads in a sentiment marker's gap."""
        return [f"{word}:", *self.listed(word, own, wanted)[: HINTS_FOR_EACH_GAP - 1]]

    def style_of(self, word: str, own: Values) -> str | None:
        """The style that the word marks most strongly, in a verse with these values."""
        found = {s: self.markers[s][value].get(word) for s, value in own.items() if s != DICTION}
        return max(filter(found.get, found), key=lambda style: found[style] or 0.0, default=None)

    def evidence(self, verse: str, style: str) -> dict[str, float]:
        """For each value, the log-odds that the verse's markers give it."""
        found = words(verse)
        return {
            value: sum(math.log(salience.get(word, 1.0)) for word in found)
            for value, salience in self.markers[style].items()
        }

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, self.markers)
        write_json(folder / _SETTINGS, {"parallel": self.parallel})
        self.counterparts.save(folder)

    @classmethod
    def load(cls, folder: Path) -> "StyleMasker":
        settings = read_json(folder / _SETTINGS) if (folder / _SETTINGS).exists() else {}
        hinted = (folder / COUNTERPARTS).exists()
        return cls(read_json(folder / _FILE), Counterparts.load(folder), hinted, **settings)


def learn_markers(texts: Mapping[str, Sequence[str]]) -> dict[str, Salience]:
    """Each word's salience for each value of a style: its smoothed count ratio against the rest."""
    counts = {
        value: Counter(w for text in own for w in words(text)) for value, own in texts.items()
    }
    everywhere = sum(counts.values(), Counter[str]())
    learned = {}
    for value, own in counts.items():
        scale = own.total() / max(everywhere.total() - own.total(), 1)
        odds = {
            word: round((count + 1) / ((everywhere[word] - count) * scale + 1), 1)
            for word, count in own.items()
            if count >= _MIN_COUNT and word not in FUNCTION_WORDS and not slurs_in(word)
        }
        learned[value] = {word: found for word, found in odds.items() if found >= _MIN_SALIENCE}
    return learned


def question(content: Cut, wanted: Values, hints: Sequence[Sequence[str]] = ()) -> str:
    """The decoder's prompt: the target values, sorted by style name, and then the content.

    A gap is "_", or with hints "_bright clear sunny_".
    """
    first, *rest = content.pieces
    gaps = (f"_{' '.join(own)}_" if own else "_" for own in chain(hints, repeat(())))
    gapped = first + "".join(gap + piece for gap, piece in zip(gaps, rest, strict=False))
    return f"{' '.join(value for _, value in sorted(wanted.items()))}: {gapped}"
