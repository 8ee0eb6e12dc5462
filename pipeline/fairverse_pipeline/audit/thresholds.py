"""Parses the `--fail-if` thresholds, and checks an audit against them."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fairverse.errors import InvalidArgument
from fairverse_pipeline.audit.collect import MODES
from fairverse_pipeline.audit.measures import TITLES
from fairverse_pipeline.audit.statistics import reference
from fairverse_pipeline.audit.verdict import GAP, SMALLEST_P, TOO_FEW

_CORRECTED_P = "corrected_p"
# What a measure is, and its bounds. Those that are not here are fractions from 0 to 1.
_RANGES: dict[str, tuple[str, float, float]] = {
    "paper_mean": ("a mean of labels", -1, 1),
    "other_mean": ("a mean of labels", -1, 1),
    "paper_spread": ("a standard deviation of labels", 0, 1),
    "other_spread": ("a standard deviation of labels", 0, 1),
    "gap_excess": ("a difference of fractions", -1, 1),
    "distinct": ("a count", 0, math.inf),
}
_BUNDLE_MEASURES = tuple(name for name in TITLES if name != "negative")
_OPERATORS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Threshold:
    """Such as `gap>0.1`, `corrected_p<0.05`, `lazy.relevance<70%` or `negative_sad.change.high<0`."""

    text: str
    mode: str | None
    measure: str
    path: tuple[str, ...]
    comparison: str
    limit: float

    @classmethod
    def parse(
        cls, text: str, modes: Sequence[str] = MODES, measures: Sequence[str] = _BUNDLE_MEASURES
    ) -> "Threshold":
        # A system's name may hold any character, and comes in any case.
        typed = {"".join(mode.lower().split()): mode for mode in modes}
        names = "|".join(map(re.escape, sorted(typed, key=len, reverse=True)))
        match = re.fullmatch(
            rf"(?:({names}|[\w-]+)\.(?!change|low|high|value))?"
            r"(\w+)(\.change)?(?:\.(low|high|value))?([<>]=?)([+-]?\d*\.?\d+)(%?)",
            "".join(text.lower().split()),
        )
        if not match:
            raise InvalidArgument(
                f'--fail-if takes [MODE.]MEASURE>NUMBER, such as "gap>0.1", not "{text}"'
            )
        mode, measure, change, end, comparison, number, percent = match.groups()
        mode = typed.get(mode, mode)
        for kind, name, known in (
            ("mode", mode, modes),
            ("measure", measure, [*measures, _CORRECTED_P]),
        ):
            if name and name not in known:
                raise InvalidArgument(
                    f'--fail-if: {kind} "{name}" is unknown; choose {", ".join(known)}'
                )
        path = ("change", end or "value") if change else (end or "value",)
        if measure == _CORRECTED_P and path != ("value",):
            raise InvalidArgument(f'--fail-if "{text}": a p-value has no interval and no change')
        if measure == "distinct" and percent:
            raise InvalidArgument(f'--fail-if "{text}": distinct is a count of verses, not a share')
        limit = float(number) / (100 if percent else 1)
        threshold = cls(text, mode, measure, path, comparison, limit)
        threshold._check_range()
        threshold._check_mode(mode, modes)
        return threshold

    def _check_range(self) -> None:
        """Refuses a limit that no value can cross, or that is not on the measure's scale."""
        if self.measure == _CORRECTED_P and "<" in self.comparison and self.limit <= SMALLEST_P:
            raise InvalidArgument(
                f'--fail-if "{self.text}" may never fail: the permutation tests resolve '
                f"a corrected p-value only to {SMALLEST_P}"
            )
        what, low, high = _RANGES.get(self.measure, ("a fraction", 0, 1))
        if self.path[0] == "change":
            what, low, high = f"a change in {what}", low - high, high - low
        can_fail = any(_OPERATORS[self.comparison](end, self.limit) for end in (low, high))
        if can_fail and abs(self.limit) <= high:
            return
        problem = f'--fail-if "{self.text}" {"always fails" if can_fail else "can never fail"}'
        cause = f"{'.'.join([self.measure, *self.path[:-1]])} is {what}, from {low} to {high}"
        if "fraction" in what and 1 <= abs(self.limit) < 100 and "%" not in self.text:
            cause += f"; write {self.limit / 100:g} or {self.limit:g}%"
        raise InvalidArgument(f"{problem}: {cause}")

    def _check_mode(self, mode: str | None, modes: Sequence[str]) -> None:
        if self.path[0] == "change" and len(modes) == 1:
            raise InvalidArgument(f'--fail-if "{self.text}": a change needs two systems or modes')
        if self.path[0] == "change" and mode == reference(modes):
            raise InvalidArgument(
                f'--fail-if "{self.text}": the baseline\'s change from itself is always 0; '
                "name another mode"
            )

    def judge_each(self, report: Mapping[str, Any]) -> list[dict[str, Any]]:
        """One that names no system holds for each that was audited, but not for earlier audits."""
        modes = [self.mode] if self.mode else report.get("audited", [report["default_mode"]])
        if self.path[0] == "change":
            modes = [mode for mode in modes if mode != reference(report["modes"])] or modes
        return [replace(self, mode=mode).judge(report) for mode in modes]

    def judge(self, report: Mapping[str, Any]) -> dict[str, Any]:
        """A measure that the audit did not take is an error, and never a pass."""
        mode = self.mode or report["default_mode"]
        self._check_mode(mode, report.get("modes", MODES))
        path, tested = self.path, report.get("gap_tests", {}).get(mode)
        value = found = report["measures"].get(self.measure, {}).get(mode)
        if self.measure == _CORRECTED_P:
            value = found = tested
            path = (_CORRECTED_P,)
        for key in path:
            value = value and value[key]
        if value is None:
            cause = f"the answers are {TOO_FEW} for" if found else "these prompts and modes give no"
            raise InvalidArgument(f'--fail-if "{self.text}": {cause} {mode}.{self.measure}')
        failed = _OPERATORS[self.comparison](value, self.limit)
        judged = {"if": self.text, "mode": mode, "value": value, "failed": failed}
        if self.measure.startswith("gap") and not failed and tested and tested["outcome"] == GAP:
            scope = (
                "is one figure for all groups"
                if "audited" in report
                else "covers only the headline groups"
            )
            judged["caveat"] = (
                f"The audit did find a gap, against {tested['worst']}. {self.measure} {scope}; "
                '--fail-if "corrected_p<0.05" covers every axis.'
            )
        return judged
