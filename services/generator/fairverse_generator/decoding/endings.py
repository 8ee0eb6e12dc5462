"""The search for a rhyme that the model would have written anyway.

A line that is forced onto a rhyme seldom makes sense. So near its end a line branches, and every
branch gives the likelihood of every rhyme that would fill it. Only the likeliest are finished.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fairverse.verse.prosody.lexicon import syllables_in
from fairverse_generator.decoding.line import Line
from fairverse_generator.runtime.model import Vectors
from fairverse_generator.voices import Voices

_BRANCHES = {3: 2, 2: 3, 1: 3}
"""How many words a line tries next, by the syllables that it has left before its rhyme."""
_ENDINGS, _TRIED = 2, 3
_REUSE = 0.5


class Ending(NamedTuple):
    score: float
    line: Line
    """The branch, before its last word."""
    word: str
    log_probability: float
    """Of the word's first token."""
    state: Vectors


@dataclass
class Search:
    """One job's branches."""

    open_branches: int = 1
    endings: list[Ending] = field(default_factory=list)
    """The best so far, each in another word."""

    def offer(self, ending: Ending) -> None:
        ranked = sorted([*self.endings, ending], key=lambda own: own.score)
        best_of_each = {own.word: own for own in ranked}.values()
        self.endings = sorted(best_of_each, key=lambda own: own.score)[-_ENDINGS:]

    def would_take(self, score: float) -> bool:
        return len(self.endings) < _ENDINGS or score > self.endings[0].score


def branches(line: Line) -> int:
    """How many next tokens a line that awaits its rhyme should take."""
    if not line.can_start_word():
        return 1
    return _BRANCHES.get(line.room, 1) if line.room > 0 else 0


class RhymeChooser:
    """It counts the words that it has chosen, so that the lines of one request end differently."""

    def __init__(self, voices: Voices, temperature: float, rng: np.random.Generator) -> None:
        self._voices, self._temperature, self._rng = voices, temperature, rng
        self.used: Counter[str] = Counter()

    def hint(self, line: Line, log_probabilities: Vectors) -> str:
        """Drawn by its likelihood as the last word of the line that follows this poem."""
        scores = self._scores(line, log_probabilities) / self._temperature
        word = line.form.rhymes[int(np.argmax(scores + self._rng.gumbel(size=len(scores))))]
        self.used[word] += 1
        return word

    def offer(self, search: Search, line: Line, log_probabilities: Vectors, state: Vectors) -> None:
        """Gives the search this branch's likeliest rhyme, if one would fill the line exactly."""
        form = line.form
        odds = self._voices.end_word_odds(tuple(form.rhymes), form.poet)
        filling = np.flatnonzero(odds.syllables == form.syllables - syllables_in(line.text))
        if not (line.text and len(filling)):
            return
        scores = self._scores(line, log_probabilities)
        for at in filling[np.argsort(-scores[filling])][:_TRIED]:
            if search.would_take(scores[at]) and line.can_end_in(word := form.rhymes[at]):
                first = float(log_probabilities[odds.first_tokens[at]])
                search.offer(Ending(float(scores[at]), line, word, first, state))
                return

    def _scores(self, line: Line, log_probabilities: Vectors) -> Vectors:
        rhymes = line.form.rhymes
        odds = self._voices.end_word_odds(tuple(rhymes), line.form.poet)
        reuse = np.array([self.used[word] for word in rhymes], np.float32)
        return log_probabilities[odds.first_tokens] + odds.priors - _REUSE * reuse
