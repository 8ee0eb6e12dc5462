"""One line as it is being written, and which tokens may come next."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fairverse.verse.prosody import Metre, scan
from fairverse.verse.prosody.lexicon import is_known, syllables_in
from fairverse.verse.text import plain, words
from fairverse_generator.decoding.metre import StressBudget
from fairverse_generator.fragments import can_end, stammers
from fairverse_generator.prompt import METRES, Condition, countdown

FORBIDDEN = math.inf
END = "\n"

_WORD_START = re.compile(r" (?:[a-z]+|[A-Z][a-z]*)")
_FIRST_WORD = re.compile(r"[A-Z][a-z]*")
_WORD_PART = re.compile(r"[a-z]+|'(?:s|d|ll|re|ve|m|t)?|-")
_PUNCTUATION = frozenset((",", ";", ":", ".", "!", "?", "--"))
_LAST_WORD = re.compile(r"[A-Za-z']*$")
# In log-probability for each unit of stress cost: when a metre is asked for, and when it is guessed.
_STRICT_METRE, _LOOSE_METRE = 2.5, 0.5
_MOST_STRESS_COST = 2.0


@dataclass(frozen=True)
class Form:
    """What is asked of one line."""

    poet: int
    syllables: int = 0
    metre: Metre | None = None
    exact_syllables: bool = False
    """Otherwise the length is a hint."""
    exact_metre: bool = False
    rhymes: Sequence[str] = ()
    """The words that it may end in; empty for any."""
    opening: str = ""
    own_words: frozenset[str] = frozenset()
    """The writer's words, which may be used although no dictionary has them."""
    topic: frozenset[int] = frozenset()
    """Tokens to favour, until one of them is used."""

    def fits(self, verse: str) -> bool:
        if not (self.exact_syllables or self.exact_metre):
            return True
        scanned = scan(verse)
        return (not self.exact_syllables or scanned.syllables == self.syllables) and (
            not self.exact_metre or scanned.metre is self.metre
        )

    def stress_budget(self, end_word: str) -> StressBudget | None:
        if self.metre is None or not self.syllables:
            return None
        return StressBudget(self.metre, self.syllables, end_word)


@dataclass
class Line:
    form: Form
    node: int
    """Its last token in the tree."""
    end_word: str = ""
    text: str = ""
    tokens: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    """Of each token that was chosen, before any steering."""
    end_tokens: list[int] = field(default_factory=list)
    """Those of the end word that are still to come."""
    end_word_log_probability: float = 0.0

    def begin(self, end_word: str, end_tokens: list[int]) -> None:
        self.end_word, self.end_tokens, self._end_length = end_word, end_tokens, len(end_tokens)
        self._budget = self.form.syllables - syllables_in(end_word)
        self._stress = self.form.stress_budget(end_word)
        self._is_counted = bool(end_word) or self.form.exact_syllables or self.form.exact_metre

    @property
    def verse(self) -> str:
        """With the opening as the writer typed it."""
        opening = self.form.opening
        return opening + self.text[len(plain(opening)) :]

    @property
    def condition(self) -> Condition:
        form = self.form
        if not form.syllables:
            return Condition(form.poet)
        left = countdown(
            self._budget - syllables_in(self.text), before_end_word=bool(self.end_word)
        )
        return Condition(form.poet, METRES.index(form.metre), left)

    @property
    def is_in_end_word(self) -> bool:
        return 0 < len(self.end_tokens) < self._end_length

    def starts_end_word(self, token: int) -> bool:
        return self.end_tokens[:1] == [token] and syllables_in(self.text) >= self._budget

    def append(self, token: int, piece: str) -> None:
        if self.starts_end_word(token):
            self.end_tokens.pop(0)
        self.tokens.append(token)
        self.text += piece

    def penalty(self, token: int, piece: str) -> float:
        """What to take from the token's log-probability: `FORBIDDEN` if it breaks the form."""
        text = self.text
        if self.starts_end_word(token):
            whole = f"{text} {self.end_word}"
            return 0.0 if self._word_is_over() and self.form.fits(whole) else FORBIDDEN
        if piece == END:
            ends = not self.end_tokens and len(text) > len(plain(self.form.opening))
            ends = ends and self._word_is_over() and can_end(text) and self.form.fits(text)
            return 0.0 if ends else FORBIDDEN
        if piece in _PUNCTUATION:
            # A full stop in mid-line is where a small model changes the subject.
            stops = piece == "." and (self.end_tokens or syllables_in(text) < self._budget)
            allowed = text[-1:].isalnum() and self._word_is_over()
            return 0.0 if allowed and not (stops and self._is_counted) else FORBIDDEN
        if (self.end_word and not self.end_tokens) or not self._can_follow(piece):
            return FORBIDDEN
        longer = text + piece
        if self._is_counted and syllables_in(longer) > self._budget:
            return FORBIDDEN
        # The writer's own opening may repeat a word as it pleases.
        if stammers(longer, self.end_word) and not stammers(self.form.opening):
            return FORBIDDEN
        if self._stress is None:
            return 0.0
        cost = self._stress.cost(longer)
        if self.form.exact_metre:
            rise = max(cost - self._stress.cost(text), 0.0)
            return _STRICT_METRE * rise if cost <= _MOST_STRESS_COST else FORBIDDEN
        return _LOOSE_METRE * max(cost - self._stress.cost(text), 0.0) if cost < math.inf else 0.0

    def _can_follow(self, piece: str) -> bool:
        text = self.text
        if not text:
            return bool(_FIRST_WORD.fullmatch(piece))
        if _WORD_START.fullmatch(piece):
            return self._word_is_over() and (text[-1] != "-" or text == plain(self.form.opening))
        if not _WORD_PART.fullmatch(piece) or text == plain(self.form.opening):
            return False
        return text[-1].isalpha() or (piece.isalpha() and text[-1] in "'-")

    def _word_is_over(self) -> bool:
        """Whether the letters at the end of the text make a word."""
        if self.text == plain(self.form.opening):
            return True
        last = words(self.text[_LAST_WORD.search(self.text).start() :])  # type: ignore[union-attr]
        return all(
            word in self.form.own_words or (is_known(word) and (len(word) > 1 or word in "aio"))
            for word in last
        )
