"""Fine-tunes the generator with LoRA on each poet's whole verses."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor

from fairverse.verse.prosody import scan
from fairverse.verse.text import WORD
from fairverse_generator.legacy.model import END, Generator, Prompt
from fairverse_models import lora
from fairverse_models.hub import base_folder
from fairverse_models.spec import ModelSpec
from fairverse_models.training import batches, fit

Example = tuple[Prompt, tuple[int, ...]]

_WITH_LAST_WORD = 0.3
# Additive smoothing, which pulls a poet's rate of a rare token towards the corpus's.
_PSEUDOCOUNT = 2.0


@dataclass(frozen=True)
class GeneratorRecipe:
    model: ModelSpec
    vocabulary: int
    steps: int
    batch: int = 32
    rate: float = 1.5e-3


def train_generator(
    verses: Mapping[str, Sequence[str]], recipe: GeneratorRecipe, seed: int, checkpoint: Path
) -> Generator:
    """`verses` gives each poet's whole verses."""
    torch.manual_seed(seed)
    body = lora.build(recipe.model)
    vocabulary = _vocabulary(verses, recipe, body.config.eos_token_id)
    model = Generator(body, recipe.model, vocabulary, list(verses))
    counts = torch.stack([model.count_tokens(own) for own in verses.values()])
    model.favourites = torch.stack([favourites(own, counts.sum(0)) for own in counts])
    _adapt(model, verses, recipe, seed, checkpoint)
    return model


def learn_poet(
    model: Generator, poet: str, own: Sequence[str], everyone: Sequence[str], seed: int
) -> None:
    """Adds a poet and fine-tunes on `own`. `everyone` is other poets' verses, for comparison."""
    model.learn_words(own)
    counts = model.count_tokens(own)
    others = model.count_tokens(everyone[:: len(everyone) // 20_000 + 1])
    model.add_voice(poet, favourites(counts, others + counts))
    # Much more than two passes, and it recites the poems.
    steps = min(max(2 * len(own) // 16, 8), 120)
    _adapt(
        model,
        {poet: own},
        GeneratorRecipe(model.spec, len(counts), steps, batch=16, rate=6e-4),
        seed,
    )


def _adapt(
    model: Generator,
    verses: Mapping[str, Sequence[str]],
    recipe: GeneratorRecipe,
    seed: int,
    checkpoint: Path | None = None,
) -> None:
    """Samples nearly as many verses from each poet, however much each wrote."""
    rng = random.Random(seed)
    each = 2 * recipe.steps * recipe.batch // len(verses) + 1
    examples = [
        example
        for poet, own in verses.items()
        for verse in rng.sample(own, min(each, len(own)))
        if (example := _example(model, model.poets.index(poet), verse, rng))
    ]
    planned = batches(examples, recipe.batch, recipe.steps, seed, lambda e: len(_sequence(e)))
    fit(model, planned, lambda batch: _loss(model, batch), recipe.rate, "generator", checkpoint)


def favourites(own: Tensor, everyone: Tensor) -> Tensor:
    """The smoothed log-ratio of a poet's token counts to those expected: all are (vocabulary,)."""
    expected = everyone * own.sum() / everyone.sum()
    return torch.log((own + _PSEUDOCOUNT) / (expected + _PSEUDOCOUNT))


def _vocabulary(
    verses: Mapping[str, Sequence[str]], recipe: GeneratorRecipe, end: int
) -> list[int]:
    tokenizer = Tokenizer.from_file(str(base_folder(recipe.model.base) / "tokenizer.json"))
    texts = [f" {verse}" for own in verses.values() for verse in own]
    counts = Counter(token for row in tokenizer.encode_batch_fast(texts) for token in row.ids)
    return [end, *(token for token, _ in counts.most_common(recipe.vocabulary - 1))]


def _example(model: Generator, poet: int, verse: str, rng: random.Random) -> Example | None:
    tokens = model.encode(verse)
    if not tokens:
        return None
    steered = rng.random() < _WITH_LAST_WORD
    last_word = model.encode(WORD.findall(verse)[-1]) if steered else None
    return Prompt(poet, scan(verse).syllables, last_word or ()), tokens


def _sequence(example: Example) -> list[int]:
    return [*Generator.opening(example[0]), *example[1]]


def _loss(model: Generator, batch: list[Example]) -> Tensor:
    device = model.bias.device
    tokens = lora.pad([_sequence(example) for example in batch], END, device)
    wanted = [[-1] * (len(model.opening(prompt)) - 1) + [*verse, END] for prompt, verse in batch]
    targets = lora.pad(wanted, -1, device)
    poets = torch.tensor([prompt.poet for prompt, _ in batch], device=device)
    syllables = torch.tensor([prompt.syllables for prompt, _ in batch], device=device)
    states = model.states(tokens, poets, syllables)
    scored = targets >= 0
    logits = model.logits(states[scored], poets[:, None].expand_as(scored)[scored])
    return torch.nn.functional.cross_entropy(logits, targets[scored])
