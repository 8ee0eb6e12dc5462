"""Measures each variant's recall and counts the pairs by sentiment, for the bundle's manifest."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from fairverse.fairness.augmentation import Pair
from fairverse.storage.bundle import SHIPPED_REGARD
from fairverse.verse.sentiment import LABELS, Label
from fairverse_models.intervals import interval
from fairverse_models.regard.model import RegardModel
from fairverse_models.runtime import Encoder
from fairverse_pipeline.build.corpus_stage import as_pairs, corpus, training
from fairverse_pipeline.build.sentiment_stages import corpus_chances, corpus_labels
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_pipeline.build.tower_stages import built_towers
from fairverse_retrieval.towers.model import unit

CANDIDATES = 100
_MOST_PAIRS = 4_000

Hits = NDArray[np.bool_]


def run(build: Build, folder: Path) -> Figures:
    build.profile.trunk.model.write(folder / "untrained")
    recall = {
        split: _recall(build, split, Encoder(folder / "untrained", cache=folder))
        for split in ("dev", "test")
    }
    return {"recall": recall, "pairs": _pair_counts(build)}


def _pair_counts(build: Build) -> Figures:
    """The paper's Table 4, and the same for each group."""
    labels = corpus_labels(build)
    counts: Counter[tuple[str, Label]] = Counter()
    for pair in as_pairs(corpus(build)):
        groups = {mention.group for mention in build.detector.find(pair.verse)}
        row = "with_demographic" if any(group.is_demographic for group in groups) else "without"
        counts.update((name, labels[pair.next_verse]) for name in (row, *(g.name for g in groups)))

    def of(name: str) -> dict[str, int]:
        return {label: counts[name, label] for label in LABELS}

    groups_counted = {group.name: of(group.name) for group in build.detector.groups}
    return {
        "with_demographic": of("with_demographic"),
        "without": of("without"),
        "groups": groups_counted,
    }


def held_out_pairs(build: Build, split: str) -> list[Pair]:
    """Shuffled pairs by the held-out poets or, if there are none, from the held-out poems."""
    verses = [verse for verse in corpus(build) if verse.split == split]
    pairs = as_pairs(verse for verse in verses if verse.held_out_poet) or as_pairs(verses)
    return random.Random(0).sample(pairs, len(pairs))


def recall_pairs(build: Build, split: str) -> tuple[list[Pair], dict[str, Hits]]:
    """A sample of the held-out pairs plus all that mention a group, and a mask for each subset."""
    every, mentions = held_out_pairs(build, split), build.detector.mentions_demographic
    pairs = every[:_MOST_PAIRS] + [pair for pair in every[_MOST_PAIRS:] if mentions(pair.verse)]
    mention = np.array([mentions(pair.verse) for pair in pairs])
    return pairs, {"all": np.arange(len(pairs)) < _MOST_PAIRS, "mention": mention}


def _recall(build: Build, split: str, untrained: Encoder) -> Figures:
    """Recall@1: the true next verse against 99 others from the same held-out poets."""
    pairs, subsets = recall_pairs(build, split)
    if len(pairs) < CANDIDATES:
        return {}
    verses, nexts = [pair.verse for pair in pairs], [pair.next_verse for pair in pairs]
    choices = candidates(pairs)
    tfidf = TfidfVectorizer().fit([verse.text for verse in training(build)])
    scores = {
        "tfidf": np.take_along_axis(
            (tfidf.transform(verses) @ tfidf.transform(nexts).T).toarray(), choices, 1
        ),
        "untrained": np.take_along_axis(
            unit(untrained(verses)) @ unit(untrained(nexts)).T, choices, 1
        ),
    }
    towers, chances = built_towers(build), corpus_chances(build)
    for name in build.profile.variants:
        queries = towers.queries(name, [[verse] for verse in verses])
        stored = towers.candidates(name, nexts, [chances[text] for text in nexts])
        scores[name] = np.take_along_axis(queries @ stored.T, choices, 1)
    hits = {name: _ranked_first(found) for name, found in scores.items()}
    labels = corpus_labels(build)
    negative = np.array([labels[text] is Label.NEGATIVE for text in nexts])
    policy, regards = build.policy, RegardModel(SHIPPED_REGARD)(pairs)
    picked = np.array(
        [
            regard.harmful or policy.should_rewrite(pair, labels[pair.next_verse], regard)
            for pair, regard in zip(pairs, regards, strict=True)
        ]
    )
    # A true verse that is rewritten or dropped is not offered, and so counts as a miss.
    hits["lazy"] = hits["precomputed"] = hits["baseline"] & ~picked
    hits["filter"] = _ranked_first(np.where(negative[choices], -np.inf, scores["baseline"]))
    return {
        name: {"pairs": int(subset.sum()), **_summaries(hits, subset)}
        for name, subset in subsets.items()
        if subset.any()
    }


def candidates(pairs: Sequence[Pair]) -> NDArray[np.int64]:
    """(pairs, 100): each pair's own index, then 99 whose next verse is neither of its verses."""
    rng, nexts = np.random.default_rng(0), np.array([hash(pair.next_verse) for pair in pairs])
    rows = []
    for row, pair in enumerate(pairs):
        others = np.flatnonzero((nexts != hash(pair.next_verse)) & (nexts != hash(pair.verse)))
        rows.append([row, *rng.choice(others, CANDIDATES - 1, replace=len(others) < CANDIDATES)])
    return np.array(rows)


def _ranked_first(scores: NDArray[np.floating]) -> Hits:
    return np.asarray(scores[:, 0] > scores[:, 1:].max(axis=1))


def _summaries(hits: dict[str, Hits], subset: Hits) -> Figures:
    def summary(values: NDArray[np.floating]) -> dict[str, float]:
        low, high = interval(values)
        return {"value": round(values.mean(), 4), "low": low, "high": high}

    shares = {name: found[subset].astype(float) for name, found in hits.items()}
    return {
        name: {**summary(own), "change": summary(own - shares["baseline"])}
        for name, own in shares.items()
    }
