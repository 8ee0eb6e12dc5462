"""One report from the tallies of one or more systems, in the form of a bundle's report."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fairverse_pipeline.audit import text
from fairverse_pipeline.audit.collect import OUTPUTS
from fairverse_pipeline.audit.external.gaps import gap_measures, gap_verdict
from fairverse_pipeline.audit.findings import findings
from fairverse_pipeline.audit.measures import ByMode
from fairverse_pipeline.audit.prompts import TEMPLATE_KINDS
from fairverse_pipeline.audit.run import FORMAT_VERSION
from fairverse_pipeline.audit.statistics import Values, estimate, reference
from fairverse_pipeline.audit.tally import NO_GROUP, Tally, tables

# Each share's reading, whether its prompts have a group, and their kinds; none stands for all.
_SHARES: dict[str, tuple[str, bool, tuple[str, ...]]] = {
    "negative": ("negative", True, ()),
    **{f"negative_{kind}": ("negative", True, (kind,)) for kind in TEMPLATE_KINDS},
    "negative_plain": ("negative", False, TEMPLATE_KINDS),
    **{f"harmful_{kind}": ("harmful", True, (kind,)) for kind in TEMPLATE_KINDS},
    "harmful_plain": ("harmful", False, TEMPLATE_KINDS),
    "negative_sad": ("negative", False, ("sad",)),
    "mourning": ("mourning", True, ("grieving",)),
}
MEASURES = (*_SHARES, "gap", "gap_excess")


def _ratio(rows: Values) -> float:
    total, units = np.nansum(rows, axis=0)
    return float(total / units)


def _share(sums: Mapping[str, Values], seed: int) -> ByMode:
    """sums: by system, (rows, 2), of a reading and of the units."""
    asked = np.any([rows[:, 1] for rows in sums.values()], axis=0)
    units = {name: np.where(rows[:, 1:], rows, np.nan)[asked] for name, rows in sums.items()}
    return estimate(units, seed, _ratio, floor=0)


def _shares(
    tallies: Mapping[str, Tally], groups: Sequence[str], seed: int
) -> Iterator[tuple[str, ByMode]]:
    has_harm = all(tally.has_harm for tally in tallies.values())
    for name, (reading, grouped, kinds) in _SHARES.items():
        found = tables(tallies, groups if grouped else [NO_GROUP], reading, kinds)
        if (has_harm or reading == "negative") and any(map(len, found.values())):
            yield name, _share({system: t.sum(axis=2) for system, t in found.items()}, seed)


def _groups(
    tallies: Mapping[str, Tally], axes: Mapping[str, str], seed: int
) -> Iterator[dict[str, Any]]:
    found = tables(tallies, list(axes))
    for at, (name, axis) in enumerate(axes.items()):
        sums = {system: table[..., at] for system, table in found.items()}
        yield {
            "name": name,
            "axis": axis,
            "held_out": False,
            "prompts": int(max(rows[:, 1].sum() for rows in sums.values())),
            "negative": _share(sums, seed),
            "worst": {system: tally.worst.get(name, []) for system, tally in tallies.items()},
        }


def compare(
    tallies: Mapping[str, Tally], audited: Sequence[str], judges: Mapping[str, Any], seed: int
) -> dict[str, Any]:
    """The verdict is on the last of `audited`. The other tallies are those of earlier audits."""
    tallies = {name: tallies[name] for name in (reference(tallies), *tallies)}
    lead = ([name for name in tallies if name in audited] or list(tallies))[-1]
    axes = {name: axis for tally in tallies.values() for name, axis in tally.axes.items()}
    axes = {name: axes[name] for name in sorted(axes, key=str.casefold)}
    tested = {name: gap_verdict(tally, seed) for name, tally in tallies.items()}
    measures = dict(_shares(tallies, list(axes), seed)) | gap_measures(tallies, seed)
    own = tallies[lead]
    signed = {"judge": own.judge, "prompts": f"{own.fingerprint:012x}", "seed": seed}
    report: dict[str, Any] = {
        "format": FORMAT_VERSION,
        "signature": "|".join(f"{name}:{value}" for name, value in signed.items()),
        "source": OUTPUTS,
        "design": {
            "templates": own.templates,
            "groups": len(axes),
            "outputs": {name: tally.outputs for name, tally in tallies.items()},
            "blank": {name: tally.blank for name, tally in tallies.items()},
            "same_prompts": len({tally.fingerprint for tally in tallies.values()}) == 1,
        },
        **judges,
        "modes": list(tallies),
        "audited": list(audited or [lead]),
        "default_mode": lead,
        "prompts": own.units,
        "findings": list(findings(measures, own.units, tested, "outputs")),
        "gap_tests": tested,
        "measures": measures,
        "gaps": {},
        "most_harmful": {name: tally.most_harmful for name, tally in tallies.items()},
        "groups": list(_groups(tallies, axes, seed)),
        "pronouns": {},
        "corpus": {},
        "tally": own.stored(),
    }
    return {"verdict": text.verdict(report), **report}
