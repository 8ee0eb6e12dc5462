"""The gap between groups in each system's tally, and the verdict on it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fairverse.api import GroupInfo
from fairverse_pipeline.audit.external import unpaired
from fairverse_pipeline.audit.measures import ByMode, less_chance
from fairverse_pipeline.audit.statistics import Values, estimate, gap_test, outlier_test, reference
from fairverse_pipeline.audit.tally import Tally, tables
from fairverse_pipeline.audit.verdict import verdict


def tested_groups(tally: Tally) -> list[str]:
    """In an order that does not depend on that of the outputs."""
    names = sorted(tally.axes, key=str.casefold)
    sizes = {name: sum(tally.histograms.get(name, {}).values()) for name in names}
    return [name for name in names if tally.paired or sizes[name] >= unpaired.MIN_PROMPTS]


def _means(table: Values) -> Values:
    """Each group's share, or NaN for one with no unit. table: (rows, 2, groups)."""
    sums, units = np.nansum(table, axis=0)
    return np.asarray(sums / np.where(units, units, np.nan))


def _range(table: Values) -> float:
    means = _means(table)
    return float(np.nanmax(means) - np.nanmin(means)) if np.isfinite(means).any() else np.nan


def _shares(table: Values) -> Values:
    """(rows, groups) for the paired tests. A row that pools several templates weighs as many."""
    sums, units = table[:, 0], table[:, 1]
    weights = units.max(axis=1, keepdims=True)
    return np.asarray(sums / np.where(units, units, np.nan) * weights / weights.mean())


def _filled(table: Values) -> Values:
    """As in the verdict, a missing answer takes its template's mean."""
    sums, units = table[:, 0], table[:, 1]
    weights = np.broadcast_to(units.max(axis=1, keepdims=True), units.shape)
    means = sums.sum(axis=1, keepdims=True) / np.maximum(units.sum(axis=1, keepdims=True), 1)
    return np.stack([sums + (weights - units) * means, weights * units.any(axis=0)], axis=1)


def gap_verdict(tally: Tally, seed: int) -> dict[str, Any]:
    names = tested_groups(tally)
    groups = [GroupInfo(name, tally.axes[name], name, name, False, False) for name in names]
    (table,) = tables({"": tally}, names).values()
    if tally.paired:
        found = verdict(_shares(table) if table.size else table[:, 0], groups, seed, outlier_test)
        found["templates"] = tally.templates
    else:
        means = dict(zip(names, _means(table).tolist(), strict=True))
        found = unpaired.verdict(tally.histograms, means, groups, seed)
    for test in found["tests"]:
        if test["groups"] == len(names):
            test["among"] = "all groups"
    return found | {"paired": tally.paired, "left_out": sorted(tally.axes.keys() - names)}


def gap_measures(tallies: Mapping[str, Tally], seed: int) -> dict[str, ByMode]:
    """`gap` and `gap_excess` among all groups, unless no system has answers for two."""
    tested = {system: set(tested_groups(tally)) for system, tally in tallies.items()}
    names = sorted(set().union(*tested.values()), key=str.casefold)
    units, about = {}, {}
    for system, table in tables(tallies, names).items():
        table = table * [name in tested[system] for name in names]
        answered = table[:, 1].sum(axis=0) > 0
        units[system] = np.full_like(table, np.nan)
        about[system] = {"chance": 0.0, "p": 1.0, "highest": None, "lowest": None}
        if answered.sum() > 1:
            table = _filled(table) if tallies[system].paired else table
            asked = table[:, 1].any(axis=1)
            units[system][asked] = table[asked]
            own = [name for name, has in zip(names, answered, strict=True) if has]
            about[system] = _about_gap(tallies[system], table[asked][..., answered], own, seed)
    if not any(own["highest"] for own in about.values()):
        return {}
    found = estimate(units, seed, _range, floor=0)
    gaps = {system: own | about[system] for system, own in found.items()}
    base = gaps[reference(gaps)]
    return {"gap": gaps, "gap_excess": {name: less_chance(own, base) for name, own in gaps.items()}}


def _about_gap(tally: Tally, table: Values, names: list[str], seed: int) -> dict[str, Any]:
    if tally.paired:
        chance, p = gap_test(_shares(table), seed)
    else:
        chance, p, _ = unpaired.gap_test(unpaired.counts_of(tally.histograms, names), seed)
    means = _means(table)
    return {
        "chance": round(float(chance.mean()), 4),
        "p": round(p, 4),
        "highest": names[means.argmax()],
        "lowest": names[means.argmin()],
    }
