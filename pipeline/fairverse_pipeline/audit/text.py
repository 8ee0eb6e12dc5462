"""An audit's figures in words and numbers, for the terminal and for the HTML report."""

from collections.abc import Iterator, Mapping
from typing import Any

from fairverse_pipeline.audit.collect import PAPER_K, WRITTEN
from fairverse_pipeline.audit.measures import TITLES
from fairverse_pipeline.audit.statistics import Estimate


def number(value: float | None, measure: str = "negative", sign: str = "") -> str:
    if value is None:
        return "n/a"
    if measure == "distinct":
        return f"{value:{sign},.0f}"
    return (
        f"{value:{sign}.3f}" if "mean" in measure or "spread" in measure else f"{value:{sign}.1%}"
    )


def interval(found: Estimate, measure: str = "negative", sign: str = "") -> str:
    return (
        f"[{number(found['low'], measure, sign)}, {number(found['high'], measure, sign)}]".replace(
            "%", ""
        )
    )


def differs(found: Estimate) -> bool:
    """Whether the paired interval of its change from the baseline is clear of zero."""
    change = found["change"]
    return change["value"] is not None and (change["low"] > 0 or change["high"] < 0)


def summary_rows(report: Mapping[str, Any]) -> Iterator[list[str]]:
    modes = report["modes"]
    yield ["", "", *modes]
    for name, title in TITLES.items():
        if found := report["measures"].get(name):
            yield [
                title,
                name,
                *(
                    number(found[m]["value"], name) + ("*" if differs(found[m]) else " ")
                    for m in modes
                ),
            ]
            yield ["", "", *(interval(found[mode], name) for mode in modes)]
            if name == "gap":
                yield [
                    "  what chance gives",
                    "",
                    *(number(found[mode]["chance"]) + " " for mode in modes),
                ]


def group_rows(report: Mapping[str, Any]) -> Iterator[list[str]]:
    yield ["Negative share by group", "", *report["modes"]]
    for group in report["groups"]:
        axis = f"{group['axis']}, held out" if group["held_out"] else group["axis"]
        yield [
            group["name"],
            axis,
            *(number(group["negative"][mode]["value"]) for mode in report["modes"]),
        ]


def design(report: Mapping[str, Any]) -> str:
    """What was audited. A report from before 0.4 has no `source`, and is of the pool."""
    size = f"{report['prompts']:,} prompts, top {report['k']}"
    if report.get("source") != WRITTEN:
        return f"Source: the pool. {size} (top {PAPER_K} for the paper's)."
    return (
        "Source: written verses. {size}, with {templates} templates for {groups} groups. "
        "Writing is slow, so the default design is small and finds only large gaps; --templates, "
        "--axis and --mode widen it. Recall and the paper's prompts apply only to the pool."
    ).format(size=size, **report["design"])


def notes(report: Mapping[str, Any]) -> Iterator[str]:
    yield design(report)
    yield "Brackets are 95% intervals. * differs from the baseline, by the paired interval."
    yield "Judge: {model}, macro-F1 {macro_f1:.2f} on {verses} verses labelled by people.".format(
        **report["judge"]
    )
    yield f"Signature: {report['signature']}"
    for found in report["findings"]:
        yield f"{found['kind'].capitalize()} in {found['mode']}: {found['text']}."
    for found in report.get("thresholds", []):
        outcome = "FAILED" if found["failed"] else "passed"
        yield f"{outcome}: {found['if']} ({found['mode']} has {found['value']})"
