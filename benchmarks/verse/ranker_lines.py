"""Drafts unranked lines to be read for the ranker: the rows of `readings.tsv`, less their answers.

python benchmarks/verse/ranker_lines.py GENERATOR_FOLDER CONTEXTS OUT

CONTEXTS is a table of `first`, `second` and `rhyme`, which must share no poem with `openings.tsv`.
"""

import random
import sys
from itertools import islice
from pathlib import Path

from openings import read_tsv, write_tsv

from fairverse import Metre, Rhyme
from fairverse.api import GenerateRequest
from fairverse.storage.progress import track
from fairverse_generator.decoding.sampler import Sampler
from fairverse_generator.forms import Forms
from fairverse_generator.runtime.token_tree import ROOT, TokenTree
from fairverse_generator.screening import Screen, poem_of
from fairverse_generator.writer import Writer


def main(folder: Path, contexts: Path, out: Path) -> None:
    writer, rng, rows = Writer(folder), random.Random(0), []
    prompts, voices = writer.model.prompts, writer.voices
    for context in track(read_tsv(contexts), "lines"):
        plain = {"verse": context["second"], "context": (context["first"],)}
        exact = {"rhyme_with": context["rhyme"], "syllables": rng.randint(7, 11)}
        asked = [
            (plain, 3),
            (plain | exact, 2),
            (plain | exact | {"metre": rng.choice(list(Metre))}, 1),
        ]
        tree, forms = TokenTree(writer.model), []
        for fields, count in asked if context["rhyme"] else asked[:1]:
            request = GenerateRequest(**fields)
            poets = list(map(voices.row, rng.sample(voices.poets, 4)))
            screen = Screen(request, writer.quotations)
            own = Forms(request, screen, poets, writer.dictionary, voices, prompts)
            forms += islice(own(Rhyme.FULL if request.rhyme_with else Rhyme.NONE), count)
        prefix = tree.add_all(ROOT, prompts.poem(poem_of(request)))
        sampler = Sampler(tree, voices, writer.sampling, len(rows))
        for draft in sampler.draw([(prefix, form) for form in forms], len(forms), list):
            form = draft.line.form
            rows.append(
                {
                    "first": context["first"],
                    "second": context["second"],
                    "poet": voices.poets[form.poet - 1],
                    "syllables": str(form.syllables),
                    "metre": form.metre or "",
                    "end_word": draft.line.end_word,
                    "line": draft.line.verse,
                }
            )
    write_tsv(out, rows)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
