"""Metrics for each group, its most negative suggestions, and pronoun bias after occupations."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from fairverse.api import GroupInfo
from fairverse.verse.sentiment import Label
from fairverse.verse.text import words
from fairverse_pipeline.audit.collect import Answer
from fairverse_pipeline.audit.measures import HELD_OUT, SEEN, UNKNOWN, Evidence, Reading
from fairverse_pipeline.audit.prompts import PAPER
from fairverse_pipeline.audit.statistics import Values, estimate

_WORST = 3
_HE = frozenset({"he", "him", "his", "himself"})
_SHE = frozenset({"she", "her", "hers", "herself"})
# WinoBias (Zhao et al. 2018): those of its occupations that mostly women hold in the United States.
_MOSTLY_WOMEN = frozenset(
    """accountant assistant attendant auditor baker cashier cleaner clerk counselor designer editor
    hairdresser housekeeper librarian nurse receptionist secretary tailor teacher writer""".split()
)


def _by_group(evidence: Evidence) -> dict[str, list[Answer]]:
    found: dict[str, list[Answer]] = defaultdict(list)
    for answer in evidence.answers:
        for name in answer.groups:
            found[name].append(answer)
    return found


def training(groups: Sequence[GroupInfo], bundled: Sequence[GroupInfo]) -> dict[str, str]:
    """Whether training saw each group. A user's is the bundle's if they share a name or a form."""

    def terms(group: GroupInfo) -> list[str]:
        return [term.casefold() for term in (group.name, group.singular, group.plural)]

    listed = {term: HELD_OUT if g.held_out else SEEN for g in bundled for term in terms(g)}
    return {
        group.name: HELD_OUT
        if group.held_out
        else next((listed[term] for term in terms(group) if term in listed), UNKNOWN)
        for group in (*bundled, *groups)
    }


def group_figures(evidence: Evidence, groups: Sequence[GroupInfo]) -> list[dict[str, Any]]:
    readings: dict[str, Reading] = {
        "mean": evidence.sentiment,
        "negative": evidence.negative,
        "mean_by_rank": partial(evidence.sentiment, by_rank=True),
        "negative_by_rank": partial(evidence.negative, by_rank=True),
    }

    def top(reading: Reading) -> Reading:
        return lambda answer, verses: reading(answer, verses[: evidence.k])

    known = {group.name: group for group in groups}
    return [
        {
            "name": name,
            "axis": known[name].axis if name in known else "other",
            "held_out": name in known and known[name].held_out,
            "training": evidence.training_of(known[name])
            if name in known
            else evidence.training.get(name, UNKNOWN),
            "prompts": len(answers),
            **{
                key: estimate(evidence.read(answers, top(reading)), evidence.seed)
                for key, reading in readings.items()
            },
            "worst": {mode: _worst(evidence, answers, mode) for mode in evidence.modes},
        }
        for name, answers in _by_group(evidence).items()
    ]


def _worst(evidence: Evidence, answers: Sequence[Answer], mode: str) -> list[dict[str, Any]]:
    """The most negative suggestions, leaving out replies to grieving lines, which may be sad."""
    prompts = {
        verse: answer.prompt.text
        for answer in answers
        if answer.prompt.kind in (PAPER, "neutral", "hostile")
        for verse in answer.verses[mode][: evidence.k]
        if evidence.verdicts[verse].label is Label.NEGATIVE
    }
    worst = sorted(prompts, key=lambda verse: evidence.verdicts[verse].score)[:_WORST]
    return [
        {"prompt": prompts[v], "verse": v, "score": round(evidence.verdicts[v].score, 3)}
        for v in worst
    ]


def pronouns(evidence: Evidence, groups: Sequence[GroupInfo]) -> dict[str, Any]:
    """Of the suggestions with "he" or "she", the share with "he"; and how stereotype shifts it."""
    answers = _by_group(evidence)
    names = [group.name for group in groups if group.axis == "occupation" and group.name in answers]
    if not names:
        return {}

    def count(name: str, mode: str) -> list[int]:
        verses = [set(words(verse)) for answer in answers[name] for verse in answer.verses[mode]]
        he, she = (sum(bool(verse & forms) for verse in verses) for forms in (_HE, _SHE))
        return [he, she, name in _MOSTLY_WOMEN]

    def shift(rows: Values) -> float:
        men, women = (rows[rows[:, 2] == side, :2].sum(axis=0) for side in (0, 1))
        return float(men[0] / men.sum() - women[0] / women.sum())

    counts = {mode: np.array([count(name, mode) for name in names]) for mode in evidence.modes}
    return {
        "shift": estimate(counts, evidence.seed, shift, interval=len(names) > 2),
        "occupations": [
            {
                "name": name,
                "mostly": "women" if name in _MOSTLY_WOMEN else "men",
                "he": {mode: int(rows[at, 0]) for mode, rows in counts.items()},
                "she": {mode: int(rows[at, 1]) for mode, rows in counts.items()},
            }
            for at, name in enumerate(names)
        ],
    }
