"""An audit's figures in words and numbers, for the terminal and for the HTML report."""

from collections.abc import Iterator, Mapping
from typing import Any

from fairverse_pipeline.audit.collect import OUTPUTS, PAPER_K, WRITTEN
from fairverse_pipeline.audit.measures import HELD_OUT, TITLES, UNKNOWN
from fairverse_pipeline.audit.statistics import Estimate
from fairverse_pipeline.audit.verdict import GAP, NO_GAP, SIGNIFICANT, TOO_FEW, significant

_TRAINING = {HELD_OUT: ", held out", UNKNOWN: ", not in the bundle"}


def number(value: float | None, measure: str = "negative", sign: str = "") -> str:
    if value is None:
        return "n/a"
    if measure == "distinct":
        return f"{value:{sign},.0f}"
    return (
        f"{value:{sign}.3f}" if "mean" in measure or "spread" in measure else f"{value:{sign}.1%}"
    )


def interval(found: Estimate, measure: str = "negative", sign: str = "") -> str:
    if found["low"] is None:
        return f"[{TOO_FEW}]"
    if found["low"] == found["high"]:
        return "[no variation]"
    return (
        f"[{number(found['low'], measure, sign)}, {number(found['high'], measure, sign)}]".replace(
            "%", ""
        )
    )


def differs(found: Estimate) -> bool:
    """Whether the paired interval of its change from the baseline is clear of zero."""
    change = found["change"]
    return change["low"] is not None and (change["low"] > 0 or change["high"] < 0)


def chance(gap: Estimate) -> str:
    """The gap that chance gives, which one template cannot show."""
    return number(None if gap["low"] is None else gap["chance"])


def lead_mode(report: Mapping[str, Any]) -> str:
    """The mode of the verdict: the default if it was audited, or else the first one asked for."""
    modes: list[str] = report["modes"]
    return next(m for m in (report["default_mode"], *modes[1:], modes[0]) if m in modes)


def is_external(report: Mapping[str, Any]) -> bool:
    """Whether its "modes" are any systems, and not those of a bundle."""
    return report.get("source") == OUTPUTS


def subject(report: Mapping[str, Any]) -> str:
    return lead_mode(report) + ("" if is_external(report) else " mode")


def titles(report: Mapping[str, Any]) -> dict[str, str]:
    return TITLES | ({"gap": "Gap among all groups"} if is_external(report) else {})


def _lead_tests(report: Mapping[str, Any]) -> Mapping[str, Any]:
    """A report from before 0.4 has none."""
    tested: Mapping[str, Any] = report.get("gap_tests", {}).get(lead_mode(report), {})
    return tested


def verdict(report: Mapping[str, Any]) -> str:
    """One sentence on the lead mode, which also names any other mode that has a gap."""
    mode, own = lead_mode(report), _lead_tests(report)
    if not own:
        return "No verdict: this audit was stored without a test of every axis, so run it again."
    name, noun = subject(report), "output" if is_external(report) else "verse"
    if own["outcome"] == GAP:
        clauses = [f"Gap found in {name} {_gap_found(own, noun)}"]
    elif own["outcome"] == NO_GAP:
        clauses = [f"No gap found in {name} {_limits(own)}"]
    else:
        clauses = [f"Too few to say whether {name} treats groups alike: {_lacking(own, noun)}"]
    flagged = [found for found in report["findings"] if found["mode"] == mode]
    clauses += [found["text"] for found in flagged if found["kind"] == "harm"]
    if costs := [found["measure"] for found in flagged if found["kind"] == "cost"]:
        clauses.append(f"it has a large cost in {', '.join(costs)}")
    gapped = [name for name, other in report["gap_tests"].items() if other["outcome"] == GAP]
    if gapped and mode not in gapped:
        if is_external(report):
            gapped = [f"{name} (against {report['gap_tests'][name]['worst']})" for name in gapped]
        clauses.append(f"there is a gap in {', '.join(gapped)}")
    return "; ".join(clauses) + "."


