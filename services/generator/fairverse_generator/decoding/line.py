"""One line as it is being written, and which tokens may come next."""

import math
import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field

from fairverse.verse.prosody import Metre, scan
from fairverse.verse.prosody.lexicon import is_known, syllables_in
from fairverse.verse.text import plain, words
from fairverse_generator.decoding.metre import StressBudget
from fairverse_generator.fragments import can_end, stammers
from fairverse_generator.prompt import METRES, Condition, countdown
from fairverse_generator.runtime.model import Vectors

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
    hinted: bool = False
    """Whether the model picks one of them first, and is told it before the line."""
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
    prefix: int
    """The poem's last token in the tree."""
    node: int
    """Its own last token."""
    text: str = ""
    tokens: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    """Of each token that was chosen, before any steering."""
    states: list[Vectors] = field(default_factory=list)
    hint: str = ""
    end_word: str = ""
    """The rhyme, once the line has reached it."""
    forced: list[int] = field(default_factory=list)
    """The end word's tokens that are still to come."""
    is_finished: bool = False

    def begin(self, hint: str = "") -> None:
        form, self.hint = self.form, hint
        self._reserved = min(map(syllables_in, [hint] if hint else form.rhymes), default=0)
        self._stress = form.stress_budget(hint)
        self._is_counted = bool(form.rhymes) or form.exact_syllables or form.exact_metre

    def branch(self) -> "Line":
        other = copy(self)
        other.tokens, other.states = [*self.tokens], [*self.states]
        other.log_probabilities = [*self.log_probabilities]
        return other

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
        left = form.syllables - syllables_in(self.hint) - syllables_in(self.text)
        row = countdown(left, before_end_word=bool(self.hint))
        return Condition(form.poet, METRES.index(form.metre), row)

    @property
    def awaits_rhyme(self) -> bool:
        return bool(self.form.rhymes) and not self.end_word

    @property
    def room(self) -> int:
        """The syllables that may still be sampled, leaving those of the shortest rhyme."""
        return self.form.syllables - self._reserved - syllables_in(self.text)

    def append(self, token: int, piece: str) -> None:
        self.tokens.append(token)
        self.text += piece

    def can_end_in(self, word: str) -> bool:
        whole = f"{self.text} {word}"
        return self.can_start_word() and not self._stammers(whole) and self.form.fits(whole)

    def penalty(self, piece: str) -> float:
        """What to take from the piece's log-probability: `FORBIDDEN` if it breaks the form."""
        text = self.text
        if piece == END:
            ends = not self.awaits_rhyme and len(text) > len(plain(self.form.opening))
            ends = ends and self._word_is_over() and can_end(text) and self.form.fits(text)
            return 0.0 if ends else FORBIDDEN
        if piece in _PUNCTUATION:
            # A full stop in mid-line is where a small model changes the subject.
            stops = piece == "." and (self.awaits_rhyme or self.room > 0)
            allowed = text[-1:].isalnum() and self._word_is_over()
            return 0.0 if allowed and not (stops and self._is_counted) else FORBIDDEN
        if self.end_word or not self._can_follow(piece):
            return FORBIDDEN
        longer = text + piece
        if self._is_counted and syllables_in(longer) > self.form.syllables - self._reserved:
            return FORBIDDEN
        if self._stammers(longer, self.hint):
            return FORBIDDEN
        if self._stress is None:
            return 0.0
        cost = self._stress.cost(longer)
        if self.form.exact_metre:
            rise = max(cost - self._stress.cost(text), 0.0)
            return _STRICT_METRE * rise if cost <= _MOST_STRESS_COST else FORBIDDEN
        return _LOOSE_METRE * max(cost - self._stress.cost(text), 0.0) if cost < math.inf else 0.0

    def _stammers(self, text: str, end_word: str = "") -> bool:
        """The writer's own opening may repeat a word as it pleases."""
        return stammers(text, end_word) and not stammers(self.form.opening)

    def _can_follow(self, piece: str) -> bool:
        text = self.text
        if not text:
            return bool(_FIRST_WORD.fullmatch(piece))
        if _WORD_START.fullmatch(piece):
            return self.can_start_word()
        if not _WORD_PART.fullmatch(piece) or text == plain(self.form.opening):
            return False
        if piece == "-":
            return text[-1].isalpha() and self._word_is_over()
        # More letters would run two words together, which the lexicon would take for a compound.
        if text.endswith("'s"):
            return False
        return text[-1].isalpha() or (piece.isalpha() and text[-1] in "'-")

    def can_start_word(self) -> bool:
        text = self.text
        return self._word_is_over() and (text[-1:] != "-" or text == plain(self.form.opening))

    def _word_is_over(self) -> bool:
        """Whether the letters at the end of the text make a word."""
        if self.text == plain(self.form.opening):
            return True
        last = words(self.text[_LAST_WORD.search(self.text).start() :])  # type: ignore[union-attr]
        return all(
            word in self.form.own_words or (is_known(word) and (len(word) > 1 or word in "aio"))
            for word in last
        )
