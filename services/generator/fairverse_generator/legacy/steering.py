"""Logit biases for metre, rare words and the poet's words. Without them the model writes prose."""

from collections.abc import Sequence

import torch
from torch import Tensor

from fairverse.verse.prosody.dictionary import stresses
from fairverse.verse.prosody.lexicon import pronunciations, spoken_words
from fairverse.verse.prosody.scansion import beat_costs
from fairverse_generator.legacy.model import END, Generator, Prompt
from fairverse_models import lora

# In log-probability: for breaking the beat, for each earlier use of the token in the verse, for
# being a favourite of the poet's, for being rare, and for a pause in mid-line, after which the
# generator tends to lose coherence.
_BEAT = 2.2
_REPEAT = 0.7
_FAVOURITE = 0.3
_RARE = 0.7
_PAUSE = 1.6
# Words rarer than this get no more help, or the verse would be all curiosities.
_RAREST = -10.0
_COMMONEST = -5.0


class Steering:
    def __init__(self, model: Generator, frequencies: Tensor) -> None:
        """frequencies: (vocabulary,), the unigram log-probabilities in real verses."""
        self._model = model
        costs = [
            beat_costs(word) if (word := model.word(t)) else (0.0, 0.0)
            for t in range(len(frequencies))
        ]
        self._beats = torch.tensor(costs, device=frequencies.device).T
        pauses = [model.decode([t]) in (",", ";", ":", "--") for t in range(len(frequencies))]
        self._pauses = torch.tensor(pauses, device=frequencies.device)
        self._rarity = _COMMONEST - frequencies.clamp(_RAREST, _COMMONEST)

    def __call__(
        self, tokens: Tensor, prompts: Sequence[Prompt], written: Sequence[list[int]]
    ) -> Tensor:
        """What to add to each candidate's log-probability. tokens: (verses, candidates)."""
        rows = []
        for prompt, own in zip(prompts, written, strict=True):
            done = self._syllables(own)
            # Lines of five and seven open on the beat, and any line may open either way.
            strong = (done + (prompt.syllables in (5, 7))) % 2
            weight = prompt.duple * (1.0 if done else 0.3)
            rows.append((prompt.poet, strong, weight, done < prompt.syllables - 1))
        poets, beats, weights, midway = (
            torch.tensor(c, device=tokens.device)[:, None] for c in zip(*rows, strict=True)
        )
        said = lora.pad([[-1, *own] for own in written], -1, tokens.device)
        return (
            _FAVOURITE * self._model.favourites[poets, tokens] * (tokens != END)
            + _RARE * self._rarity[tokens] * (tokens != END)
            - _BEAT * weights * self._beats[beats, tokens]
            - _PAUSE * midway * self._pauses[tokens]
            - _REPEAT * (tokens[:, :, None] == said[:, None]).sum(-1)
        )

    def _syllables(self, tokens: list[int]) -> int:
        said = map(pronunciations, spoken_words(self._model.decode(tokens)))
        return sum(len(stresses(readings[0])) for readings in said if readings)
