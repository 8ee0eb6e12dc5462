"""Fits the weights in `drg/quality.py`, and prints how often their first choice is kept.

    python benchmarks/transfer/ranker.py

`candidates.tsv` holds the starter rewriter's candidates for dev verses, each with its features and
its model-labelled answers to `rubric.md`. A verse's candidates stay in one fold.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from stored import HERE, read_tsv

from fairverse_styletransfer.drg.quality import Features


def fit(target: str) -> None:
    rows = [row for row in read_tsv(HERE / "candidates.tsv") if row["target"] == target]
    features = np.array([[float(row[name]) for name in Features._fields] for row in rows])
    kept = np.array([row["answers"] == "111" for row in rows])
    verses = np.array([row["verse"] for row in rows])
    model = LogisticRegression(C=0.3, fit_intercept=False, max_iter=1_000)
    scores = cross_val_predict(
        model, features, kept, groups=verses, cv=GroupKFold(5), method="decision_function"
    )
    best = np.array([np.where(verses == v, scores, -np.inf).argmax() for v in np.unique(verses)])
    print(target, model.fit(features, kept).coef_[0].round(2).tolist())
    for floor in (-np.inf, -1.0, -0.5, 0.0, 0.5, 1.0):
        offered = best[scores[best] > floor]
        print(f"  above {floor}: {len(offered)} verses, {kept[offered].mean():.0%} kept")


if __name__ == "__main__":
    fit("positive")
    fit("neutral")