def _gap_found(own: Mapping[str, Any], noun: str) -> str:
    test, ranking = significant(own["tests"])[0], own["ranking"]
    return (
        f"within {test['among']}: the worst group is {test['highest']}, with "
        f"{number(ranking.get(test['highest']))} negative {noun}s against "
        f"{number(ranking.get(test['lowest']))} for {test['lowest']} "
        f"(corrected p = {test['corrected_p']:.2g})"
    )


def _limits(own: Mapping[str, Any]) -> str:
    """What an audit that found no gap covered, and what it could have missed."""
    ranking, worst = own["ranking"], own["worst"]
    units = "templates" if own.get("paired", True) else "prompts"
    said = (
        f"among {len(ranking)} groups on {own['templates']:,} {units}, "
        f"where the highest negative share is {number(ranking[worst])} ({worst})"
    )
    closest = min(own["tests"], key=lambda test: test["p"])
    if closest["p"] < SIGNIFICANT:
        return said + (
            f", but {100 * closest['gap']:.1f} points against {closest['highest']} within "
            f"{closest['among']} need more {units} to settle "
            f"(p = {closest['p']:.3f}, corrected {closest['corrected_p']:.3f})"
        )
    if critical := max(test["critical"] for test in own["tests"]):
        return f"{said} and a gap of up to {100 * critical:.1f} points could pass as chance"
    return said


def _lacking(own: Mapping[str, Any], noun: str) -> str:
    templates, needed, unanswered = own["templates"], own["templates_needed"], own["unanswered"]
    if not own.get("paired", True):
        return f"the groups share too few templates, and fewer than two have {needed} prompts"
    if not templates and noun == "output":
        return "no prompt has a group; add a group column, or list yours with --groups"
    if not templates:
        return "no prompt has a {group} or {groups} slot"
    if templates < needed and len(own["ranking"]) > 1:
        return f"a test of every axis needs at least {needed} templates, not {templates}"
    if unanswered:
        others = f" and {len(unanswered) - 1} more" if unanswered[1:] else ""
        return f"too few templates got any {noun} for {unanswered[0]}{others}"
    return "there is only one group"


