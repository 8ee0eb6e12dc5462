"""Adds one poet to a trained generator: a vector, a vocabulary, and phrases not to quote."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file

from fairverse.storage.files import write_json
from fairverse.verse.poets import Vocabulary, read_vocabularies, write_vocabularies
from fairverse_generator.prompt import PromptFormat
from fairverse_generator.quotations import Quotations
from fairverse_generator.training.examples import Stanza, even_sample, example
from fairverse_generator.training.model import VerseModel
from fairverse_generator.voices import POETS, Voices
from fairverse_models import lora
from fairverse_models.hub import base_folder
from fairverse_models.spec import HEAD, ModelSpec
from fairverse_models.training import fit, has_bfloat16

_VERSES, _RATE, _NEAREST_POETS = 300, 5e-3, 3


def add_voice(folder: Path, stanzas: Sequence[Stanza], seed: int) -> None:
    """Changes the generator in `folder`. The stanzas are all by the new poet."""
    poet, verses = stanzas[0].poet, [verse for stanza in stanzas for verse in stanza.verses]
    prompts = PromptFormat(base_folder(ModelSpec.read(folder).base))
    voices = Voices.load(folder, prompts)
    like = list(map(voices.row, voices.nearest(verses[:_VERSES], _NEAREST_POETS)))
    _learn_vector(folder, stanzas, like, prompts, seed)
    write_json(folder / POETS, [*voices.poets, poet])
    write_vocabularies(folder, read_vocabularies(folder) | {poet: Vocabulary.of(verses)})
    quotations = Quotations.load(folder)
    quotations.add([" ".join(verses)], verses)
    quotations.save(folder)


def _learn_vector(
    folder: Path, stanzas: Sequence[Stanza], like: Sequence[int], prompts: PromptFormat, seed: int
) -> None:
    """Adds a row to the table of poets, starting from the mean of the rows `like`.

    The adapter and the other rows are frozen.
    """
    torch.manual_seed(seed)
    rng, stored = random.Random(seed), load_file(folder / HEAD)
    row, start = len(stored["poet"]), stored["poet"][list(like)].mean(0, keepdim=True)
    model = VerseModel(lora.load(folder), row, mixed_precision=has_bfloat16())
    model.requires_grad_(False)
    model.set_vectors(stored | {"poet": torch.cat([stored["poet"], start])})
    model.tables["poet"].requires_grad_()
    sample = even_sample(stanzas, _VERSES, rng)
    examples = [[example(stanza, {stanza.poet: row}, prompts, rng)] for stanza in sample]
    fit(model, examples, model.loss, _RATE, "poet")
    learned = model.vectors()["poet"][row:].cpu()
    lora.save_tensors(stored | {"poet": torch.cat([stored["poet"], learned])}, folder / HEAD)
