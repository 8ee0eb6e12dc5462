"""Tells archaic lines from modern by the forms of their words, as `rubric.md` defines them.

    python benchmarks/transfer/diction_judge.py DATA WORK

It is a logistic regression on the model-labelled `diction.tsv`, which holds lines from the pool and
the books, some of them changed by the rules. The command prints its cross-validated accuracy.
"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from judges import share
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from stored import HERE, read_tsv, with_books
from verses import cpu_build

from fairverse.verse.prosody.dictionary import look_up
from fairverse.verse.text import ELIDED_WORD, plain
from fairverse_pipeline.build.corpus_stage import corpus
from fairverse_pipeline.build.stage import Build


def _forms(text: str) -> list[str]:
    """Each word, and the ending of one that has an apostrophe or is not in the dictionary."""
    found = ELIDED_WORD.findall(plain(text).lower())
    odd = [word for word in found if "'" in word or not look_up(word)]
    return [*found, *(f"-{word[-n:]}" for word in odd for n in (2, 3))]


def _untrained() -> Any:
    regression = LogisticRegression(C=10, l1_ratio=1, solver="liblinear", random_state=0)
    return make_pipeline(CountVectorizer(analyzer=_forms, binary=True), regression)


def _labelled(build: Build) -> tuple[list[str], list[str]]:
    rows = with_books(read_tsv(HERE / "diction.tsv"), (verse.text for verse in corpus(build)))
    return [row["rewrite"] or row["verse"] for row in rows], [row["diction"] for row in rows]


def diction_judge(build: Build) -> Callable[[Sequence[str]], list[str]]:
    model = _untrained().fit(*_labelled(build))
    return lambda texts: list(model.predict(texts))


if __name__ == "__main__":
    texts, labels = _labelled(cpu_build(*map(Path, sys.argv[1:])))
    print(share(cross_val_predict(_untrained(), texts, labels, cv=10) == np.array(labels)))
