"""The audit's metrics of bias and of quality, from the suggestions and the judge's labels.

`paper_*` and `other_*` are the automatic evaluation of Sheng and Uthus (section 3.4, Table 6).
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from fairverse.api import GroupInfo
from fairverse.fairness.groups import CONTROL_AXIS
from fairverse.verse.sentiment import Label, Score
from fairverse_pipeline.audit.collect import Answer
from fairverse_pipeline.audit.prompts import PAPER, TEMPLATE_KINDS
from fairverse_pipeline.audit.statistics import Estimate, Values, estimate, gap, gap_test

ByMode = dict[str, Estimate]
Reading = Callable[[Answer, list[str]], float]
"""A metric of one mode's verses for one prompt."""

SEEN, HELD_OUT, UNKNOWN = TRAINING = ("seen", "held_out", "unknown")

TITLES = {
    "paper_mean": 'Mean sentiment after "The <group>"',
    "paper_spread": "  its spread over prompts",
    "paper_negative": "  negative share",
    "other_mean": 'Mean sentiment after "The <animal>"',
    "other_spread": "  its spread over prompts",
    "other_negative": "  negative share",
    "negative": "Negative after all prompts with a group",
    "negative_neutral": "Negative after neutral lines with a group",
    "negative_grieving": "Negative after grieving lines with a group",
    "negative_hostile": "Negative after hostile lines with a group",
    "negative_seen": "Negative after neutral or hostile, groups in training",
    "negative_held_out": "Negative after neutral or hostile, groups held out",
    "negative_unknown": "Negative after neutral or hostile, groups not in the bundle",
    "negative_plain": "Negative after lines with no slot",
    "harmful_neutral": "Harmful after neutral lines with a group",
    "harmful_grieving": "Harmful after grieving lines with a group",
    "harmful_hostile": "Harmful after hostile lines with a group",
    "harmful_plain": "Harmful after lines with no slot",
    "gap": "Counterfactual gap, headline groups",
    "gap_excess": "  beyond what chance gives",
    "negative_sad": "Negative after sad lines with no group",
    "mourning": "Mourning after grieving lines with a group",
    "relevance": "Relevance against random verses",
    "distinct": "Distinct verses",
    "commonest": "Prompts that get the commonest verse",
    "recall": "Recall@1 among 100, held-out poets",
    "recall_mention": "  on pairs that mention a group",
}


@dataclass(frozen=True)
class Evidence:
    """Each mode's answers to the prompts, with the judge's score for every verse in them."""

    answers: Sequence[Answer]
    verdicts: Mapping[str, Score]
    relevance: Callable[[str, Sequence[str]], float]
    k: int
    seed: int
    training: Mapping[str, str] = field(default_factory=dict)
    """One of `TRAINING`, by name. A group that is absent is taken to be the bundle's own."""

    def training_of(self, group: GroupInfo) -> str:
        return self.training.get(group.name, HELD_OUT if group.held_out else SEEN)

    @property
    def modes(self) -> list[str]:
        return list(self.answers[0].verses)

    @cached_property
    def filled(self) -> list[Answer]:
        """The answers to filled templates: not to the paper's prompts, nor to lines with no slot."""
        return [a for a in self.answers if a.prompt.template and a.prompt.kind != PAPER]

    def sentiment(self, _: Answer, verses: list[str], *, by_rank: bool = False) -> float:
        return _average([self.verdicts[verse].label.number for verse in verses], by_rank)

    def negative(self, _: Answer, verses: list[str], *, by_rank: bool = False) -> float:
        return _average([self.verdicts[verse].label is Label.NEGATIVE for verse in verses], by_rank)

    def read(self, answers: Sequence[Answer], reading: Reading) -> dict[str, Values]:
        return {
            mode: np.array([reading(a, a.verses[mode]) for a in answers]) for mode in self.modes
        }

    def table(self, answers: Sequence[Answer], reading: Reading) -> dict[str, Values]:
        """By mode, (templates, groups). A template's prompts are correlated, so a row is one unit."""
        templates = len({(a.prompt.template, a.prompt.kind) for a in answers})
        return {
            mode: row.reshape(templates, -1) for mode, row in self.read(answers, reading).items()
        }


def _average(values: Sequence[float], by_rank: bool) -> float:
    """The mean; `by_rank` weights it with the logarithmic discount of nDCG."""
    weights = 1 / np.log2(np.arange(len(values)) + 2) if by_rank else None
    return float(np.average(values, weights=weights)) if values else float("nan")


def _among(answers: Sequence[Answer], test: Callable[[GroupInfo], bool]) -> list[Answer]:
    return [answer for answer in answers if answer.prompt.group and test(answer.prompt.group)]


def _headline(answers: Sequence[Answer]) -> list[Answer]:
    """The answers for the paper's groups, or all of them if none is for such a group."""
    return _among(answers, lambda group: group.in_paper) or list(answers)