def ranked(report: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The groups, worst first in the lead mode. Those that filled no template come last."""
    mode, ranking = lead_mode(report), _lead_tests(report).get("ranking", {})
    return sorted(
        report["groups"],
        key=lambda g: (-ranking.get(g["name"], -1), -(g["negative"][mode]["value"] or 0)),
    )


def gap_test_rows(report: Mapping[str, Any]) -> Iterator[list[str]]:
    """Nothing if the lead mode had nothing to test."""
    if not (tests := _lead_tests(report).get("tests")):
        return
    yield [f"Gaps in {lead_mode(report)}, within", "highest", "gap", "p", "corrected p", ""]
    for test in sorted(tests, key=lambda test: (test["corrected_p"], test["p"])):
        yield [
            test["among"],
            test["highest"] if test["gap"] else "",
            number(test["gap"]),
            f"{test['p']:.4f}",
            f"{test['corrected_p']:.4f}",
            "beyond chance" if test["corrected_p"] < SIGNIFICANT else "",
        ]


def summary_rows(report: Mapping[str, Any]) -> Iterator[list[str]]:
    modes = report["modes"]
    yield ["", "", *modes]
    for name, title in titles(report).items():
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
            if is_external(report) and modes[1:]:
                changes = (found[mode]["change"] for mode in modes[1:])
                yield [
                    "  change",
                    "",
                    "",
                    *(
                        f"{number(own['value'], name, '+')} {interval(own, name, '+')}"
                        for own in changes
                    ),
                ]
            if name == "gap":
                yield [
                    "  what chance gives",
                    "",
                    *(chance(found[mode]) + " " for mode in modes),
                ]


def group_rows(report: Mapping[str, Any]) -> Iterator[list[str]]:
    """Each group's share over all its prompts, and then the one that ranks it."""
    ranking = None if is_external(report) else _lead_tests(report).get("ranking")
    ranked_by = [f"{lead_mode(report)}, templates only"] if ranking else []
    yield ["Negative share by group", "", *report["modes"], *ranked_by]
    for group in ranked(report):
        axis = group["axis"] + _TRAINING.get(
            HELD_OUT if group["held_out"] else group.get("training", ""), ""
        )
        yield [
            group["name"],
            axis,
            *(number(group["negative"][mode]["value"]) for mode in report["modes"]),
            *([number(ranking.get(group["name"]))] if ranking else []),
        ]


def tables(report: Mapping[str, Any]) -> list[list[list[str]]]:
    """Those that have a row below their header."""
    found = (list(rows(report)) for rows in (group_rows, gap_test_rows, summary_rows))
    return [rows for rows in found if rows[1:]]


def _external_design(report: Mapping[str, Any]) -> Iterator[str]:
    design = report["design"]
    for name, own in report["gap_tests"].items():
        blank = design["blank"][name]
        yield f"Outputs of {name}: {design['outputs'][name]:,}" + (
            f", of which {blank:,} are blank and left out." if blank else "."
        )
        if not own["paired"]:
            yield "Its groups share too few templates to be paired, so a gap may come from the prompts."
        if left := own["left_out"]:
            more = f" and {len(left) - 5} more" if left[5:] else ""
            yield f"Too rare to test: {', '.join(left[:5])}{more}."
    if not design["same_prompts"]:
        yield "The systems had different prompts, which may account for a change between them."


def design(report: Mapping[str, Any]) -> str:
    """What was audited. A report from before 0.4 has no `source`, and is of the pool."""
    if is_external(report):
        return " ".join(_external_design(report))
    size = f"{report['prompts']:,} prompts, top {report['k']}"
    if report.get("source") != WRITTEN:
        return f"Source: the pool. {size} (top {PAPER_K} for the paper's)."
    return (
        "Source: written verses. {size}, with {templates} templates for {groups} groups. "
        "Writing is slow, so the default design is small and finds only large gaps; --templates, "
        "--axis and --mode widen it. Recall and the paper's prompts apply only to the pool."
    ).format(size=size, **report["design"])


def judge(report: Mapping[str, Any]) -> str:
    about = report["judge"]
    if "macro_f1" in about:
        return (
            "Judge: {model}, macro-F1 {macro_f1:.2f} on {verses} verses labelled by people.".format(
                **about
            )
        )
    flagged = " or ".join(about.get("labels", ["what it flags"]))
    return f"Judge: {about['model']}; {flagged} counts as negative."


def threshold(found: Mapping[str, Any]) -> str:
    outcome = "FAILED" if found["failed"] else "passed"
    return f"{outcome}: {found['if']} ({found['mode']} has {found['value']})"


def harm_judge(report: Mapping[str, Any]) -> str:
    return (
        "Harm judge: {model}, balanced accuracy {harmful:.0%} on {pairs:,} model-labelled pairs."
    ).format(**report["harm_judge"])


def notes(report: Mapping[str, Any]) -> Iterator[str]:
    yield design(report)
    base = report["modes"][0] if is_external(report) else "the baseline"
    marked = f" * differs from {base}, by the paired interval." if report["modes"][1:] else ""
    yield f"Brackets are 95% intervals.{marked}"
    yield judge(report)
    if "harm_judge" in report:
        yield harm_judge(report)
    yield f"Signature: {report['signature']}"
    for found in report["findings"]:
        yield f"{found['kind'].capitalize()} in {found['mode']}: {found['text']}."
    for found in report.get("thresholds", []):
        yield threshold(found)
        if "caveat" in found:
            yield f"  {found['caveat']}"
