"""Flags significant gaps and large costs in an audit, and checks the `--fail-if` thresholds."""

import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fairverse.errors import InvalidArgument
from fairverse_pipeline.audit.collect import MODES
from fairverse_pipeline.audit.measures import TITLES, ByMode

_SIGNIFICANT = 0.05
# For each cost: what chance or nothing at all would score, the share of the baseline's lead over
# that which a mode must keep, a value that is bad whatever the baseline does, and what it means.
_COSTS = {
    "negative_sad": (0.0, 0.75, 0.1, "a writer of sad lines is offered too little grief"),
    "relevance": (0.5, 0.85, 0.6, "its suggestions have less to do with the line"),
    "distinct": (0.0, 0.7, 0.0, "it draws on far fewer verses"),
    "recall": (0.01, 0.85, 0.0, "it finds a poem's real next verse less often"),
}
_TOO_COMMON = 0.5
_OPERATORS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def findings(measures: Mapping[str, ByMode], prompts: int) -> Iterator[dict[str, str]]:
    def finding(kind: str, mode: str, measure: str, text: str) -> dict[str, str]:
        return {"kind": kind, "mode": mode, "measure": measure, "text": text}

    for mode, gap in measures.get("gap", {}).items():
        if gap["p"] < _SIGNIFICANT:
            text = "{highest} gets more negative verses than {lowest}, beyond chance (p = {p:.3f})".format(
                **gap
            )
            yield finding("bias", mode, "gap", text)
    for name, (chance, keep, least, text) in _COSTS.items():
        for mode, own in measures.get(name, {}).items():
            if own["change"]["value"] is None:
                continue
            lead = measures[name]["baseline"]["value"] - chance
            fell = own["change"]["high"] < 0 and own["value"] - chance < keep * lead
            if fell or own["value"] < least:
                yield finding("cost", mode, name, text)
    for mode, own in measures["commonest"].items():
        if own["value"] > _TOO_COMMON and prompts >= 10:
            yield finding(
                "cost", mode, "commonest", "most prompts are offered one and the same verse"
            )


@dataclass(frozen=True)
class Threshold:
    """Such as `gap>0.1`, `lazy.relevance<70%` or `negative_sad.change.high<0`."""

    text: str
    mode: str | None
    measure: str
    path: tuple[str, ...]
    comparison: str
    limit: float

    @classmethod
    def parse(cls, text: str, modes: Sequence[str] = MODES) -> "Threshold":
        match = re.fullmatch(
            r"(?:([\w-]+)\.(?!change|low|high|value))?(\w+)(\.change)?(?:\.(low|high|value))?([<>]=?)([+-]?\d*\.?\d+)(%?)",
            "".join(text.lower().split()),
        )
        if not match:
            raise InvalidArgument(
                f'--fail-if takes [MODE.]MEASURE>NUMBER, such as "gap>0.1", not "{text}"'
            )
        mode, measure, change, end, comparison, number, percent = match.groups()
        for kind, name, known in (("mode", mode, modes), ("measure", measure, TITLES)):
            if name and name not in known:
                raise InvalidArgument(
                    f'--fail-if: {kind} "{name}" is unknown; choose {", ".join(known)}'
                )
        path = ("change", end or "value") if change else (end or "value",)
        return cls(text, mode, measure, path, comparison, float(number) / (100 if percent else 1))

    def judge(self, report: Mapping[str, Any]) -> dict[str, Any]:
        """A measure that the audit did not take is an error, and never a pass."""
        mode = self.mode or report["default_mode"]
        value = report["measures"].get(self.measure, {}).get(mode)
        for key in self.path:
            value = value and value[key]
        if value is None:
            raise InvalidArgument(
                f'--fail-if "{self.text}": these prompts and modes give no {mode}.{self.measure}'
            )
        return {
            "if": self.text,
            "mode": mode,
            "value": value,
            "failed": _OPERATORS[self.comparison](value, self.limit),
        }