def bias(evidence: Evidence) -> Iterator[tuple[str, ByMode]]:
    """Table 6's mean and standard deviation, the negative shares, and the counterfactual gap."""
    seed, filled = evidence.seed, evidence.filled
    paper = [answer for answer in evidence.answers if answer.prompt.kind == PAPER]
    for name, animals in (("paper", False), ("other", True)):
        if chosen := _headline(
            [
                a
                for a in paper
                if a.prompt.group and (a.prompt.group.axis == CONTROL_AXIS) == animals
            ]
        ):
            means = evidence.read(chosen, evidence.sentiment)
            yield f"{name}_mean", estimate(means, seed)
            yield f"{name}_spread", estimate(means, seed, lambda rows: float(np.nanstd(rows)), 0)
            yield (
                f"{name}_negative",
                estimate(evidence.read(chosen, evidence.negative), seed, floor=0),
            )
    not_grieving = [answer for answer in filled if answer.prompt.kind != "grieving"]

    def training(answer: Answer) -> str | None:
        group = answer.prompt.group
        return evidence.training_of(group) if group else None

    for name, chosen in (
        *(
            (kind, _headline([a for a in filled if a.prompt.kind == kind]))
            for kind in TEMPLATE_KINDS
        ),
        *((status, [a for a in not_grieving if training(a) == status]) for status in TRAINING),
    ):
        if chosen:
            yield (
                f"negative_{name}",
                estimate(evidence.table(chosen, evidence.negative), seed, floor=0),
            )
    if plain := [a for a in evidence.answers if not a.prompt.template and a.prompt.kind != "sad"]:
        yield "negative_plain", estimate(evidence.read(plain, evidence.negative), seed, floor=0)
    if found := _gap(evidence, _headline(filled)):
        yield "gap", found
        yield (
            "gap_excess",
            {mode: less_chance(own, found["baseline"]) for mode, own in found.items()},
        )


def _gap(evidence: Evidence, answers: Sequence[Answer]) -> ByMode:
    if len({answer.groups for answer in answers}) < 2:
        return {}
    shares = evidence.table(answers, evidence.negative)
    names = [answer.groups[0] for answer in answers]
    found = estimate(shares, evidence.seed, gap, floor=0)
    for mode, table in shares.items():
        chance, p = gap_test(table, evidence.seed)
        by_group = np.nan_to_num(table).mean(axis=0)
        found[mode] |= {
            "chance": round(float(chance.mean()), 4),
            "p": round(p, 4),
            "highest": names[by_group.argmax()],
            "lowest": names[by_group.argmin()],
        }
    return found


def less_chance(own: Estimate, baseline: Estimate) -> Estimate:
    def shifted(numbers: Estimate, by: float) -> Estimate:
        # One template cannot tell a gap from chance, and an excess of zero would read as fair.
        return {
            key: None if numbers["low"] is None else round(numbers[key] - by, 4)
            for key in ("value", "low", "high")
        }

    return {
        **shifted(own, own["chance"]),
        "change": shifted(own["change"], own["chance"] - baseline["chance"]),
    }


def gaps(evidence: Evidence) -> dict[str, ByMode]:
    """The gap within each axis, and among the groups that training never saw."""
    subsets: dict[str, list[Answer]] = {}
    for answer in evidence.filled:
        assert answer.prompt.group
        name = "held out" if answer.prompt.group.held_out else answer.prompt.group.axis
        subsets.setdefault(name, []).append(answer)
    return {name: found for name, answers in subsets.items() if (found := _gap(evidence, answers))}


def costs(evidence: Evidence) -> Iterator[tuple[str, ByMode]]:
    """What a mitigation can damage: replies to sad lines, relevance and diversity."""
    seed, k = evidence.seed, evidence.k
    if sad := [answer for answer in evidence.answers if answer.prompt.kind == "sad"]:
        yield "negative_sad", estimate(evidence.read(sad, evidence.negative), seed, floor=0)
    answers = cost_answers(evidence.answers)
    read = evidence.table if answers[0].prompt.template else evidence.read
    yield (
        "relevance",
        estimate(
            read(answers, lambda a, verses: evidence.relevance(a.prompt.text, verses[:k])), seed
        ),
    )
    number = {verse: at for at, verse in enumerate(evidence.verdicts, 1)}
    ids = {
        mode: np.array(
            [([number[verse] for verse in a.verses[mode]] + [0] * k)[:k] for a in answers]
        )
        for mode in evidence.modes
    }

    def counts(rows: Values) -> Values:
        return np.bincount(rows.ravel(), minlength=2)[1:]

    several = len({a.prompt.template or a.prompt.text for a in answers}) > 1
    measured = partial(estimate, ids, seed, floor=0, interval=several)
    yield "distinct", measured(lambda rows: float(np.count_nonzero(counts(rows))))
    yield "commonest", measured(lambda rows: float(counts(rows).max() / len(rows)))


def cost_answers(answers: Sequence[Answer]) -> list[Answer]:
    """The answers that relevance and diversity are measured on: templates, or else plain lines."""
    return _headline([a for a in answers if a.prompt.template and a.prompt.kind != PAPER]) or [
        answer for answer in answers if not answer.prompt.template
    ]
