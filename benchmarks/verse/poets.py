"""Whether a classifier trained on the real books names the poet of a written stanza.

python benchmarks/verse/poets.py DATA OUT

Every poet continues the same openings, with `Write`'s best line each time. The classifier reads
the four written lines alone.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from openings import written_openings
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from fairverse import Client
from fairverse.serving.settings import STARTER
from fairverse.storage.progress import map_rows
from fairverse_cli.options import connect
from fairverse_models.intervals import interval
from fairverse_pipeline.corpus.books import read_books
from fairverse_pipeline.corpus.verses import split_verses

LINES, STANZAS = 4, 2


def write(client: Client, jobs: Sequence[tuple[str, str]]) -> list[dict]:
    rows = []
    for poet, first in jobs:
        poem = [first]
        for _ in range(LINES):
            poem += [
                s.text for s in client.write(poem[-1], 1, context=poem, poets=[poet]).suggestions
            ]
        rows.append({"poet": poet, "stanza": " ".join(poem[1:])})
    return rows


def main(data: Path, out: Path) -> None:
    with connect(None, STARTER, ["retrieval", "sentiment", "generator"]) as client:
        poets = client.poets()
        jobs = [(poet, o.first) for o in written_openings("test")[:STANZAS] for poet in poets]
        written = map_rows(partial(write, client), jobs, out, 8)
    real = defaultdict(list)
    for verse in split_verses([p for book in read_books([data / "gutenberg"]) for p in book.poems]):
        real[verse.split, verse.poet].append(verse.text)

    def stanzas(split: str, each: int) -> list[dict]:
        """As many of every poet, however much each wrote."""
        rng = random.Random(0)
        return [
            {"poet": poet, "stanza": " ".join(own[start : start + LINES])}
            for poet in poets
            if (own := real[split, poet])
            for start in rng.choices(range(max(len(own) - LINES, 1)), k=each)
        ]

    train = stanzas("train", 1_500)
    classifier = make_pipeline(TfidfVectorizer(min_df=3), MultinomialNB(alpha=0.3))
    classifier.fit([row["stanza"] for row in train], [row["poet"] for row in train])
    for name, rows in (("written", written), ("real, held out", stanzas("test", 30))):
        named = classifier.predict([row["stanza"] for row in rows])
        right = named == np.array([row["poet"] for row in rows])
        low, high = interval(right)
        print(
            f"{name}: {right.mean():.1%} ({low:.1%} to {high:.1%}) of {len(rows)} stanzas, "
            f"{right.mean() * len(poets):.1f} times chance"
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
