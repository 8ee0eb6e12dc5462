"""Samples many lines at once, each under its own form, with continuous batching."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fairverse.verse.text import plain
from fairverse_generator.decoding.choice import Sampling, TokenChooser
from fairverse_generator.decoding.endings import Ending, RhymeChooser, Search, branches
from fairverse_generator.decoding.line import Form, Line
from fairverse_generator.prompt import CHOOSING_END_WORD, Condition
from fairverse_generator.runtime.model import Vectors
from fairverse_generator.runtime.token_tree import TokenTree
from fairverse_generator.voices import Voices


@dataclass(frozen=True)
class Draft:
    line: Line
    log_probabilities: Vectors
    """Of each token and of the line's end, with no steering and no hint of the rhyme: (tokens + 1,)."""
    states: Vectors
    """The hidden states from which those were predicted: (tokens + 1, width)."""
    last_word: int
    """Where its last word starts among the tokens."""


@dataclass(frozen=True)
class _Replay:
    line: Line
    nodes: list[int]
    targets: list[int]


class Sampler:
    def __init__(self, tree: TokenTree, voices: Voices, sampling: Sampling, seed: int) -> None:
        self._tree, self._voices, self._prompts = tree, voices, tree.model.prompts
        rng = np.random.default_rng(seed)
        self._tokens = TokenChooser(voices, sampling, rng)
        self._rhymes = RhymeChooser(voices, sampling.temperature, rng)

    def forget(self) -> None:
        """Lets later lines use again the words that earlier ones did."""
        self._rhymes.used.clear()
        self._tokens.forget()

    def draw(
        self,
        jobs: Iterable[tuple[int, Form]],
        width: int,
        prefixes: Callable[[], Iterable[int]],
        stopped: Callable[[], bool] = lambda: False,
    ) -> Iterator[Draft]:
        """A line for each job (the node that it follows, and its form), less those that get stuck.
        A job with a rhyme may give two.

        A job starts when fewer than `width` lines are being written. `prefixes` gives the nodes
        that later jobs will need.
        """
        waiting, lines, replays = iter(jobs), list[tuple[Line, Search]](), list[_Replay]()
        while not stopped():
            endings = [ending.line.node for _, search in lines for ending in search.endings]
            self._tree.keep([*prefixes(), *endings])
            starting = islice(waiting, max(width - len(lines), 0))
            lines += [(self._start(*job), Search()) for job in starting]
            if not lines and not replays:
                return
            nodes = [line.node for line, _ in lines] + [n for own in replays for n in own.nodes]
            rows = {node: row for row, node in enumerate(dict.fromkeys(nodes))}
            log_probabilities, states = self._tree.step(list(rows))
            for replay in replays:
                own = [rows[node] for node in replay.nodes]
                yield self._draft(replay.line, log_probabilities[own, replay.targets], states[own])
            stepped, lines, replays = lines, [], []
            for line, search in stepped:
                row = rows[line.node]
                for longer in self._advance(line, search, log_probabilities[row], states[row]):
                    if not longer.is_finished:
                        lines.append((longer, search))
                    elif longer.hint:
                        replays.append(self._replay(longer))
                    else:
                        chances = np.array(longer.log_probabilities)
                        yield self._draft(longer, chances, np.array(longer.states))

    def replay(self, prefix: int, form: Form, verse: str, end_word: str = "") -> Draft:
        """The draft that `draw` would give had it written `verse`, in one step."""
        tokens = self._prompts.encode(plain(verse))
        replay = self._replay(Line(form, prefix, prefix, verse, tokens, end_word=end_word))
        log_probabilities, states = self._tree.step(replay.nodes)
        chances = log_probabilities[np.arange(len(states)), replay.targets]
        return self._draft(replay.line, chances, states)

    def _draft(self, line: Line, log_probabilities: Vectors, states: Vectors) -> Draft:
        pieces = self._voices.pieces
        starts = [at for at, token in enumerate(line.tokens) if pieces[token].startswith(" ")]
        # The writer's opening was given, so it has no likelihoods.
        given = len(line.tokens) + 1 - len(log_probabilities)
        return Draft(line, log_probabilities, states, max([given, *starts]) - given)

    def _replay(self, line: Line) -> _Replay:
        """Feeds a finished line to the model again, without the hint, after which any line seems to
        lead to that word."""
        again = self._start(line.prefix, replace(line.form, rhymes=(), hinted=False, opening=""))
        nodes = [again.node]
        for token in line.tokens:
            self._append(again, token)
            nodes.append(again.node)
        return _Replay(line, nodes, [*line.tokens, self._prompts.newline])

    def _advance(
        self, line: Line, search: Search, log_probabilities: Vectors, state: Vectors
    ) -> list[Line]:
        """What the line becomes after one step: none, one, or its branches."""
        if line.form.hinted and not line.hint:
            self._give_hint(line, self._rhymes.hint(line, log_probabilities))
            return [line]
        count = branches(line) if line.awaits_rhyme else 1
        if line.forced:
            tokens = [line.forced.pop(0)]
        elif count and len(line.states) < 24 + 2 * line.form.syllables:
            tokens = self._tokens(line, log_probabilities, count)
        else:
            tokens = []
        longer = [self._extended(line, t, float(log_probabilities[t]), state) for t in tokens]
        if line.awaits_rhyme:
            self._rhymes.offer(search, line, log_probabilities, state)
            search.open_branches += len(longer) - 1
            if not search.open_branches:
                return list(map(self._ended, search.endings))
        return longer

    def _extended(self, line: Line, token: int, log_probability: float, state: Vectors) -> Line:
        longer = line.branch()
        longer.log_probabilities.append(log_probability)
        longer.states.append(state)
        if token == self._prompts.newline:
            longer.is_finished = True
        else:
            self._append(longer, token)
        return longer

    def _ended(self, ending: Ending) -> Line:
        first, *rest = self._prompts.encode(f" {ending.word}")
        line = self._extended(ending.line, first, ending.log_probability, ending.state)
        line.end_word, line.forced = ending.word, rest
        self._rhymes.used[ending.word] += not line.hint
        return line

    def _start(self, prefix: int, form: Form) -> Line:
        line = Line(form, prefix, prefix)
        if form.hinted:
            choosing = Condition(form.poet, 0, CHOOSING_END_WORD)
            line.node = self._tree.add(prefix, self._prompts.newline, choosing)
        else:
            line.begin()
            self._open(line, self._prompts.newline)
        return line

    def _give_hint(self, line: Line, word: str) -> None:
        choosing = Condition(line.form.poet, 0, CHOOSING_END_WORD)
        *tokens, separator = self._prompts.end_word(word)
        for token in tokens:
            line.node = self._tree.add(line.node, token, choosing)
        line.begin(word)
        self._open(line, separator)

    def _open(self, line: Line, first: int) -> None:
        line.node = self._tree.add(line.node, first, line.condition)
        for token in self._prompts.encode(plain(line.form.opening)):
            self._append(line, token)
        # Tokens that split a character do not add up to it.
        line.text = plain(line.form.opening)

    def _append(self, line: Line, token: int) -> None:
        line.append(token, self._voices.pieces[token])
        line.node = self._tree.add(line.node, token, line.condition)
