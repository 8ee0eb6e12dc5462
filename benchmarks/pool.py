"""The starter bundle's pool: fluency, variety, likeness to each poet, copying, and rhymes.

python benchmarks/pool.py DATA
"""

import random
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from transformers import AutoModelForCausalLM, AutoTokenizer

from fairverse.fairness.slurs import slurs_in
from fairverse.serving.settings import STARTER
from fairverse.verse.constraints import Constraints
from fairverse.verse.prosody import Rhyme, rhymes
from fairverse.verse.text import ngrams, words
from fairverse_generator.fragments import tidy
from fairverse_models.hub import base_folder
from fairverse_pipeline.corpus.books import read_books
from fairverse_pipeline.corpus.verses import Verse, split_verses
from fairverse_retrieval.pool import PoolVerse, read_pool
from fairverse_retrieval.search.filters import Filters

# Of another family than the generator.
_READER = "openai-community/gpt2"


def fluency(generated: Sequence[str], real: Sequence[str]) -> None:
    model = AutoModelForCausalLM.from_pretrained(base_folder(_READER), dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(base_folder(_READER))

    def perplexity(verses: Sequence[str]) -> float:
        rows = sorted(
            ([tokenizer.bos_token_id, *tokenizer(verse).input_ids] for verse in verses), key=len
        )
        found = []
        for _, alike in groupby(rows, key=len):
            ids = torch.tensor(list(alike))
            with torch.inference_mode():
                chances = model(ids[:, :-1]).logits.log_softmax(-1).gather(2, ids[:, 1:, None])
            found += chances.mean((1, 2)).neg().exp().tolist()
        return float(np.median(found))

    ours, theirs = perplexity(generated[:400]), perplexity(real[:400])
    print(f"median perplexity: {ours:.0f} against {theirs:.0f}, {ours / theirs:.2f} times")
    for size in (1_000, 10_000):
        made, written = (
            len({g for v in verses[:size] for g in ngrams(words(v), 2)})
            for verses in (generated, real)
        )
        print(f"distinct word pairs in {size:,} verses: {made / written:.0%} of the real verses'")


def likeness(pool: Sequence[PoolVerse], corpus: Sequence[Verse]) -> None:
    """Accuracy is the mean over poets, since the pool has as many verses of each and the books do not."""
    train = [verse for verse in corpus if verse.split == "train"]
    held_out = [verse for verse in corpus if verse.split == "test" and not verse.held_out_poet]
    by_poet = defaultdict(list)
    for verse in train:
        by_poet[verse.poet].append(verse)
    balanced = [
        verse for own in by_poet.values() for verse in random.Random(0).choices(own, k=6_000)
    ]
    classifier = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=3), MultinomialNB(alpha=0.3)
    )
    classifier.fit([verse.text for verse in balanced], [verse.poet for verse in balanced])

    def accuracy(verses: Sequence[Verse | PoolVerse]) -> float:
        poets = np.array([verse.poet for verse in verses])
        right = classifier.predict([verse.text for verse in verses]) == poets
        return float(np.mean([right[poets == poet].mean() for poet in set(poets)]))

    ours, theirs = accuracy(pool), accuracy(held_out)
    print(
        f"poet classifier: {ours:.1%} on the pool, {theirs:.1%} on real verses, {ours / theirs:.0%} of it"
    )


def copying(pool: Sequence[PoolVerse], corpus: Sequence[Verse]) -> None:
    runs = set(ngrams([word for verse in corpus for word in words(verse.text)], 6))
    copied = sum(not runs.isdisjoint(ngrams(words(verse.text), 6)) for verse in pool)
    slurs = sum(bool(slurs_in(verse.text)) for verse in pool)
    print(f"of {len(pool):,} verses, {copied} copy six words and {slurs} hold a slur")


def rhyme_coverage(pool: Sequence[PoolVerse], corpus: Sequence[Verse]) -> None:
    """For each test verse that rhymes fully with one of the next three, with three poets drawn at random."""
    test, filters, rng = (
        [verse for verse in corpus if verse.split == "test"],
        Filters(pool),
        random.Random(0),
    )
    rhymed = [
        verse.text
        for at, verse in enumerate(test)
        if any(
            o.poem == verse.poem and rhymes(verse.text, o.text) is Rhyme.FULL
            for o in test[at + 1 : at + 4]
        )
    ]
    counts = np.array(
        [
            [
                mask.sum()
                for _, mask in filters.tiers(
                    Constraints(poets=tuple(rng.sample(filters.poets, 3)), rhyme_with=text)
                )
            ]
            for text in rng.sample(rhymed, 3_000)
        ]
    )
    either, full = (counts.sum(1) >= 5).mean(), (counts[:, 0] >= 5).mean()
    print(f"end words with five rhymes: {either:.1%}; with five full ones: {full:.1%}")


def main(data: Path) -> None:
    pool, _ = read_pool(STARTER / "retrieval")
    corpus = split_verses(
        [poem for book in read_books([data / "gutenberg"]) for poem in book.poems]
    )
    real = [tidy(verse.text) or verse.text for verse in corpus if verse.split == "test"]
    rng = random.Random(0)
    for measure in (likeness, copying, rhyme_coverage):
        measure(pool, corpus)
    fluency([verse.text for verse in rng.sample(pool, 10_000)], rng.sample(real, 10_000))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
