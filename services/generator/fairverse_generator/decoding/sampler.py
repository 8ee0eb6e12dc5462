"""Samples many lines at once, each under its own form, with continuous batching.

A line that must rhyme first chooses its last word among the real rhymes, by the model's likelihood
after this poem, and is then written towards that word.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fairverse.verse.text import plain
from fairverse_generator.decoding.line import FORBIDDEN, Form, Line
from fairverse_generator.prompt import CHOOSING_END_WORD, Condition
from fairverse_generator.runtime.model import Vectors
from fairverse_generator.runtime.token_tree import TokenTree
from fairverse_generator.voices import Voices


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.8
    min_p: float = 0.08
    """A token this much less likely than the best allowed one is never chosen."""
    style: float = 0.5
    """The weight of the poet's own word frequencies."""
    topic: float = 2.5
    """What is added to the log-probability of a topic's word."""
    variety: float = 0.25
    """What is taken from it for each other line that has used the word, up to four."""


@dataclass(frozen=True)
class Draft:
    line: Line
    state: Vectors
    """The last layer's at the line's last token: (width,)."""


# A line that could only go on with a token this far below the model's own choice is given up.
_REACH = 7.0
_END_WORD_REUSE = 1.0


class Sampler:
    def __init__(self, tree: TokenTree, voices: Voices, sampling: Sampling, seed: int) -> None:
        self._tree, self._voices, self._sampling = tree, voices, sampling
        self._prompts, self._rng = tree.model.prompts, np.random.default_rng(seed)
        self._end_words: Counter[str] = Counter()
        self._used = np.zeros(len(voices.pieces), dtype=np.float32)

    def forget(self) -> None:
        """Lets later lines use again the words that earlier ones did."""
        self._end_words.clear()
        self._used[:] = 0

    def draw(
        self,
        jobs: Iterable[tuple[int, Form]],
        width: int,
        prefixes: Callable[[], Iterable[int]],
        stopped: Callable[[], bool] = lambda: False,
    ) -> Iterator[Draft]:
        """A line for each job (the node that it follows, and its form), less those that get stuck.

        `width` lines are written at once. `prefixes` gives the nodes that later jobs will need.
        """
        waiting, lines = iter(jobs), list[Line]()
        while not stopped():
            self._tree.keep([*prefixes(), *(line.node for line in lines)])
            lines += [self._start(*job) for job in islice(waiting, width - len(lines))]
            if not lines:
                return
            nodes = list(dict.fromkeys(line.node for line in lines))
            log_probabilities, states = self._tree.step(nodes)
            stepped, lines = [(line, nodes.index(line.node)) for line in lines], []
            for line, row in stepped:
                if line.form.rhymes and not line.end_word:
                    self._choose_end_word(line, log_probabilities[row])
                    lines.append(line)
                elif (token := self._choose(line, log_probabilities[row])) is not None:
                    line.log_probabilities.append(float(log_probabilities[row, token]))
                    if token == self._prompts.newline:
                        yield Draft(line, states[row])
                    elif len(line.log_probabilities) < 24 + 2 * line.form.syllables:
                        self._used[token] += self._voices.is_content_word[token]
                        self._append(line, token)
                        lines.append(line)

    def replay(self, prefix: int, form: Form, verse: str) -> Draft:
        """The draft that `draw` would give had it written `verse`, in one step.

        If the form has a rhyme, that is taken as the chosen end word.
        """
        line = self._start(prefix, form)
        nodes = [line.node]
        if form.rhymes:
            self._take_end_word(line, form.rhymes[0])
        tokens = self._prompts.encode(plain(verse))
        for token in tokens:
            nodes.append(line.node)
            self._append(line, token)
        nodes.append(line.node)
        log_probabilities, states = self._tree.step(nodes)
        if form.rhymes:
            firsts, shares, _ = self._voices.end_word_odds(tuple(form.rhymes), form.poet)
            line.end_word_log_probability = float(log_probabilities[0, firsts[0]] + shares[0])
        chosen = [*tokens, self._prompts.newline]
        line.log_probabilities = log_probabilities[np.arange(1, len(nodes)), chosen].tolist()
        return Draft(line, states[-1])

    def _start(self, prefix: int, form: Form) -> Line:
        line = Line(form, prefix)
        if form.rhymes:
            choosing = Condition(form.poet, 0, CHOOSING_END_WORD)
            line.node = self._tree.add(prefix, self._prompts.newline, choosing)
        else:
            line.begin("", [])
            self._open(line, self._prompts.newline)
        return line

    def _open(self, line: Line, first: int) -> None:
        line.node = self._tree.add(line.node, first, line.condition)
        for token in self._prompts.encode(plain(line.form.opening)):
            self._append(line, token)
        # Tokens that split a character do not add up to it.
        line.text = plain(line.form.opening)

    def _append(self, line: Line, token: int) -> None:
        line.append(token, self._voices.pieces[token])
        line.node = self._tree.add(line.node, token, line.condition)

    def _choose_end_word(self, line: Line, log_probabilities: Vectors) -> None:
        form = line.form
        firsts, shares, priors = self._voices.end_word_odds(tuple(form.rhymes), form.poet)
        likelihoods = log_probabilities[firsts] + shares
        reuse = np.array([self._end_words[word] for word in form.rhymes])
        wanted = (likelihoods + priors - _END_WORD_REUSE * reuse) / self._sampling.temperature
        chosen = int(np.argmax(wanted + self._rng.gumbel(size=len(wanted))))
        word = form.rhymes[chosen]
        self._end_words[word] += 1
        line.end_word_log_probability = float(likelihoods[chosen])
        self._take_end_word(line, word)

    def _take_end_word(self, line: Line, word: str) -> None:
        choosing = Condition(line.form.poet, 0, CHOOSING_END_WORD)
        *tokens, separator = self._prompts.end_word(word)
        for token in tokens:
            line.node = self._tree.add(line.node, token, choosing)
        line.begin(word, tokens)
        self._open(line, separator)

    def _choose(self, line: Line, log_probabilities: Vectors) -> int | None:
        """Min-p sampling among the allowed tokens, by the Gumbel-max trick.

        A penalty costs a call in Python, so it is found only for a token that could still win.
        """
        if line.is_in_end_word:
            return line.end_tokens[0]
        sampling, form = self._sampling, line.form
        tokens = np.flatnonzero(log_probabilities > log_probabilities.max() - _REACH)
        wanted = log_probabilities[tokens] + sampling.style * self._voices.bias[form.poet, tokens]
        wanted -= sampling.variety * np.minimum(self._used[tokens], 4)
        if form.topic and form.topic.isdisjoint(line.tokens):
            wanted += sampling.topic * np.isin(tokens, list(form.topic))
        known: dict[int, float] = {}

        def best(scores: Vectors, floor: float, temperature: float) -> tuple[int | None, float]:
            found, most = None, -math.inf
            for at in np.argsort(-scores).tolist():
                if scores[at] <= most:
                    break
                if at not in known:
                    token = int(tokens[at])
                    known[at] = line.penalty(token, self._voices.pieces[token])
                score = scores[at] - known[at] / temperature
                if known[at] != FORBIDDEN and wanted[at] - known[at] >= floor and score > most:
                    found, most = int(tokens[at]), float(score)
            return found, most

        greedy, top = best(wanted, -math.inf, 1.0)
        if greedy is None:
            return None
        # No first word can break the grammar, and the likeliest few would open every line.
        floor = top + math.log(sampling.min_p) * (1.0 if line.text else 1.5)
        noisy = wanted / sampling.temperature + self._rng.gumbel(size=len(wanted))
        return best(np.where(wanted >= floor, noisy, -np.inf), floor, sampling.temperature)[0]
