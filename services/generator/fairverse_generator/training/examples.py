"""The generator's training examples: whole stanzas, from the books and model-written."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fairverse.verse.prosody import scan
from fairverse.verse.prosody.lexicon import syllables_in
from fairverse.verse.text import WORD, words
from fairverse_generator.prompt import (
    CHOOSING_END_WORD,
    METRES,
    UNCONDITIONED,
    Condition,
    PromptFormat,
    countdown,
)

MODEL_WRITTEN = Path(__file__).parent / "stanzas"
IGNORED = -100
"""A target that the loss leaves out."""

_MOST_LINES = 8
_WITH_TOPIC = 0.3
# A writer's own lines come with no condition, so the model must often read such lines.
_UNCONDITIONED, _WITH_END_WORD, _WITH_LENGTH = 0.15, 0.45, 0.25
_WITH_METRE = 0.5


@dataclass(frozen=True)
class Stanza:
    poet: str
    verses: tuple[str, ...]
    about: str = ""


@dataclass(frozen=True)
class Example:
    """Three sequences of one length: `targets[t]` follows `tokens[t]` under `conditions[t]`."""

    tokens: list[int]
    conditions: list[Condition]
    targets: list[int]


def model_written_stanzas(folder: Path = MODEL_WRITTEN) -> list[Stanza]:
    """Each is headed `# Poet | topic`."""
    stanzas = []
    for path in sorted(folder.glob("*.txt")):
        for block in path.read_text(encoding="utf-8").split("# ")[1:]:
            heading, *verses = filter(None, map(str.strip, block.splitlines()))
            poet, _, about = heading.partition(" | ")
            stanzas.append(Stanza(poet, tuple(verses), about))
    return stanzas


def even_sample(stanzas: Iterable[Stanza], verses: int, rng: random.Random) -> list[Stanza]:
    """About so many verses, with the poets taking turns however much each wrote."""
    by_poet: dict[str, list[Stanza]] = {}
    for stanza in stanzas:
        for start in range(0, max(len(stanza.verses) - 1, 1), _MOST_LINES):
            part = stanza.verses[start : start + _MOST_LINES]
            by_poet.setdefault(stanza.poet, []).append(Stanza(stanza.poet, part, _topic(part, rng)))
    turns = [
        (turn, rng.random(), stanza)
        for own in by_poet.values()
        for turn, stanza in enumerate(rng.sample(own, len(own)))
    ]
    chosen = []
    for *_, stanza in sorted(turns, key=lambda turn: turn[:2]):
        if verses <= 0:
            break
        chosen.append(stanza)
        verses -= len(stanza.verses)
    return chosen


def _topic(verses: Sequence[str], rng: random.Random) -> str:
    """A book gives no topic, so one of the stanza's longer words stands for it."""
    return rng.choice([word for word in words(" ".join(verses[1:])) if len(word) > 4] or [""])


def example(
    stanza: Stanza, poets: Mapping[str, int], prompts: PromptFormat, rng: random.Random
) -> Example:
    """Each line is asked for in one of the ways that decoding can ask, drawn at random."""
    tokens = prompts.heading(stanza.about if rng.random() < _WITH_TOPIC else "")
    conditions, heading = [UNCONDITIONED] * len(tokens), len(tokens)
    for verse in stanza.verses:
        own_tokens, own_conditions = _line(verse, poets.get(stanza.poet, 0), prompts, rng)
        tokens += own_tokens
        conditions += own_conditions
    return Example(
        tokens, conditions, [IGNORED] * heading + [*tokens[heading + 1 :], prompts.newline]
    )


def _line(
    verse: str, poet: int, prompts: PromptFormat, rng: random.Random
) -> tuple[list[int], list[Condition]]:
    newline, *written = line = prompts.line(verse)
    draw = rng.random() - _UNCONDITIONED
    if not 0 <= draw < _WITH_END_WORD + _WITH_LENGTH:
        return line, [UNCONDITIONED if draw < 0 else Condition(poet)] * len(line)
    metre = METRES.index(scan(verse).metre) if rng.random() < _WITH_METRE else 0
    end_word = WORD.findall(verse)[-1] if draw < _WITH_END_WORD else ""
    tag = prompts.end_word(end_word) if end_word else []
    budget = syllables_in(verse) - syllables_in(end_word)
    left = (budget - syllables_in(prompts.decode(written[:n])) for n in range(len(line)))
    return [newline, *tag, *written], [
        *[Condition(poet, 0, CHOOSING_END_WORD)] * len(tag),
        *(Condition(poet, metre, countdown(n, before_end_word=bool(tag))) for n in left),
    ]
