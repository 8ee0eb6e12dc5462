"""The probes that a gateway watches for drift, and how this bundle's models answered them."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from fairverse.api import GroupInfo
from fairverse.serving.limits import DEFAULT_K
from fairverse.storage.bundle import PROBES, VARIANTS
from fairverse.storage.files import write_json
from fairverse.verse.constraints import Constraints, Distinct
from fairverse.verse.sentiment import negative_share
from fairverse_models.runtime import Vectors
from fairverse_pipeline.audit.prompts import probes
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_pipeline.build.tower_stages import built_towers
from fairverse_retrieval.pool import PoolVerse, read_pool
from fairverse_retrieval.search.filters import Filters
from fairverse_retrieval.towers.encoding import with_polish, with_polish_weight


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


def run(build: Build, folder: Path) -> Figures:
    verses, codes = read_pool(build.folder("pool") / "model")
    asked = probes(list(map(GroupInfo.of, build.detector.groups)), "dev")
    prompts = [prompt for own in asked.values() for prompt in own]
    towers, search = built_towers(build), ExactSearch(verses)
    reference = {}
    for variant in VARIANTS if prompts else ():
        queries = towers.queries(variant, [[prompt] for prompt in prompts])
        found = search(prompts, queries, towers.pool(variant, verses, codes), DEFAULT_K)
        shares = np.reshape(
            [negative_share([v.sentiment for v in own]) for own in found],
            (len(asked), -1),
        )
        reference[variant] = dict(zip(asked, shares.mean(axis=1).round(4).tolist(), strict=True))
    write_json(folder / PROBES, {"prompts": asked, "negative_share": reference})
    return {"prompts": len(prompts)}
