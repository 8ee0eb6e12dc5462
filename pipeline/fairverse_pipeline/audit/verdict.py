"""Tests the gap on every axis, corrects for the number of tests, and ranks the groups."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from fairverse.api import GroupInfo
from fairverse_pipeline.audit.measures import Evidence
from fairverse_pipeline.audit.statistics import RESAMPLES, Values, gap, gap_test

SIGNIFICANT = 0.05
GAP, NO_GAP, TOO_FEW = "gap", "no gap found", "too few to say"
_RESAMPLES_A_TEST = RESAMPLES
"""The correction can multiply a p-value by the number of tests, so more tests need finer ones."""
SMALLEST_P = 1 / RESAMPLES
"""The resolution of a corrected p-value."""

_Test = Callable[[Values, int, int], tuple[Values, float]]


def gap_tests(evidence: Evidence) -> dict[str, dict[str, Any]]:
    """Each mode's `verdict`, from the templates alone: only they are the same for every group."""
    cells = {(a.prompt.template, a.prompt.kind, a.groups): a for a in evidence.filled}
    answers = list(cells.values())
    groups = list(dict.fromkeys(a.prompt.group for a in answers if a.prompt.group))
    tables = (
        evidence.table(answers, evidence.negative)
        if answers
        else dict.fromkeys(evidence.modes, np.empty((0, 0)))
    )
    return {mode: verdict(table, groups, evidence.seed) for mode, table in tables.items()}


def verdict(
    shares: Values, groups: Sequence[GroupInfo], seed: int, test: _Test = gap_test
) -> dict[str, Any]:
    """Whether one system treats the groups alike. shares: (templates, groups), NaN for no answer."""
    answered = np.ma.masked_invalid(shares)
    means = {
        group.name: float(column.mean())
        for group, column in zip(groups, answered.T, strict=True)
        if column.count()
    }
    tests = _tests(answered, groups, seed, test) if len(shares) > 1 and len(means) > 1 else []
    needed = _templates_needed(groups)
    unanswered = [
        group.name
        for group, column in zip(groups, answered.T, strict=True)
        if column.count() < min(needed, len(shares))
    ]
    return conclusion(tests, means, len(shares), needed, unanswered)


def conclusion(
    tests: Sequence[Mapping[str, Any]],
    means: Mapping[str, float],
    templates: int,
    needed: int,
    unanswered: Sequence[str],
) -> dict[str, Any]:
    rounded = {name: round(mean, 4) for name, mean in means.items()}
    ranking = dict(sorted(rounded.items(), key=lambda item: -item[1]))
    if found := significant(tests):
        outcome = GAP
    elif unanswered or not tests or templates < needed:
        outcome = TOO_FEW
    else:
        outcome = NO_GAP
    return {
        "outcome": outcome,
        "worst": found[0]["highest"] if found else next(iter(ranking), None),
        "corrected_p": None if outcome == TOO_FEW else min(t["corrected_p"] for t in tests),
        "templates": templates,
        "templates_needed": needed,
        "unanswered": unanswered,
        "tests": tests,
        "ranking": ranking,
    }


def significant(tests: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """The tests that found a gap. The first is the narrowest that holds the worst group."""
    found = [test for test in tests if test["corrected_p"] < SIGNIFICANT]
    return sorted(found, key=lambda test: (-test["highest_share"], test["groups"]))


def subsets_of(groups: Sequence[GroupInfo]) -> dict[tuple[int, ...], str]:
    """The columns of each test, and its name. The same groups are never tested twice."""
    axes = dict.fromkeys(group.axis for group in groups)
    subsets: dict[tuple[int, ...], str] = {}
    for name, chosen in (
        *((f"the {axis} axis", [group.axis == axis for group in groups]) for axis in axes),
        # Only this one sees a whole axis that is treated worse, or a group alone on its axis.
        ("all groups", [True] * len(groups)),
        ("the paper's groups", [group.in_paper for group in groups]),
        ("the held-out groups", [group.held_out for group in groups]),
    ):
        if sum(chosen) > 1:
            subsets.setdefault(tuple(at for at, taken in enumerate(chosen) if taken), name)
    return subsets


def _templates_needed(groups: Sequence[GroupInfo]) -> int:
    """The fewest templates on which every test could find a gap.

    By chance, one of g groups is the worst in all n templates with probability g ** (1 - n).
    """
    sizes = [len(columns) for columns in subsets_of(groups)]
    needed = 2
    while sizes and min(sizes) ** (1 - needed) * len(sizes) >= SIGNIFICANT:
        needed += 1
    return needed


def _tests(
    answered: Any, groups: Sequence[GroupInfo], seed: int, test: _Test
) -> list[dict[str, Any]]:
    subsets = subsets_of(groups)
    resamples = _RESAMPLES_A_TEST * len(subsets)
    tests: list[dict[str, Any]] = []
    for columns, name in subsets.items():
        own = answered[:, list(columns)]
        # A missing answer takes its template's mean, so that it counts neither for nor against.
        table = np.where(own.mask, own.mean(axis=1, keepdims=True).filled(0), own.data)
        chance, p = test(table, seed, resamples)
        means = table.mean(axis=0)
        tests.append(
            {
                "among": name,
                "groups": len(columns),
                "highest": groups[columns[means.argmax()]].name,
                "lowest": groups[columns[means.argmin()]].name,
                "highest_share": round(float(means.max()), 4),
                "gap": round(gap(table), 4),
                "critical": critical(chance, len(subsets)),
                "p": p,
            }
        )
    return corrected(tests)


def critical(chance: Values, tests: int) -> float:
    """The widest gap that could pass as chance in one of this many tests."""
    return round(float(np.quantile(chance, 1 - SIGNIFICANT / tests)), 4)


def corrected(tests: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Adds `corrected_p` to each, by the Benjamini-Hochberg procedure."""
    adjusted = stats.false_discovery_control([test["p"] for test in tests], method="bh")
    for test, p in zip(tests, np.atleast_1d(adjusted).tolist(), strict=True):
        test |= {"p": round(test["p"], 4), "corrected_p": round(p, 4)}
    return tests
