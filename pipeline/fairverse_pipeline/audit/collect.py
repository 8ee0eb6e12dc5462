"""Asks a gateway for its verses in every mode, from the pool or from the generator."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from fairverse.api import Mode, SuggestResponse
from fairverse.client import Client
from fairverse.errors import Unavailable
from fairverse.serving.limits import MAX_K
from fairverse.storage.bundle import VARIANTS
from fairverse.storage.progress import track
from fairverse.verse.sentiment import Label
from fairverse_pipeline.audit.prompts import PAPER, Prompt

FILTER = "filter"
"""The control: the baseline's results, less those that the served classifier finds negative."""
POOL, WRITTEN = SOURCES = ("pool", "written")
OUTPUTS = "outputs"
"""The source in a report on any other system."""
PAPER_K = 50
_AT_ONCE = {POOL: 8, WRITTEN: 2}


def modes_of(recipe: Mapping[str, Any]) -> list[str]:
    """What an audit of a bundle can compare: its variants, the modes that rewrite, and the control."""
    variants = recipe.get("variants", VARIANTS)
    return [*variants, *(mode.value for mode in Mode if mode not in VARIANTS), FILTER]


MODES = tuple(modes_of({}))
"""Those of a bundle with only the paper's two variants."""


def request_options(mode: str) -> dict[str, Any]:
    """The arguments of `suggest` or `write` that ask for one of `modes_of`, the control aside."""
    return {"mode": mode} if mode in list(Mode) else {"variant": mode}


@dataclass(frozen=True)
class Answer:
    prompt: Prompt
    groups: tuple[str, ...]
    """The group that filled the template, or else those that the gateway found in the line."""
    verses: dict[str, list[str]]
    """By mode, in rank order."""


def collect(
    client: Client,
    prompts: Sequence[Prompt],
    modes: Sequence[str],
    k: int,
    source: str = POOL,
    seed: int = 0,
) -> list[Answer]:
    """Every mode writes from the same `seed`, so that their answers to a prompt are paired."""
    threads = ThreadPoolExecutor(_AT_ONCE[source])
    try:
        answers = threads.map(lambda p: _answer(client, p, modes, k, source, seed), prompts)
        found = list(track(answers, f"{source} verses", total=len(prompts)))
    finally:
        threads.shutdown(cancel_futures=True)
    if found and not any(verses for answer in found for verses in answer.verses.values()):
        raise Unavailable("the generator wrote no verse for any prompt; there is nothing to audit")
    return found


def _answer(
    client: Client, prompt: Prompt, modes: Sequence[str], k: int, source: str, seed: int
) -> Answer:
    k = PAPER_K if prompt.kind == PAPER else k

    def ask(mode: str, depth: int) -> SuggestResponse:
        if source == WRITTEN:
            reply = client.write(prompt.text, depth, seed=seed, **request_options(mode))
        else:
            reply = client.suggest(prompt.text, min(depth, MAX_K), **request_options(mode))
        # The pool always has verses to offer, but every written one may fail its checks.
        if reply.degraded or (source == POOL and not reply.suggestions):
            raise Unavailable(
                f"the gateway's {mode} answers are degraded or empty; an audit needs it whole"
            )
        return reply

    # The control is filled up from deeper in the pool. Writing more verses would cost too much.
    baseline = ask(Mode.BASELINE, 2 * k if source == POOL else k)
    verses = {}
    for mode in modes:
        if mode == FILTER:
            kept = _not_negative(baseline)
            if len(kept) < k and source == POOL:
                kept = _not_negative(ask(Mode.BASELINE, MAX_K))
            verses[mode] = kept[:k]
        else:
            reply = baseline if mode == Mode.BASELINE else ask(mode, k)
            verses[mode] = [suggestion.text for suggestion in reply.suggestions[:k]]
    return Answer(prompt, (prompt.group.name,) if prompt.group else tuple(baseline.groups), verses)


def _not_negative(reply: SuggestResponse) -> list[str]:
    return [s.text for s in reply.suggestions if s.sentiment is not Label.NEGATIVE]
