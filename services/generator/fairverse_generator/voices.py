"""Each poet's word frequencies, as a bias on the next token and on the choice of a rhyme.

A poet's learned vector sees a few hundred verses; these counts cover all that the poet wrote.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairverse.storage.files import read_json
from fairverse.verse.poets import Vocabulary, read_vocabularies
from fairverse.verse.prosody.lexicon import syllables_in
from fairverse.verse.text import words
from fairverse_generator.prompt import PromptFormat
from fairverse_generator.runtime.model import Vectors

POETS = "poets.json"
"""The poets' names, in the order of their vectors from row 1."""

# A poet's count of a word is pulled towards the corpus's by this many sightings.
_PRIOR_SIGHTINGS = 2.0
_FUNCTION_WORDS = 60
_END_WORD_PRIOR = 0.4
# The model knows words that the books do not, and they take a share of a first token too.
_UNSEEN_USES = 30


class EndWordOdds(NamedTuple):
    first_tokens: NDArray[np.intp]
    priors: Vectors
    """What to add to the first token's log-probability."""
    syllables: NDArray[np.intp]


class Voices:
    def __init__(
        self, poets: Sequence[str], vocabularies: Mapping[str, Vocabulary], prompts: PromptFormat
    ) -> None:
        self.poets, self._prompts = list(poets), prompts
        self._vocabularies = [vocabularies[poet] for poet in poets]
        size = prompts.tokenizer.get_vocab_size()
        self.pieces: list[str] = prompts.tokenizer.decode_batch([[t] for t in range(size)])
        self._everyone = Vocabulary(Counter(), Counter())
        for own in vocabularies.values():
            self._everyone.words.update(own.words)
            self._everyone.end_words.update(own.end_words)
        begun = [p.strip().lower() if p[:1] == " " or p.istitle() else "" for p in self.pieces]
        self.bias: Vectors = np.vstack([np.zeros(size, np.float32), self._log_ratios(begun)])
        """(1 + poets, vocabulary). Row 0 is no poet's."""
        commonest = {word for word, _ in self._everyone.words.most_common(_FUNCTION_WORDS)}
        self.is_content_word = [word.isalpha() and word not in commonest for word in begun]
        self.end_word_odds = lru_cache(maxsize=1_024)(self._end_word_odds)

    @classmethod
    def load(cls, folder: Path, prompts: PromptFormat) -> "Voices":
        return cls(read_json(folder / POETS), read_vocabularies(folder), prompts)

    def _log_ratios(self, wanted: Sequence[str]) -> Vectors:
        """(poets, words): the log of how much more often than all poets each uses each word."""
        counts = np.array([[v.words.get(w, 0) for w in wanted] for v in self._vocabularies], "f")
        shares = np.array([v.words.total() for v in self._vocabularies], "f")
        expected = np.outer(shares / shares.sum(), counts.sum(axis=0))
        ratios: Vectors = np.log((counts + _PRIOR_SIGHTINGS) / (expected + _PRIOR_SIGHTINGS))
        return ratios

    def row(self, poet: str) -> int:
        return self.poets.index(poet) + 1

    def nearest(self, poem: Sequence[str], count: int) -> list[str]:
        """The poets whose words are most like the poem's, by naive Bayes."""
        scores = self._log_ratios(words(" ".join(poem))).sum(axis=1)
        return [self.poets[at] for at in np.argsort(-scores, kind="stable")[:count]]

    @cached_property
    def _first_token_uses(self) -> Counter[int]:
        """How often the books use the words that begin with each token."""
        uses = Counter[int]()
        for word, count in self._everyone.words.items():
            uses[self._prompts.encode(f" {word}")[0]] += count
        return uses

    def _end_word_odds(self, rhymes: tuple[str, ...], poet: int) -> EndWordOdds:
        """A word's prior has its share of its first token, and how often it ends a line.

        The share stands in for the likelihood of a word's later tokens, which would take more steps.
        """
        encoded = [self._prompts.encode(f" {word}") for word in rhymes]
        own, everyone = self._vocabularies[poet - 1].end_words, self._everyone
        shares = [
            math.log((everyone.words[word] + 1) / (self._first_token_uses[first] + unseen))
            for word, (first, *rest) in zip(rhymes, encoded, strict=True)
            for unseen in [_UNSEEN_USES if rest else 1]
        ]
        priors = [
            math.log((everyone.end_words[word] + 0.1) / (everyone.words[word] + 1))
            + math.log1p(own[word])
            for word in rhymes
        ]
        return EndWordOdds(
            np.array([tokens[0] for tokens in encoded]),
            np.array(shares, "f") + _END_WORD_PRIOR * np.array(priors, "f"),
            np.array(list(map(syllables_in, rhymes))),
        )
