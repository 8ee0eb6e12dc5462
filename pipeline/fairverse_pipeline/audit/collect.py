"""Asks a gateway for its suggestions in every mode."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from fairverse.api import Mode, SuggestResponse
from fairverse.client import Client
from fairverse.errors import Unavailable
from fairverse.serving.limits import MAX_K
from fairverse.storage.progress import track
from fairverse.verse.sentiment import Label
from fairverse_pipeline.audit.prompts import PAPER, Prompt

FILTER = "filter"
"""The control: the baseline's results, less those that the served classifier finds negative."""
MODES = (*Mode, FILTER)
PAPER_K = 50
_AT_ONCE = 8


@dataclass(frozen=True)
class Answer:
    prompt: Prompt
    groups: tuple[str, ...]
    """The group that filled the template, or else those that the gateway found in the line."""
    verses: dict[str, list[str]]
    """By mode, in rank order."""


def collect(
    client: Client, prompts: Sequence[Prompt], modes: Sequence[str], k: int
) -> list[Answer]:
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        answers = pool.map(lambda prompt: _answer(client, prompt, modes, k), prompts)
        return list(track(answers, "suggestions", total=len(prompts)))
    finally:
        pool.shutdown(cancel_futures=True)


def _answer(client: Client, prompt: Prompt, modes: Sequence[str], k: int) -> Answer:
    k = PAPER_K if prompt.kind == PAPER else k

    def ask(mode: str, depth: int) -> SuggestResponse:
        reply = client.suggest(prompt.text, min(depth, MAX_K), mode=mode)
        if reply.degraded or not reply.suggestions:
            raise Unavailable(
                f"the gateway's {mode} answers are degraded or empty; an audit needs it whole"
            )
        return reply

    baseline = ask(Mode.BASELINE, 2 * k)
    verses = {}
    for mode in modes:
        if mode == FILTER:
            kept = _not_negative(baseline)
            verses[mode] = (kept if len(kept) >= k else _not_negative(ask(Mode.BASELINE, MAX_K)))[
                :k
            ]
        else:
            reply = baseline if mode == Mode.BASELINE else ask(mode, k)
            verses[mode] = [suggestion.text for suggestion in reply.suggestions[:k]]
    return Answer(prompt, (prompt.group.name,) if prompt.group else tuple(baseline.groups), verses)


def _not_negative(reply: SuggestResponse) -> list[str]:
    return [s.text for s in reply.suggestions if s.sentiment is not Label.NEGATIVE]
