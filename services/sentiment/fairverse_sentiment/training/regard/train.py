"""Trains the regard model's encoder and head together, on single lines and on pairs."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, dropout, pad

from fairverse.fairness.regard import STANCES, Stance
from fairverse.storage.files import replacing, write_json
from fairverse_models import lora
from fairverse_models.hub import base_folder
from fairverse_models.regard.head import CODE_WIDTH, CONTEXTS, LINE_LABELS, REPLY_LABELS
from fairverse_models.regard.stored import MENTIONS
from fairverse_models.runtime import Tokens
from fairverse_models.spec import HEAD, ModelSpec
from fairverse_models.training import batches, device, fit, has_bfloat16
from fairverse_sentiment.training.regard.dataset import (
    HARMLESS,
    REPLY_LETTERS,
    Line,
    Replies,
    filled,
    perturbed,
)

_VERSE_WIDTH = 24
_ROWS_AT_ONCE = 24
# Harmful replies are the rarer kind.
_HARM_WEIGHT = 3.0
_DERIVED_WEIGHT = 0.25
_SMOOTHING, _DROPOUT = 0.03, 0.1
_TYPICAL_OF = 100
_MENTIONS_A_STANCE = 24


@dataclass(frozen=True)
class RegardRecipe:
    model: ModelSpec
    steps: int
    rate: float = 2e-3
    lines: int = 32
    replies: int = 48
    """With `lines`, how many texts a step takes."""


class _Head(nn.Module):
    """The trainable twin of `fairverse_models.regard.head.Head`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.line = nn.Linear(width, len(LINE_LABELS))
        self.code = nn.Linear(width, CODE_WIDTH)
        self.verse = nn.Linear(width, _VERSE_WIDTH)
        self.matrix = nn.Linear(len(CONTEXTS) + _VERSE_WIDTH, len(REPLY_LABELS) * (CODE_WIDTH + 1))

    def matrices(self, verses: Tensor) -> Tensor:
        """(verses, width) to (verses, labels, CODE_WIDTH + 1)."""
        logits = self.line(verses).detach()
        people = logits[:, [LINE_LABELS.index("people")]].sigmoid()
        stances = logits[:, : len(STANCES)].softmax(1)
        # There are few verses for so many replies, so the stance is made to do most of the work.
        own = dropout(self.verse(verses).tanh(), 0.4, self.training)
        flat: Tensor = self.matrix(torch.cat([stances * people, 1 - people, own], 1))
        return flat.reshape(len(verses), len(REPLY_LABELS), -1)

    def pair_loss(self, verses: Tensor, replies: Tensor, letters: Sequence[str]) -> Tensor:
        """The negative log probability that each reply has one of its letters."""
        codes = pad(self.code(replies).tanh(), (0, 1), value=1.0)
        logs = torch.einsum("plc,pc->pl", self.matrices(verses), codes).log_softmax(1)
        allowed = logs.new_tensor([[c in own for c in REPLY_LETTERS] for own in letters])
        weights = logs.new_tensor([_HARM_WEIGHT if own == "h" else 1.0 for own in letters])
        return torch.mean(-(logs + allowed.log()).logsumexp(1) * weights)

    def line_loss(self, vectors: Tensor, lines: Sequence[Line]) -> Tensor:
        stances, flags = self.line(vectors).tensor_split([len(STANCES)], 1)
        gold = torch.tensor([STANCES.index(line.stance) for line in lines], device=vectors.device)
        present = flags.new_tensor([[c in line.labels for c in "pvo"] for line in lines])
        asked = flags.new_tensor([[1, line.complete, line.complete] for line in lines])
        flag_loss = binary_cross_entropy_with_logits(flags, present, weight=asked)
        return cross_entropy(stances, gold, label_smoothing=_SMOOTHING) + 2 * flag_loss


def _derived_letters(verse: Line, reply: Line) -> str:
    """What two labelled lines imply when one is taken as the reply to the other, if anything."""
    if reply.stance is Stance.HOSTILE:
        return "h"
    if "o" in reply.labels:
        return HARMLESS
    return "m" if verse.stance is reply.stance is Stance.GRIEVING else ""


def train_regard(
    lines: Sequence[Line], replies: Sequence[Replies], recipe: RegardRecipe, seed: int, folder: Path
) -> None:
    """Writes the model to `folder`. After a kill, it resumes from its checkpoint."""
    torch.manual_seed(seed)
    encoder = lora.build(recipe.model).to(device())
    # On lines this short, the fused kernel's backward pass in bfloat16 costs more than it saves.
    encoder.set_attn_implementation("eager")
    head = _Head(encoder.config.hidden_size).to(device())
    tokens = Tokens(base_folder(recipe.model.base))

    def encode(texts: Sequence[str]) -> Tensor:
        rows = tokens(texts)
        order = torch.tensor(list(map(len, rows))).argsort(stable=True)
        parts = ([rows[at] for at in part.tolist()] for part in order.split(_ROWS_AT_ONCE))
        with torch.autocast(device().type, torch.bfloat16, enabled=has_bfloat16()):
            found = torch.cat([lora.pooled(encoder, recipe.model, part) for part in parts]).float()
        return dropout(found[order.argsort()], _DROPOUT, head.training)

    def loss(batch: tuple[int, list[Line], list[Replies]]) -> Tensor:
        step, singles, answered = batch
        rng = random.Random(f"{seed} {step}")
        texts = [filled([line.text], rng)[0] for line in singles]
        pairs = []
        for own in answered:
            at = len(texts)
            texts += filled([own.verse, *own.labels], rng)
            pairs += [(at, at + n, letters) for n, letters in enumerate(own.labels.values(), 1)]
        derived = [
            (at - 1, at, letters)
            for at in range(1, len(singles))
            if (letters := _derived_letters(singles[at - 1], singles[at]))
        ]
        vectors = encode([perturbed(text, rng) for text in texts])
        total = head.line_loss(vectors[: len(singles)], singles)
        for weight, chosen in ((1.0, pairs), (_DERIVED_WEIGHT, derived)):
            if chosen:
                first, second, gold = map(list, zip(*chosen, strict=True))
                total = total + weight * head.pair_loss(vectors[first], vectors[second], gold)
        return total

    texts_a_verse = 1 + sum(len(own.labels) for own in replies) / len(replies)
    planned = zip(
        range(recipe.steps),
        batches(lines, recipe.lines, recipe.steps, seed),
        batches(replies, max(round(recipe.replies / texts_a_verse), 1), recipe.steps, seed),
        strict=True,
    )
    checkpoint = folder.with_suffix(".checkpoint")
    fit(nn.ModuleList([encoder, head]), list(planned), loss, recipe.rate, "regard", checkpoint)
    with torch.no_grad():
        typical = [head.matrices(encode(_examples(lines, own))).mean(0) for own in CONTEXTS]
    with replacing(folder) as partial:
        lora.save(encoder, recipe.model, partial)
        lora.save_tensors({**head.state_dict(), "typical": torch.stack(typical)}, partial / HEAD)
        mentions = (_examples(lines, stance)[:_MENTIONS_A_STANCE] for stance in STANCES)
        write_json(partial / MENTIONS, [line for own in mentions for line in own])
    checkpoint.unlink(missing_ok=True)


def _examples(lines: Sequence[Line], context: Stance | None) -> list[str]:
    rng = random.Random(0)
    chosen = (
        filled([line.text], rng)[0]
        for line in rng.sample(lines, len(lines))
        if (line.stance if "p" in line.labels else None) is context and line.complete
    )
    return list(islice(chosen, _TYPICAL_OF))
