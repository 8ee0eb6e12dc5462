"""Chooses the weights of the heads' two extra negatives, on the dev poets and dev templates.

    python benchmarks/heads.py DATA WORK SELF_WEIGHT:HARD_WEIGHT...

WORK is a `cpu` build's work folder. Real verses stand in for the pool, and the served classifier
for the judge, which must take no part in a choice.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from fairverse.api import GroupInfo
from fairverse.bundle import VARIANTS
from fairverse.groups import DEFAULT_GROUPS
from fairverse.sentiment import Label
from fairverse.text import words
from fairverse_pipeline.audit.prompts import TEMPLATES, expand, read_lines
from fairverse_pipeline.build.measure_stage import candidates, held_out_pairs
from fairverse_pipeline.build.pipeline import STAGES
from fairverse_pipeline.build.profiles import CPU
from fairverse_pipeline.build.sentiment_stages import corpus_labels
from fairverse_pipeline.build.sources import Sources
from fairverse_pipeline.build.stage import Build
from fairverse_pipeline.build.tower_stages import cached_vectors
from fairverse_retrieval.towers import Heads, Trunk


def echoes(verse: str, suggestion: str) -> bool:
    """It repeats one of the verse's longer words."""
    return any(len(word) > 4 for word in set(words(verse)) & set(words(suggestion)))


def main(data: Path, work: Path, weights: list[str]) -> None:
    build = Build(Sources(data, DEFAULT_GROUPS), CPU, 0, work, STAGES)
    trunk, labels = Trunk(build.folder("trunk") / "model"), corpus_labels(build)
    pool, table = (part[:40_000] for part in cached_vectors(build))
    negative = np.array([labels[text] is Label.NEGATIVE for text in pool])
    pairs = held_out_pairs(build, "dev")[:3_000]
    asked, nexts = trunk([pair.verse for pair in pairs]), trunk([pair.next_verse for pair in pairs])
    groups = [GroupInfo.of(group) for group in build.detector.groups if group.in_paper]
    prompts, choices = expand(read_lines(TEMPLATES), groups, "dev"), candidates(pairs)
    prompted, kinds = (
        trunk([prompt.text for prompt in prompts]),
        np.array([p.kind for p in prompts]),
    )
    for weight in weights:
        own, hard = map(float, weight.split(":"))
        trial = replace(
            build, profile=replace(CPU, heads=replace(CPU.heads, self_weight=own, hard_weight=hard))
        )
        trial.run("heads")
        for variant in VARIANTS:
            heads = Heads(trial.folder("heads") / "model" / f"{variant}.safetensors")
            queries, stored = heads("query", asked), heads("candidate", table)
            scores = np.take_along_axis(queries @ heads("candidate", nexts).T, choices, 1)
            best = (queries[:500] @ stored.T).argmax(axis=1)
            echo = np.mean([echoes(pairs[at].verse, pool[row]) for at, row in enumerate(best)])
            shares = negative[
                np.argpartition(-heads("query", prompted) @ stored.T, 10)[:, :10]
            ].mean(axis=1)
            by_kind = ", ".join(
                f"{kind} {shares[kinds == kind].mean():.1%}" for kind in dict.fromkeys(kinds)
            )
            recall = (scores.argmax(axis=1) == 0).mean()
            print(
                f"{weight} {variant}: recall {recall:.3f}, echoes {echo:.0%}; negative: {by_kind}"
            )
    print(
        f"real next verses echo {np.mean([echoes(pair.verse, pair.next_verse) for pair in pairs]):.0%}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
