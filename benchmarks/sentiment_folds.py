"""Five-fold cross-validation of the served classifier's recipe against the paper's BERT-base.

    python benchmarks/sentiment_folds.py DATA WORK [--verses N] [--only cpu|paper]

The teacher and the distillation stay inside each fold. Finished folds are kept in WORK.
"""

import argparse
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock
from sklearn.model_selection import StratifiedKFold

from fairverse.fairness.groups import DEFAULT_GROUPS
from fairverse.storage.files import read_json, write_json
from fairverse.verse.sentiment import Label
from fairverse_models.classifier import Classifier
from fairverse_models.intervals import interval
from fairverse_pipeline.build.corpus_stage import training
from fairverse_pipeline.build.pipeline import STAGES
from fairverse_pipeline.build.profiles import CPU, PAPER
from fairverse_pipeline.build.sentiment_stages import without
from fairverse_pipeline.build.sources import Sources
from fairverse_pipeline.build.stage import Build
from fairverse_sentiment.training.dataset import measure, read_labelled
from fairverse_sentiment.training.distillation import train_sentiment


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--verses", type=int, default=10_000, help="distilled in each fold")
    parser.add_argument("--only", choices=["cpu", "paper"])
    options = parser.parse_args()

    build = Build(Sources(options.data, DEFAULT_GROUPS), CPU, 0, options.work, STAGES)
    build.run("corpus")
    train, dev, test = (
        read_labelled(build.sources.labels / f"{s}.tsv") for s in ("train", "dev", "test")
    )
    verses, corpus = train + dev, without(training(build), train + dev + test)
    gold = np.array([verse.label for verse in verses])
    folds = list(StratifiedKFold(5, shuffle=True, random_state=1).split(gold, gold))
    recipes = {"cpu": replace(CPU.sentiment, verses=options.verses), "paper": PAPER.sentiment}
    right = {}
    for name in [options.only] if options.only else recipes:
        predicted: dict[int, Label] = {}
        for number, (inside, outside) in enumerate(folds):
            folder = options.work / f"fold-{name}-{recipes[name].verses}-{number}"
            with FileLock(folder.with_suffix(".lock")):
                if not folder.with_suffix(".json").exists():
                    labelled = [verses[at] for at in inside]
                    model = train_sentiment(
                        labelled, corpus, recipes[name], build.detector, 0, folder
                    )
                    scores = Classifier(model, build.detector, folder).score(
                        [verses[at].text for at in outside]
                    )
                    write_json(folder.with_suffix(".json"), [score.label for score in scores])
                    shutil.rmtree(folder)
            predicted.update(
                zip(outside, map(Label, read_json(folder.with_suffix(".json"))), strict=True)
            )
        labels = [predicted[at] for at in range(len(verses))]
        right[name] = (gold == np.array(labels)).astype(float)
        print(name, json.dumps(measure(verses, labels)))
    if len(right) == 2:
        lead = right["cpu"] - right["paper"]
        print(f"accuracy lead {lead.mean():.4f}, interval {interval(lead)}")


if __name__ == "__main__":
    main()
