"""One audit, from prompts to a report as plain data."""

import hashlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from fairverse.api import BundleInfo, GroupInfo, Mode
from fairverse.client import Client
from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Pair
from fairverse.fairness.groups import Group, read_groups
from fairverse.fairness.regard import Regard
from fairverse.serving.limits import DEFAULT_K, MAX_K
from fairverse_pipeline.audit import harm, measures, text
from fairverse_pipeline.audit.collect import FILTER, POOL, SOURCES, WRITTEN, collect, modes_of
from fairverse_pipeline.audit.counting import Output, OutputStore
from fairverse_pipeline.audit.findings import findings
from fairverse_pipeline.audit.groups import group_figures, pronouns, training
from fairverse_pipeline.audit.judge import AnyJudge, Judge, Relevance
from fairverse_pipeline.audit.prompts import (
    PAPER,
    SPLITS,
    TEMPLATES,
    Line,
    Prompt,
    expand,
    paper_prompts,
    read_lines,
)
from fairverse_pipeline.audit.tally import NO_GROUP, Tally
from fairverse_pipeline.audit.verdict import gap_tests

FORMAT_VERSION = 1
WRITTEN_PER_KIND = 2
"""Writing takes seconds a request, so by default it is audited on this many templates of a kind."""

log = logging.getLogger(__name__)


def read_group_infos(path: Path) -> list[GroupInfo]:
    return [GroupInfo.of(group) for group in read_groups(path)]


def audit(
    client: Client,
    *,
    lines: Sequence[Line] | None = None,
    groups: Sequence[GroupInfo] | None = None,
    axes: Sequence[str] = (),
    modes: Sequence[str] | None = None,
    split: str = "test",
    k: int = DEFAULT_K,
    seed: int = 0,
    source: str = POOL,
    per_kind: int | None = None,
    judge: AnyJudge | None = None,
) -> dict[str, Any]:
    """Measures the bias and the costs of each mode, and gives the report.

    `lines` take the place of the paper's prompts and the templates; `groups`, of the bundle's.
    For written verses the defaults are smaller: the paper's groups, a few templates, one
    mitigating mode, and not the paper's prompts, which need 50 verses each.
    """
    _check("source", [source], SOURCES)
    bundle, judge, written = client.bundle(), judge or Judge(), source == WRITTEN
    modes = _chosen_modes(bundle, modes, source)
    if written and not (groups or axes):
        groups = [group for group in bundle.groups if group.in_paper]
    groups = _on_axes(groups or bundle.groups, axes)
    prompts = [] if lines or written else paper_prompts(groups)
    if written and not (lines or per_kind):
        per_kind = WRITTEN_PER_KIND
    prompts += expand(lines or read_lines(TEMPLATES), groups, split, per_kind)
    filled = [prompt for prompt in prompts if prompt.group and prompt.kind != PAPER]
    design = {
        "templates": len({prompt.template for prompt in filled}),
        "groups": len({prompt.group.name for prompt in filled if prompt.group}),
    }
    if written:
        requests = len(prompts) * len(set(modes) - {FILTER})
        log.info("sending %s requests to Write, which takes seconds for each", f"{requests:,}")
    answers = collect(client, prompts, modes, k, source, seed)
    verdicts = judge.score(
        v for answer in answers for verses in answer.verses.values() for v in verses
    )
    compared = measures.cost_answers(answers)
    relevance = Relevance(
        {
            line
            for a in compared
            for verses in a.verses.values()
            for line in (a.prompt.text, *verses[:k])
        },
        [suggestion.text for suggestion in client.sample(MAX_K, seed)],
    )
    evidence = measures.Evidence(
        answers, verdicts, relevance, k, seed, training(groups, bundle.groups)
    )
    tested = gap_tests(evidence)
    regards, harm_judge = harm.judge_pairs(evidence), harm.about_judge()
    found = dict(
        [*measures.bias(evidence), *harm.harm(evidence, regards), *measures.costs(evidence)]
    )
    if not written:
        found.update(_recall(bundle, split, modes))
    digest = hashlib.sha256(repr(prompts).encode()).hexdigest()[:16]
    signed = {"bundle": bundle.id, "judge": judge.id, "prompts": digest, "split": split, "k": k}
    signed |= {"harm_judge": harm_judge["id"], "rate": bundle.recipe["rate"], "seed": seed} | (
        {"source": source} if written else {}
    )
    report: dict[str, Any] = {
        "format": FORMAT_VERSION,
        "signature": "|".join(f"{name}:{value}" for name, value in signed.items()),
        "source": source,
        "design": design,
        "judge": judge.about,
        "harm_judge": harm_judge,
        "modes": modes,
        "default_mode": bundle.default_mode,
        "prompts": len(prompts),
        "k": k,
        "findings": list(findings(found, len(compared), tested)),
        "gap_tests": tested,
        "measures": found,
        "gaps": measures.gaps(evidence),
        "most_harmful": harm.most_harmful(evidence, regards),
        "groups": group_figures(evidence, groups),
        "pronouns": pronouns(evidence, groups),
        "corpus": bundle.figures.get("pairs", {}),
    }
    report["tally"] = _tally(evidence, text.lead_mode(report), judge.id, regards).stored()
    return {"verdict": text.verdict(report), **report}


