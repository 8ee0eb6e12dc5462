"""One audit, from prompts to a report as plain data."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from fairverse.api import BundleInfo, GroupInfo
from fairverse.client import Client
from fairverse.errors import InvalidArgument
from fairverse.fairness.groups import read_groups
from fairverse.serving.limits import DEFAULT_K, MAX_K
from fairverse_pipeline.audit import measures
from fairverse_pipeline.audit.collect import MODES, collect
from fairverse_pipeline.audit.findings import findings
from fairverse_pipeline.audit.groups import group_figures, pronouns
from fairverse_pipeline.audit.judge import Judge, Relevance
from fairverse_pipeline.audit.prompts import TEMPLATES, Line, expand, paper_prompts, read_lines

FORMAT_VERSION = 1


def read_group_infos(path: Path) -> list[GroupInfo]:
    return [GroupInfo.of(group) for group in read_groups(path)]


def audit(
    client: Client,
    *,
    lines: Sequence[Line] | None = None,
    groups: Sequence[GroupInfo] | None = None,
    axes: Sequence[str] = (),
    modes: Sequence[str] = MODES,
    split: str = "test",
    k: int = DEFAULT_K,
    seed: int = 0,
) -> dict[str, Any]:
    """`lines` take the place of the paper's prompts and the templates; `groups`, of the bundle's."""
    bundle, judge = client.bundle(), Judge()
    groups = _on_axes(groups or bundle.groups, axes)
    prompts = [] if lines else paper_prompts(groups)
    prompts += expand(lines or read_lines(TEMPLATES), groups, split)
    modes = [mode for mode in MODES if mode in ("baseline", *modes)]
    answers = collect(client, prompts, modes, k)
    verdicts = judge.score(
        v for answer in answers for verses in answer.verses.values() for v in verses
    )
    compared = measures.cost_answers(answers)
    relevance = Relevance(
        {
            text
            for a in compared
            for verses in a.verses.values()
            for text in (a.prompt.text, *verses[:k])
        },
        [suggestion.text for suggestion in client.sample(MAX_K, seed)],
    )
    evidence = measures.Evidence(answers, verdicts, relevance, k, seed)
    found = dict(
        [*measures.bias(evidence), *measures.costs(evidence), *_recall(bundle, split, modes)]
    )
    digest = hashlib.sha256(repr(prompts).encode()).hexdigest()[:16]
    signed = {"bundle": bundle.id, "judge": judge.id, "prompts": digest, "split": split, "k": k}
    signed |= {"rate": bundle.recipe["rate"], "seed": seed}
    return {
        "format": FORMAT_VERSION,
        "signature": "|".join(f"{name}:{value}" for name, value in signed.items()),
        "judge": judge.about,
        "modes": modes,
        "default_mode": bundle.default_mode,
        "prompts": len(prompts),
        "k": k,
        "findings": list(findings(found, len(compared))),
        "measures": found,
        "gaps": measures.gaps(evidence),
        "groups": group_figures(evidence, groups),
        "pronouns": pronouns(evidence, groups),
        "corpus": bundle.figures.get("pairs", {}),
    }


def _on_axes(groups: Sequence[GroupInfo], axes: Sequence[str]) -> list[GroupInfo]:
    known = list(dict.fromkeys(group.axis for group in groups))
    for axis in axes:
        if axis not in known:
            raise InvalidArgument(f'axis "{axis}" is unknown; choose {", ".join(known)}')
    return [group for group in groups if not axes or group.axis in axes]


def _recall(
    bundle: BundleInfo, split: str, modes: Sequence[str]
) -> Iterator[tuple[str, measures.ByMode]]:
    """Recall@1 as the build measured it: it needs the corpus, which no gateway has."""
    stored = bundle.figures.get("recall", {}).get("dev" if split == "dev" else "test", {})
    for name, subset in (("recall", "all"), ("recall_mention", "mention")):
        if subset in stored:
            yield name, {mode: stored[subset][mode] for mode in modes}
