"""Turns a request into a form for each candidate: its poet, its length, its metre and its rhymes."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

from fairverse.api import GenerateRequest
from fairverse.verse.prosody import Metre, Rhyme, scan
from fairverse.verse.prosody.lexicon import syllables_in
from fairverse.verse.prosody.scansion import patterns
from fairverse.verse.rhyme_dictionary import RhymeDictionary
from fairverse.verse.text import plain, words
from fairverse_generator.decoding.line import Form
from fairverse_generator.fragments import can_end
from fairverse_generator.prompt import PromptFormat
from fairverse_generator.screening import Screen, poem_of
from fairverse_generator.voices import Voices

_USUAL_LENGTHS = (8, 10)
_LENGTHS = range(5, 15)
_MOST_RHYMES = 200
# In the units of `scan`: how much worse than the best an end word may suit the metre, and in all.
_END_WORD_SLACK, _WORST_END_WORD = 1.5, 4.0


class Forms:
    """What the request leaves open is taken from the poem, as a hint."""

    def __init__(
        self,
        request: GenerateRequest,
        screen: Screen,
        poets: Sequence[int],
        dictionary: RhymeDictionary,
        voices: Voices,
        prompts: PromptFormat,
    ) -> None:
        self._request, self._poets, self._opening = request, poets, screen.opening
        poem = poem_of(request)[-4:]
        scans = [scan(line) for line in poem]
        # In alternating verse the next line is like the last but one, so that comes first.
        own = [s.syllables for s in scans[-2:] if s.syllables in _LENGTHS] or _USUAL_LENGTHS
        fewest = syllables_in(self._opening) + 3
        self._lengths = [request.syllables] if request.syllables else [max(n, fewest) for n in own]
        metres = {s.metre for s in scans[-2:] if s.syllables in _LENGTHS}
        self._metre = request.metre or (metres.pop() if len(metres) == 1 else None)
        if request.metre and not request.syllables:
            self._lengths = [n + more for n in self._lengths for more in (0, 1)]
        self._own_words = frozenset(words(plain(" ".join([*poem, request.about]))))
        topic = (prompts.encode(f" {word}")[0] for word in words(plain(request.about)))
        self._topic = frozenset(token for token in topic if voices.is_content_word[token])
        found = dictionary.find(request.rhyme_with) if request.rhyme_with else []
        usable = [r for r in found if r.word not in screen.end_words and can_end(f"{r.word},")]
        self._rhymes = {
            grade: [r.word for r in usable if r.rhyme is grade][:_MOST_RHYMES] for grade in Rhyme
        }

    def __call__(self, grade: Rhyme) -> Iterator[Form]:
        """Without end, or none if no line could rhyme so in this length and metre."""
        shapes = [
            (syllables, rhymes)
            for syllables in self._lengths
            if (rhymes := self._fitting(grade, syllables)) is not None
        ]
        request = self._request
        for turn in count() if shapes else ():
            syllables, rhymes = shapes[(turn + turn // len(self._poets)) % len(shapes)]
            yield Form(
                self._poets[turn % len(self._poets)],
                syllables,
                self._metre,
                exact_syllables=bool(request.syllables),
                exact_metre=bool(request.metre),
                rhymes=rhymes,
                hinted=bool(rhymes) and turn // len(shapes) % 2 == 1,
                opening=self._opening,
                own_words=self._own_words,
                topic=self._topic,
            )

    def _fitting(self, grade: Rhyme, syllables: int) -> tuple[str, ...] | None:
        """The rhymes that leave room for a line and suit its metre; None if there can be no line."""
        metre: Metre | None = self._request.metre
        if metre and not patterns(metre, syllables):
            return None
        if grade is Rhyme.NONE:
            return ()
        room = syllables - max(syllables_in(self._opening), 1)
        form = Form(0, syllables, metre)

        def cost(word: str) -> float:
            budget = form.stress_budget(word)
            return math.inf if syllables_in(word) > room else budget.least if budget else 0.0

        costs = {word: own for word in self._rhymes[grade] if (own := cost(word)) < math.inf}
        worst = min(min(costs.values(), default=0.0) + _END_WORD_SLACK, _WORST_END_WORD)
        return tuple(word for word, own in costs.items() if own <= worst) or None