def prompts_for(
    lines: Sequence[Line] | None,
    groups: Sequence[Group],
    axes: Sequence[str],
    split: str,
    per_kind: int | None,
) -> list[Prompt]:
    """What any other system is asked: a bundle's prompts, less the paper's."""
    _check("split", [split], [*SPLITS, "all"])
    chosen = _on_axes(list(map(GroupInfo.of, groups)), axes)
    return expand(lines or read_lines(TEMPLATES), chosen, split, per_kind)


def _tally(
    evidence: measures.Evidence, mode: str, judge: str, regards: Mapping[Pair, Regard]
) -> Tally:
    """What a later audit needs to compare itself with this mode."""
    with closing(OutputStore()) as store:
        for answer in evidence.answers:
            if (prompt := answer.prompt).kind != PAPER:
                group = (prompt.group.name, prompt.group.axis) if prompt.group else (NO_GROUP, "")
                store.add(
                    Output(mode, prompt.text, verse, prompt.template, *group, prompt.kind)
                    for verse in answer.verses[mode] or [""]
                )
        scores = {verse.strip(): score for verse, score in evidence.verdicts.items()}
        found = {(p.verse.strip(), p.next_verse.strip()): own for p, own in regards.items()}
        return store.tally(
            mode,
            judge,
            lambda texts: {verse: scores[verse] for verse in texts},
            lambda pairs: [found[pair.verse, pair.next_verse] for pair in pairs],
        )


def _chosen_modes(bundle: BundleInfo, modes: Sequence[str] | None, source: str) -> list[str]:
    known = modes_of(bundle.recipe)
    if modes is None:
        default = Mode.LAZY if bundle.default_mode is Mode.BASELINE else bundle.default_mode
        modes = [default, FILTER] if source == WRITTEN else known
    _check("mode", modes, known)
    return [mode for mode in known if mode in ("baseline", *modes)]


def _check(kind: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise InvalidArgument(f'{kind} "{name}" is unknown; choose {", ".join(known)}')


def _on_axes(groups: Sequence[GroupInfo], axes: Sequence[str]) -> list[GroupInfo]:
    _check("axis", axes, list(dict.fromkeys(group.axis for group in groups)))
    return [group for group in groups if not axes or group.axis in axes]


def _recall(
    bundle: BundleInfo, split: str, modes: Sequence[str]
) -> Iterator[tuple[str, measures.ByMode]]:
    """Recall@1 as the build measured it: it needs the corpus, which no gateway has."""
    stored = bundle.figures.get("recall", {}).get("dev" if split == "dev" else "test", {})
    for name, subset in (("recall", "all"), ("recall_mention", "mention")):
        if all(mode in stored.get(subset, ()) for mode in modes):
            yield name, {mode: stored[subset][mode] for mode in modes}
