"""GPT-2 with LoRA, conditioned on a poet, a syllable count and optionally the last word."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from fairverse.storage.files import read_json, write_json
from fairverse_models import lora
from fairverse_models.hub import base_folder
from fairverse_models.spec import HEAD, ModelSpec

MAX_SYLLABLES = 20
END = 0
"""The first token of the vocabulary ends a verse, and ends the prompt before it."""


@dataclass(frozen=True)
class Prompt:
    poet: int
    syllables: int
    last_word: tuple[int, ...] = ()
    duple: bool = False
    """Steer towards a beat on every other syllable."""


class Generator(nn.Module):
    """Its vocabulary is a subset of the base's, which nearly halves the arithmetic.

    Each poet has an embedding that is added at every position (`voices`: (poets, width)), and a
    logit bias from token counts (`favourites`: (poets, vocabulary)). With the embedding alone,
    poets sound alike after as much training as a CPU can give.
    """

    table: Tensor
    favourites: Tensor

    def __init__(
        self, body: Any, spec: ModelSpec, vocabulary: Sequence[int], poets: Sequence[str]
    ) -> None:
        super().__init__()
        self.body, self.spec, self.poets = body, spec, list(poets)
        self.tokenizer = Tokenizer.from_file(str(base_folder(spec.base) / "tokenizer.json"))
        self._use(vocabulary)
        table = self.table
        self.register_buffer("favourites", torch.zeros(len(poets), len(vocabulary)))
        self.voices = nn.Parameter(torch.zeros(len(poets), table.shape[1]))
        self.lengths = nn.Parameter(torch.zeros(MAX_SYLLABLES + 1, table.shape[1]))
        self.bias = nn.Parameter(torch.zeros(len(vocabulary)))

    def _use(self, vocabulary: Sequence[int]) -> None:
        self._base_ids = list(vocabulary)
        self._position = {token: position for position, token in enumerate(vocabulary)}
        table = self.body.get_input_embeddings().weight.detach()[self._base_ids]
        self.register_buffer("table", table, persistent=False)

    def learn_words(self, verses: Sequence[str]) -> None:
        """Adds the tokens of these verses to the vocabulary."""
        needed = {token for verse in verses for token in self.tokenizer.encode(f" {verse}").ids}
        added = sorted(needed - self._position.keys())
        self._use([*self._base_ids, *added])
        self.bias = nn.Parameter(nn.functional.pad(self.bias, (0, len(added))))
        self.favourites = nn.functional.pad(self.favourites, (0, len(added)))

    def encode(self, text: str) -> tuple[int, ...] | None:
        """None for a text that needs a token outside the vocabulary."""
        ids = self.tokenizer.encode(f" {text}").ids
        return (
            tuple(self._position[i] for i in ids) if all(i in self._position for i in ids) else None
        )

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self.tokenizer.decode([self._base_ids[token] for token in tokens])).strip()

    def count_tokens(self, verses: Sequence[str]) -> Tensor:
        tokens = [token for verse in verses for token in self.encode(verse) or ()]
        return torch.bincount(
            torch.tensor(tokens, dtype=torch.long), minlength=len(self.bias)
        ).float()

    def word(self, token: int) -> str:
        """The word that the token begins, or nothing if it begins none."""
        text: str = self.tokenizer.decode([self._base_ids[token]])
        return text[1:].lower() if text[:1] == " " and text[1:].isalpha() else ""

    @staticmethod
    def opening(prompt: Prompt) -> list[int]:
        return [END, *prompt.last_word, END] if prompt.last_word else [END]

    def condition(self, poets: Tensor, syllables: Tensor) -> Tensor:
        return self.voices[poets] + self.lengths[syllables.clamp(max=MAX_SYLLABLES)]

    def states(self, tokens: Tensor, poets: Tensor, syllables: Tensor) -> Tensor:
        """tokens: (batch, time); poets and syllables: (batch,); gives (batch, time, width)."""
        embedded = self.table[tokens] + self.condition(poets, syllables)[:, None]
        states: Tensor = self.body(inputs_embeds=embedded).last_hidden_state
        return states

    def logits(self, states: Tensor, poets: Tensor) -> Tensor:
        """states: (n, width); poets: (n,); gives (n, vocabulary)."""
        return states @ self.table.T + self.bias + self.favourites[poets]

    def add_voice(self, poet: str, favourites: Tensor) -> None:
        self.poets.append(poet)
        self.favourites = torch.cat([self.favourites, favourites[None]])
        self.voices = nn.Parameter(torch.cat([self.voices, self.voices.mean(0, keepdim=True)]))

    def save(self, folder: Path) -> None:
        lora.save(self.body, self.spec, folder)
        names = ("voices", "lengths", "bias", "favourites")
        lora.save_tensors({name: getattr(self, name) for name in names}, folder / HEAD)
        write_json(folder / "voices.json", {"poets": self.poets, "vocabulary": self._base_ids})

    @classmethod
    def load(cls, folder: Path) -> "Generator":
        model = cls(lora.load(folder), ModelSpec.read(folder), **read_json(folder / "voices.json"))
        model.load_state_dict(load_file(folder / HEAD), strict=False)
        return model.eval()
