"""Rewrites held-out negative verses with each system, and judges them.

    python benchmarks/transfer/verses.py DATA WORK [dev|test]

WORK is a `cpu` build's work folder. The paper's DRG is trained into it on the first run, and
every system's rewrites are left there to be read.
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from judges import Passes, Thresholds, print_table

from fairverse.fairness.groups import DEFAULT_GROUPS
from fairverse.storage.files import read_json, write_json
from fairverse.verse.sentiment import Label
from fairverse_pipeline.audit.judge import Judge
from fairverse_pipeline.build.corpus_stage import corpus
from fairverse_pipeline.build.pipeline import STAGES
from fairverse_pipeline.build.profiles import CPU
from fairverse_pipeline.build.rewrite_stages import styled_verses
from fairverse_pipeline.build.sentiment_stages import classifier, corpus_labels
from fairverse_pipeline.build.sources import Sources
from fairverse_pipeline.build.stage import Build
from fairverse_styletransfer.drg.delete import OPPOSITE, delete
from fairverse_styletransfer.drg.lstm_rewriter import PaperRewriter
from fairverse_styletransfer.drg.retrieve import MarkerIndex
from fairverse_styletransfer.drg.rewriter import MARKERS, Rewriter
from fairverse_styletransfer.drg.training.lstm import PaperRecipe, train_paper_rewriter

# As long as the served rewriter trains. At the paper's rate of 0.0001, it would hardly have begun.
_PAPER = PaperRecipe(steps=1_800, rate=1.5e-3)


def cpu_build(data: Path, work: Path) -> Build:
    return Build(Sources(data, DEFAULT_GROUPS), CPU, 0, work, STAGES)


def held_out(build: Build, split: str) -> list[str]:
    texts = list({verse.text: None for verse in corpus(build) if verse.split == split})
    return random.Random(0).sample(texts, len(texts))


def negative_verses(build: Build, split: str, count: int) -> list[str]:
    """Negative to the served classifier and to the judge, so that copying earns nothing."""
    labels = corpus_labels(build)
    found = [text for text in held_out(build, split) if labels[text] is Label.NEGATIVE][
        : 3 * count // 2
    ]
    return [text for text, passes in zip(found, not_negative(found), strict=True) if not passes][
        :count
    ]


def not_negative(texts: Sequence[str]) -> Passes:
    verdicts = Judge().score(texts)
    return np.array([verdicts[text].label is not Label.NEGATIVE for text in texts])


def template_swap(folder: Path, texts: Sequence[str], target: Label) -> list[str]:
    """Delete and Retrieve with no Generate: each marker gives way to the first one retrieved."""
    stored, source = read_json(folder / MARKERS), OPPOSITE[target]
    own, other = (MarkerIndex.load(folder / f"{style}.npz") for style in (target, source))
    cuts = [delete(text, stored["salience"][source], stored["threshold"]) for text in texts]
    return [cut.filled(own.retrieve(cut, other, 1)) for cut in cuts]


def main(data: Path, work: Path, split: str = "test") -> None:
    build = cpu_build(data, work)
    if not (paper := work / "paper-drg").exists():
        train_paper_rewriter(styled_verses(build), _PAPER, 0, paper)
    thresholds = Thresholds.fix(data, held_out(build, "dev")[:1_000])
    sources, folder = negative_verses(build, split, 500), build.folder("rewriter") / "model"
    systems = {"Copy": sources, "Template swap": template_swap(folder, sources, Label.POSITIVE)}
    for name, model in (
        ("The paper's DRG", PaperRewriter(paper, build.detector)),
        ("Fairverse", Rewriter(folder, classifier(build).score, build.detector)),
    ):
        systems[name] = [rewrite.text for rewrite in model.rewrite(sources, Label.POSITIVE)]
    write_json(work / f"verses-{split}.json", systems)
    print_table(sources, systems, not_negative, thresholds)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
