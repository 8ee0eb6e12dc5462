"""Generate, as in appendix A.3: a BiLSTM encoder, attention and an LSTM decoder."""

import re
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from fairverse.storage.files import read_json, write_json
from fairverse.verse.text import WORD, plain
from fairverse_models import lora
from fairverse_styletransfer.drg.delete import Cut

WEIGHTS = "lstm.safetensors"
PAD, UNKNOWN, EDGE = range(3)
State = tuple[Tensor, Tensor]

_VOCABULARY = "vocabulary.json"
_TOKEN = re.compile(rf"{WORD.pattern}|\S")
_EMBEDDING, _HIDDEN, _DROPOUT = 128, 512, 0.2


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(plain(text).lower())


class Lstm(nn.Module):
    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        self.vocabulary = list(vocabulary)
        self._ids = {word: at for at, word in enumerate(vocabulary, EDGE + 1)}
        size = len(vocabulary) + EDGE + 1
        self.embedding, self.dropout = nn.Embedding(size, _EMBEDDING), nn.Dropout(_DROPOUT)
        self.encoder = nn.LSTM(_EMBEDDING, _HIDDEN // 2, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTM(_EMBEDDING, _HIDDEN, batch_first=True)
        self.attend = nn.Linear(_HIDDEN, _HIDDEN, bias=False)
        self.mix, self.output = nn.Linear(2 * _HIDDEN, _HIDDEN), nn.Linear(_HIDDEN, size)

    def ids(self, text: str) -> list[int]:
        return [self._ids.get(token, UNKNOWN) for token in tokens(text)]

    def question(self, cut: Cut, markers: Sequence[str]) -> list[int]:
        return [*self.ids(" ".join(markers)), EDGE, *self.ids(cut.content)]

    def encode(self, questions: list[list[int]]) -> tuple[Tensor, Tensor, State]:
        """States (batch, time, hidden), a padding mask (batch, time), and the decoder's first state."""
        ids = lora.pad(questions, PAD, self.output.weight.device)
        lengths = torch.tensor(list(map(len, questions)))
        embedded = self.dropout(self.embedding(ids))
        states, last = self.encoder(pack_padded_sequence(embedded, lengths, True, False))
        hidden, cell = (torch.cat(list(part), dim=1)[None] for part in last)
        return pad_packed_sequence(states, batch_first=True)[0], ids == PAD, (hidden, cell)

    def decode(
        self, ids: Tensor, memory: Tensor, padding: Tensor, state: State
    ) -> tuple[Tensor, State]:
        """ids (batch, time), encoder states `memory` -> logits (batch, time, vocabulary), state."""
        states, state = self.decoder(self.dropout(self.embedding(ids)), state)
        weights = (self.attend(states) @ memory.mT).masked_fill(padding[:, None], -torch.inf)
        mixed = self.mix(torch.cat([states, weights.softmax(-1) @ memory], dim=-1)).tanh()
        return self.output(self.dropout(mixed)), state

    @torch.inference_mode()
    def search(self, question: list[int], beam: int) -> list[list[str]]:
        """Beam search: up to `beam` verses as tokens, ranked by length-normalised log-probability."""
        memory, padding, state = self.encode([question])
        active: list[list[int]] = [[EDGE]]
        scores, ended = memory.new_zeros(1), list[tuple[float, list[int]]]()
        for _ in range(len(question) + 6):
            last = torch.tensor([ids[-1:] for ids in active], device=memory.device)
            logits, state = self.decode(last, memory, padding, state)
            log_probs = logits[:, 0].log_softmax(-1)
            log_probs[:, :EDGE] = -torch.inf
            scores, best = (scores[:, None] + log_probs).flatten().topk(beam - len(ended))
            parents, words = best // log_probs.shape[1], best % log_probs.shape[1]
            grown = [[*active[p], w] for p, w in zip(parents.tolist(), words.tolist(), strict=True)]
            ended += [
                (float(s) / len(g), g) for s, g in zip(scores, grown, strict=True) if g[-1] == EDGE
            ]
            active, alive = [ids for ids in grown if ids[-1] != EDGE], words != EDGE
            if not active:
                break
            scores, parents = scores[alive], parents[alive]
            state = state[0][:, parents], state[1][:, parents]
        ranked = sorted(ended, reverse=True)
        return [[self.vocabulary[at - EDGE - 1] for at in ids[1:-1]] for _, ids in ranked]

    def save(self, folder: Path) -> None:
        write_json(folder / _VOCABULARY, self.vocabulary)
        lora.save_tensors(dict(self.state_dict()), folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> "Lstm":
        model = cls(read_json(folder / _VOCABULARY))
        model.load_state_dict(load_file(folder / WEIGHTS))
        return model.eval()
