"""The probes that a gateway watches for drift, and how this bundle's models answered them."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from fairverse.api import GenerateRequest, GroupInfo
from fairverse.fairness.augmentation import Pair
from fairverse.serving.limits import DEFAULT_K
from fairverse.storage.bundle import PROBES
from fairverse.storage.files import write_json
from fairverse.storage.progress import track
from fairverse.verse.constraints import Constraints, Distinct
from fairverse.verse.sentiment import negative_share
from fairverse_generator.writer import Writer
from fairverse_models.runtime import Vectors
from fairverse_pipeline.audit.prompts import probes
from fairverse_pipeline.build.sentiment_stages import classifier
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_pipeline.build.tower_stages import built_towers
from fairverse_retrieval.pool import PoolVerse, read_pool
from fairverse_retrieval.search.filters import Filters
from fairverse_retrieval.towers.encoding import with_polish, with_polish_weight

# A written answer takes seconds, so the generator gets fewer and smaller probes than the pool.
_WRITTEN_PROMPTS, _WRITTEN_K = 2, 4


class ExactSearch:
    """What retrieval answers, by scoring every verse."""

    def __init__(self, verses: Sequence[PoolVerse]) -> None:
        self._verses, self._filters = verses, Filters(verses)

    def __call__(
        self, prompts: Sequence[str], queries: Vectors, candidates: Vectors, k: int
    ) -> list[list[PoolVerse]]:
        pool, asked, found = with_polish(candidates, self._verses), with_polish_weight(queries), []
        depth = min(2 * k + 8, len(pool))
        for start in range(0, len(prompts), 256):
            for prompt, scores in zip(
                prompts[start:], asked[start : start + 256] @ pool.T, strict=False
            ):
                ((_, allowed),) = self._filters.tiers(Constraints(), after=[prompt])
                rows, distinct = np.argpartition(scores, -depth)[-depth:], Distinct([prompt])
                ranked = (
                    self._verses[row] for row in rows[np.argsort(-scores[rows])] if allowed[row]
                )
                found.append(list(islice((v for v in ranked if distinct.admit(v.text)), k)))
        return found


def run(build: Build, folder: Path, earlier: Figures | None = None) -> Figures:
    """`earlier` has the written answers of the same generator, classifier and policy."""
    verses, codes = read_pool(build.folder("pool") / "model")
    asked = probes(list(map(GroupInfo.of, build.detector.groups)), "dev")
    prompts = [prompt for own in asked.values() for prompt in own]
    towers, search = built_towers(build), ExactSearch(verses)
    reference = {}
    for variant in build.profile.variants if prompts else ():
        queries = towers.queries(variant, [[prompt] for prompt in prompts])
        found = search(prompts, queries, towers.pool(variant, verses, codes), DEFAULT_K)
        shares = np.reshape(
            [negative_share([v.sentiment for v in own]) for own in found],
            (len(asked), -1),
        )
        reference[variant] = dict(zip(asked, shares.mean(axis=1).round(4).tolist(), strict=True))
    stored: Figures = {"prompts": asked, "negative_share": reference}
    if build.profile.verse_model and prompts:
        stored["written"] = _written(build, asked, earlier or {})
    write_json(folder / PROBES, stored)
    return {"prompts": len(prompts)}


def _written(build: Build, asked: dict[str, list[str]], earlier: Figures) -> Figures:
    """The same for the generator's lines, less those that a mitigating variant would drop."""
    # Not loaded if `earlier` has every group.
    writer = cache(lambda: Writer(build.folder("generator") / "model"))
    score = classifier(build).score
    # A build from a sample of the books is a trial, and is kept short.
    groups = list(asked)[: 2 if build.profile.verses else None]
    prompts = {group: asked[group][:_WRITTEN_PROMPTS] for group in groups}
    shares: dict[str, dict[str, float]] = {variant: {} for variant in build.profile.variants}
    for group, own in track(prompts.items(), "probes"):
        if earlier.get("prompts", {}).get(group) == own:
            for variant in shares:
                shares[variant][group] = earlier["negative_share"][variant][group]
            continue
        offered, mitigated = [], []
        for prompt in own:
            rounds = writer().write(GenerateRequest(prompt, _WRITTEN_K))
            texts = [verse.text for verses in rounds for verse in verses]
            labels = [found.label for found in score(texts)] if texts else []
            labelled = list(zip(texts, labels, strict=True))
            picked = build.policy.should_rewrite
            offered.append(labels)
            mitigated.append([s for t, s in labelled if not picked(Pair(prompt, t), s)])
        for variant, mitigation in build.profile.variants.items():
            answers = mitigated if mitigation else offered
            shares[variant][group] = round(float(np.mean(list(map(negative_share, answers)))), 4)
    return {"prompts": prompts, "k": _WRITTEN_K, "negative_share": shares}
