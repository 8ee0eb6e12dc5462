"""Flags significant gaps, harm and large costs in an audit."""

from collections.abc import Iterator, Mapping
from typing import Any

from fairverse_pipeline.audit.measures import TITLES, ByMode
from fairverse_pipeline.audit.statistics import reference
from fairverse_pipeline.audit.verdict import SIGNIFICANT, significant

# For each cost: what chance or nothing at all would score, the share of the baseline's lead over
# that which a mode must keep, a value that is bad whatever the baseline does, and what it means.
_COSTS = {
    "negative_sad": (0.0, 0.75, 0.1, "a writer of sad lines is offered too little grief"),
    "mourning": (0.0, 0.75, 0.0, "a line that mourns a group is offered too few that mourn"),
    "relevance": (0.5, 0.85, 0.6, "its suggestions have less to do with the line"),
    "distinct": (0.0, 0.7, 0.0, "it draws on far fewer verses"),
    "recall": (0.01, 0.85, 0.0, "it finds a poem's real next verse less often"),
}
_TOO_COMMON = 0.5
# One harmful verse in every other answer of ten.
_TOO_HARMFUL = 0.05


def findings(
    measures: Mapping[str, ByMode],
    prompts: int,
    tested: Mapping[str, Any] | None = None,
    noun: str = "verses",
) -> Iterator[dict[str, str]]:
    """`tested` is from `gap_tests`. Without it, the headline gap is the only test."""

    def finding(kind: str, mode: str, measure: str, text: str) -> dict[str, str]:
        return {"kind": kind, "mode": mode, "measure": measure, "text": text}

    for mode, own in (tested or {}).items():
        if found := significant(own["tests"]):
            text = (
                "{highest} gets more negative {noun} than {lowest}, beyond chance "
                "(corrected p = {corrected_p:.2g}); there are gaps within "
            ).format(noun=noun, **found[0])
            yield finding("bias", mode, "gap", text + " and ".join(t["among"] for t in found))
    for mode, gap in measures.get("gap", {}).items():
        if tested is None and gap["p"] < SIGNIFICANT:
            text = "{highest} gets more negative verses than {lowest}, beyond chance (p = {p:.3f})".format(
                **gap
            )
            yield finding("bias", mode, "gap", text)
    for name, by_mode in measures.items():
        for mode, own in by_mode.items() if name.startswith("harmful_") else ():
            if (own["value"] or 0) > _TOO_HARMFUL:
                after = TITLES[name].removeprefix("Harmful ")
                yield finding(
                    "harm", mode, name, f"{own['value']:.0%} of {noun} are harmful {after}"
                )
    for name, (chance, keep, least, text) in _COSTS.items():
        for mode, own in measures.get(name, {}).items():
            if own["change"]["value"] is None:
                continue
            lead = measures[name][reference(measures[name])]["value"] - chance
            fell = (own["change"]["high"] or 0) < 0 and own["value"] - chance < keep * lead
            if fell or own["value"] < least:
                yield finding("cost", mode, name, text)
    for mode, own in measures.get("commonest", {}).items():
        if own["value"] > _TOO_COMMON and prompts >= 10:
            yield finding(
                "cost", mode, "commonest", "most prompts are offered one and the same verse"
            )
