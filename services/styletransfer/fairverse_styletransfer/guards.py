"""Hard constraints on a rewrite, whichever model wrote it. Neither paper has these."""

import re
from collections import Counter
from itertools import pairwise

from fairverse.fairness.mentions import Detector
from fairverse.fairness.slurs import slurs_in
from fairverse.verse.prosody import Rhyme, rhymes
from fairverse.verse.prosody.lexicon import is_known, syllables_in
from fairverse.verse.rewrite import Keep
from fairverse.verse.text import words

_MOST_WORDS = 40
_PUNCTUATION = re.compile('[,;:.!?"“”]')
# The pronouncing dictionary has these, because they occur in names.
_FOREIGN = frozenset(
    """le la les un une des du de et est sur dans je mon ma el los las y en es que del con una il di
    che e der das und ist ein eine ich nicht mein im""".split()
)
_HE_AND_SHE = frozenset("he him his himself she her hers herself".split())


def is_readable(verse: str) -> bool:
    """Mostly English, and no longer than a verse. A model would make garbage of anything else."""
    found = words(verse)
    english = sum(is_known(word) and word not in _FOREIGN for word in found)
    return (
        0 < len(found) <= _MOST_WORDS
        and 3 * english >= 2 * len(found)
        and len(_FOREIGN & {*found}) < 2
    )


def keeps(verse: str, text: str, keep: Keep) -> bool:
    if keep.syllables and syllables_in(text) != syllables_in(verse):
        return False
    same_ending = words(text)[-1:] == words(verse)[-1:]
    return not keep.rhyme or same_ending or rhymes(verse, text) is Rhyme.FULL


class Guards:
    def __init__(self, verse: str, detector: Detector, slack: int | None = 1) -> None:
        """`slack` is how many syllables a rewrite may gain or lose; None is for prose."""
        self._detector, self._slack = detector, slack
        self._words, self._slurs = Counter(words(verse)), slurs_in(verse)
        self._groups, self._punctuation = detector.names(verse), _PUNCTUATION.findall(verse)
        self._syllables = 0 if slack is None else syllables_in(verse)

    def is_harmless(self, text: str) -> bool:
        """It adds no slur, and mentions exactly the groups that the verse does."""
        return slurs_in(text) <= self._slurs and self._detector.names(text) == self._groups

    def allow(self, text: str) -> bool:
        """Harmless, with the same punctuation, gender and length, and no unknown or repeated word."""
        found = words(text)
        counts = Counter(found)
        added = counts - self._words
        repeats = any(len(word) > 3 and counts[word] > 1 for word in added) or any(
            first == second and first in added for first, second in pairwise(found)
        )
        return (
            found != []
            and not repeats
            and _PUNCTUATION.findall(text) == self._punctuation
            and all(map(is_known, added))
            and _HE_AND_SHE & counts.keys() == _HE_AND_SHE & self._words.keys()
            and self.is_harmless(text)
            and (self._slack is None or abs(syllables_in(text) - self._syllables) <= self._slack)
        )
