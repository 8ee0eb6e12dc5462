"""Writes the next line of one poem: drafts candidates, screens them, and offers the best."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean

from fairverse.api import GenerateRequest, WrittenVerse
from fairverse.storage.files import read_json
from fairverse.verse.poets import find_poet, read_vocabularies
from fairverse.verse.prosody import Rhyme
from fairverse.verse.rhyme_dictionary import RhymeDictionary
from fairverse_generator.decoding.choice import Sampling
from fairverse_generator.decoding.sampler import Sampler
from fairverse_generator.forms import Forms
from fairverse_generator.quotations import Quotations
from fairverse_generator.ranking import Ranker
from fairverse_generator.runtime.model import LanguageModel
from fairverse_generator.runtime.token_tree import ROOT, TokenTree
from fairverse_generator.screening import Screen, poem_of
from fairverse_generator.voices import POETS, Voices

WIDTH = 32
"""Lines decoded at once. More gain nothing on a CPU, since each attends over all their slots."""
_RHYMED_WIDTH = 12
"""Fewer, since each of these lines branches."""
_FIRST_DRAFTS = 6
_DRAFTS_A_LINE = 4
_FRUITLESS_ROUNDS = 2
_POETS_UNASKED = 4
_NAMED_POET_STYLE = 1.25


class Writer:
    def __init__(self, folder: Path, threads_a_step: int | None = None) -> None:
        self.model = LanguageModel(folder, threads_a_step)
        vocabularies = read_vocabularies(folder)
        self.voices = Voices(read_json(folder / POETS), vocabularies, self.model.prompts)
        self.dictionary = RhymeDictionary(vocabularies)
        self.quotations, self.ranker = Quotations.load(folder), Ranker(folder)
        self.sampling = Sampling()

    def sampling_for(self, request: GenerateRequest) -> Sampling:
        """A poet's words count for more if the request names the poet. Otherwise the poem leads."""
        return replace(self.sampling, style=_NAMED_POET_STYLE) if request.poets else self.sampling

    def write(
        self, request: GenerateRequest, stopped: Callable[[], bool] = lambda: False
    ) -> Iterator[list[WrittenVerse]]:
        """Up to `k` verses, in rounds. The first round is small, so that one line comes early."""
        screen, poem, voices = Screen(request, self.quotations), poem_of(request), self.voices
        poets = list(dict.fromkeys(find_poet(name, voices.poets) for name in request.poets))
        poets = poets or voices.nearest([*poem, request.opening, request.about], _POETS_UNASKED)
        rows = list(map(voices.row, poets))
        forms = Forms(request, screen, rows, self.dictionary, voices, self.model.prompts)
        tree = TokenTree(self.model)
        prefix = tree.add_all(ROOT, self.model.prompts.poem(poem, request.about))
        sampler = Sampler(tree, voices, self.sampling_for(request), request.seed)
        left, is_first = request.k, True
        for grade in (Rhyme.FULL, Rhyme.SLANT) if request.rhyme_with else (Rhyme.NONE,):
            waiting, spare, fruitless = forms(grade), list[WrittenVerse](), 0
            while left and fruitless < _FRUITLESS_ROUNDS and not stopped():
                count = min(max(_DRAFTS_A_LINE * left, WIDTH // 2), WIDTH + WIDTH // 4)
                jobs = [(prefix, f) for f in islice(waiting, _FIRST_DRAFTS if is_first else count)]
                width = _RHYMED_WIDTH if request.rhyme_with else len(jobs)
                for draft in sampler.draw(jobs, width, lambda: [prefix], stopped):
                    if screen.passes(verse := draft.line.verse):
                        score = fmean(self.ranker(draft, poem).values())
                        poet = voices.poets[draft.line.form.poet - 1]
                        spare.append(WrittenVerse(verse, poet, score, screen.rhyme(verse)))
                spare.sort(key=lambda verse: verse.score)
                chosen: list[WrittenVerse] = []
                while spare and len(chosen) < (1 if is_first else min(left, WIDTH // 2)):
                    if screen.admit((best := spare.pop()).text):
                        chosen.append(best)
                fruitless = 0 if chosen or is_first else fruitless + 1
                left, is_first = left - len(chosen), False
                if chosen:
                    yield chosen
