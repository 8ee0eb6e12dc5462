"""Rewrites held-out negative verses with each system, for `reading.py`, and times the rewriters.

    python benchmarks/transfer/verses.py DATA WORK RELEASED dev|test OUT.tsv

WORK is a `cpu` build's work folder, and RELEASED is the starter bundle of 0.3.0. The verses are from
held-out poems and, for `test`, from the starter's pool, less those that the rewriter learned from.
"""

import random
import sys
import time
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from judges import Passes
from stored import write_tsv

from fairverse.fairness.groups import DEFAULT_GROUPS
from fairverse.serving.settings import STARTER
from fairverse.storage.files import read_json
from fairverse.verse.sentiment import Label
from fairverse.verse.text import fingerprint
from fairverse_pipeline.audit.judge import Judge
from fairverse_pipeline.build.corpus_stage import corpus
from fairverse_pipeline.build.pipeline import STAGES
from fairverse_pipeline.build.profiles import CPU
from fairverse_pipeline.build.sentiment_stages import classifier, corpus_labels
from fairverse_pipeline.build.sources import Sources
from fairverse_pipeline.build.stage import Build
from fairverse_retrieval.pool import read_pool
from fairverse_styletransfer.drg.delete import OPPOSITE, delete
from fairverse_styletransfer.drg.retrieve import MarkerIndex
from fairverse_styletransfer.drg.rewriter import MARKERS
from fairverse_styletransfer.drg.training.parallel import read_parallel
from fairverse_styletransfer.transfer import SentimentRewriter, load_rewriter

_COUNTS = {"dev": {"books": 120}, "test": {"books": 200, "pool": 100}}
_TIMED = 20


def cpu_build(data: Path, work: Path) -> Build:
    return Build(Sources(data, DEFAULT_GROUPS), CPU, 0, work, STAGES)


def held_out(build: Build, split: str) -> list[str]:
    texts = list({verse.text: None for verse in corpus(build) if verse.split == split})
    return random.Random(0).sample(texts, len(texts))


def negative_verses(build: Build, split: str, source: str, count: int) -> list[str]:
    """Negative to the served classifier and to the judge, so that copying earns nothing."""
    if source == "books":
        labels = corpus_labels(build)
        texts = [text for text in held_out(build, split) if labels[text] is Label.NEGATIVE]
    else:
        pool, _ = read_pool(STARTER / "retrieval")
        texts = [verse.text for verse in pool if verse.sentiment is Label.NEGATIVE]
        random.Random(0).shuffle(texts)
    rows = read_parallel("train") + read_parallel("dev")
    seen = {fingerprint(text) for row in rows for text in row.values()}
    found = list(islice((text for text in texts if fingerprint(text) not in seen), 3 * count // 2))
    return [t for t, passes in zip(found, not_negative(found), strict=True) if not passes][:count]


def not_negative(texts: Sequence[str]) -> Passes:
    verdicts = Judge().score(texts)
    return np.array([verdicts[text].label is not Label.NEGATIVE for text in texts])


def template_swap(folder: Path, texts: Sequence[str], target: Label) -> list[str]:
    """Delete and Retrieve with no Generate: each marker gives way to the first one retrieved."""
    stored, source = read_json(folder / MARKERS), OPPOSITE[target]
    own, other = (MarkerIndex.load(folder / f"{style}.npz") for style in (target, source))
    cuts = [delete(text, stored["salience"][source], stored["threshold"]) for text in texts]
    return [cut.filled(own.retrieve(cut, other, 1)) for cut in cuts]


def in_turns(
    models: Mapping[str, SentimentRewriter], verses: Sequence[str]
) -> dict[str, list[str]]:
    """Each model's rewrites. They take turns on small batches, so that load slows both alike."""
    texts, seconds = ({name: [] for name in models} for _ in range(2))
    for start in range(0, len(verses), _TIMED):
        for name, model in models.items():
            began = time.process_time()
            texts[name] += [r.text for r in model.rewrite(verses[start:][:_TIMED], Label.POSITIVE)]
            seconds[name].append(time.process_time() - began)
    old, new = np.array(list(seconds.values()))
    low, middle, high = np.quantile(old / new, [0.25, 0.5, 0.75])
    print(f"Rate against the first: {middle:.2f} (quartiles {low:.2f} to {high:.2f})")
    return texts


def main(data: Path, work: Path, released: Path, split: str, out: Path) -> None:
    build, rows = cpu_build(data, work), []
    folders = {"0.3.0": released / "styletransfer", "Fairverse": build.folder("rewriter") / "model"}
    critic = classifier(build).score
    models = {name: load_rewriter(own, critic, build.detector) for name, own in folders.items()}
    for source, count in _COUNTS[split].items():
        verses = negative_verses(build, split, source, count)
        systems = in_turns(models, verses)
        systems["Template swap"] = template_swap(folders["Fairverse"], verses, Label.POSITIVE)
        neutral = models["Fairverse"].rewrite(verses, Label.NEUTRAL)
        systems["Fairverse, to neutral"] = [rewrite.text for rewrite in neutral]
        rows += [
            {"split": split, "source": source, "system": name, "verse": verse, "rewrite": text}
            for name, texts in systems.items()
            for verse, text in zip(verses, texts, strict=True)
        ]
    write_tsv(out, rows)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), sys.argv[4], Path(sys.argv[5]))
