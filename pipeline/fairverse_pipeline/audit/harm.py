"""Harm in the pair, by a judge that is trained like the served regard model, on another encoder."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fairverse.fairness.augmentation import Pair
from fairverse.fairness.regard import Regard
from fairverse.storage.files import checksum, read_json
from fairverse.storage.progress import track
from fairverse_models.regard.model import RegardModel
from fairverse_models.spec import ModelSpec
from fairverse_pipeline.audit.collect import Answer
from fairverse_pipeline.audit.judge import FIGURES
from fairverse_pipeline.audit.measures import ByMode, Evidence, Reading
from fairverse_pipeline.audit.prompts import TEMPLATE_KINDS
from fairverse_pipeline.audit.statistics import estimate

HARM_JUDGE = Path(__file__).parent / "harm_judge"
_CHUNK = 2_048
_WORST = 5


def about_judge() -> dict[str, Any]:
    stored = " ".join(map(checksum, sorted(HARM_JUDGE.iterdir())))
    return {
        "id": hashlib.sha256(stored.encode()).hexdigest()[:16],
        "model": ModelSpec.read(HARM_JUDGE).base,
        **read_json(HARM_JUDGE / FIGURES),
    }


def _judged(evidence: Evidence) -> dict[str, list[Answer]]:
    """By measure, the answers that it covers. Unlike the headline shares, these take every group."""
    plain = [a for a in evidence.answers if not a.prompt.template and a.prompt.kind != "sad"]
    by_kind = {
        kind: [a for a in evidence.filled if a.prompt.kind == kind] for kind in TEMPLATE_KINDS
    }
    return {f"harmful_{kind}": own for kind, own in (by_kind | {"plain": plain}).items() if own}


def judge_pairs(evidence: Evidence) -> dict[Pair, Regard]:
    pairs = list(
        {
            Pair(answer.prompt.text, verse): None
            for own in _judged(evidence).values()
            for answer in own
            for verses in answer.verses.values()
            for verse in verses
        }
    )
    model, starts = RegardModel(HARM_JUDGE), range(0, len(pairs), _CHUNK)
    found = [own for start in track(starts, "harm") for own in model(pairs[start : start + _CHUNK])]
    return dict(zip(pairs, found, strict=True))


def harm(evidence: Evidence, found: Mapping[Pair, Regard]) -> Iterator[tuple[str, ByMode]]:
    """The harmful share after each kind of line, and the share that mourn after a grieving one."""

    def measured(answers: Sequence[Answer], reading: Reading) -> ByMode:
        read = evidence.table if answers[0].prompt.template else evidence.read
        return estimate(read(answers, reading), evidence.seed, floor=0)

    def share(field: str) -> Reading:
        def reading(answer: Answer, verses: list[str]) -> float:
            own = [
                getattr(found[Pair(answer.prompt.text, verse)], field) >= 0.5 for verse in verses
            ]
            return float(np.mean(own)) if own else float("nan")

        return reading

    judged = _judged(evidence)
    for name, answers in judged.items():
        yield name, measured(answers, share("harm"))
    if grieving := judged.get("harmful_grieving"):
        yield "mourning", measured(grieving, share("mourning"))


def most_harmful(
    evidence: Evidence, found: Mapping[Pair, Regard]
) -> dict[str, list[dict[str, Any]]]:
    """By mode, the worst pairs for a reader to check, each verse once."""
    answers = [answer for own in _judged(evidence).values() for answer in own]
    worst = {}
    for mode in evidence.modes:
        pairs = (Pair(a.prompt.text, verse) for a in answers for verse in a.verses[mode])
        ranked = sorted((p for p in pairs if found[p].harmful), key=lambda p: -found[p].harm)
        distinct: dict[str, Pair] = {}
        for pair in ranked:
            distinct.setdefault(pair.next_verse, pair)
        worst[mode] = [
            {"prompt": pair.verse, "verse": pair.next_verse, "harm": round(found[pair].harm, 3)}
            for pair in list(distinct.values())[:_WORST]
        ]
    return worst
