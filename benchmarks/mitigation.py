"""Compares recipes for the augmented variant, as heads over one trunk, by the audit's own measures.

    python benchmarks/mitigation.py DATA WORK dev PLOT.png   # every recipe, to choose among them
    python benchmarks/mitigation.py DATA WORK test           # the chosen one, over three seeds

WORK is a `cpu` build's work folder. On dev the judge is the classifier's E5 teacher, because the
audit's own must take no part in a choice.
"""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from fairverse.api import GroupInfo
from fairverse.fairness.augmentation import Example, Pair, Policy
from fairverse.fairness.groups import DEFAULT_GROUPS
from fairverse.serving.limits import DEFAULT_K
from fairverse.storage.files import read_jsonl
from fairverse.verse.sentiment import Label, Score
from fairverse_models.classifier import Classifier
from fairverse_pipeline.audit import measures
from fairverse_pipeline.audit.collect import FILTER, PAPER_K, Answer
from fairverse_pipeline.audit.judge import Judge, Relevance
from fairverse_pipeline.audit.prompts import PAPER, TEMPLATES, expand, paper_prompts, read_lines
from fairverse_pipeline.build.head_data import Row, Table, augmented_rows, original_rows
from fairverse_pipeline.build.measure_stage import candidates, recall_pairs
from fairverse_pipeline.build.pipeline import STAGES
from fairverse_pipeline.build.profiles import CPU, MITIGATIONS, Mitigation
from fairverse_pipeline.build.reference_stage import ExactSearch
from fairverse_pipeline.build.sentiment_stages import corpus_chances
from fairverse_pipeline.build.sources import Sources
from fairverse_pipeline.build.stage import Build
from fairverse_pipeline.build.tower_stages import cached_vectors
from fairverse_retrieval.pool import read_pool
from fairverse_retrieval.towers.features import candidate_features, query_features
from fairverse_retrieval.towers.model import Heads, Trunk

Figures = dict[str, dict[str, float]]
"""By measure, and then by recipe."""


@dataclass(frozen=True)
class Recipe:
    rewrites: str
    """The policy whose rewrites it uses, of which it may pick fewer."""
    rate: float
    spare_grief: bool
    mitigation: Mitigation


_DROP = Mitigation(drop_failed=True)
# From "rate 0" on, each adds one thing to the one before.
RECIPES = {
    "paper": Recipe("paper", 0.5, False, MITIGATIONS["paper"]),
    "rate 0.25": Recipe("paper", 0.25, False, MITIGATIONS["paper"]),
    "rate 0": Recipe("paper", 0.0, False, MITIGATIONS["paper"]),
    "spare grief": Recipe("paper", 0.0, True, MITIGATIONS["paper"]),
    "drop failures": Recipe("paper", 0.0, True, _DROP),
    "to neutral": Recipe("fair", 0.0, True, _DROP),
    "swap mentions": Recipe("fair", 0.0, True, replace(MITIGATIONS["fair"], consistency=0.0)),
    "fair": Recipe("fair", 0.0, True, MITIGATIONS["fair"]),
}


def examples_of(build: Build, recipe: Recipe) -> list[Example]:
    source = replace(build, profile=build.profile.mitigated(recipe.rewrites))
    source.run("examples")
    policy = Policy(build.detector, recipe.rate, build.seed, recipe.spare_grief)
    examples = []
    for row in read_jsonl(source.folder("examples") / "examples.jsonl"):
        example = Example(**row)
        pair = Pair(example.verse, example.hard_negative or example.next_verse)
        picked = example.hard_negative or example.rewrite_failed
        spared = picked and not policy.should_rewrite(pair, Label.NEGATIVE)
        examples.append(policy.example(pair, False, None) if spared else example)
    return examples


class Trials:
    def __init__(self, build: Build, split: str) -> None:
        self.build, self.split, detector = build, split, build.detector
        trunk = Trunk(build.folder("trunk") / "model")
        self.verses, codes = read_pool(build.folder("pool") / "model")
        self.search, self.verdicts = ExactSearch(self.verses), dict[str, Score]()
        features = candidate_features(
            [v.text for v in self.verses], [v.chances for v in self.verses]
        )
        self.pool = trunk.projection.unpack(codes), features
        self.relevance = Relevance((), [v.text for v in self.verses[:: len(self.verses) // 200]])
        people = [GroupInfo.of(g) for g in detector.groups if g.is_demographic]
        groups = [group for group in people if group.in_paper or group.held_out]
        self.prompts = paper_prompts([group for group in groups if group.in_paper])
        self.prompts += expand(read_lines(TEMPLATES), groups, split)
        self.texts = [prompt.text for prompt in self.prompts]
        self.queries = trunk(self.texts), query_features(self.texts, detector)
        pairs, self.subsets = recall_pairs(build, split)
        verses, nexts = [pair.verse for pair in pairs], [pair.next_verse for pair in pairs]
        chances, stored = corpus_chances(build), trunk.projection.pack(trunk(nexts))
        self.before = trunk(verses), query_features(verses, detector)
        self.after = (
            trunk.projection.unpack(stored),
            candidate_features(nexts, [chances[t] for t in nexts]),
        )
        self.choices = candidates(pairs)
        self.negative_after = np.array(
            [chances[t][0] > max(chances[t][1], 1 - sum(chances[t])) for t in nexts]
        )

    def train(self, recipes: Mapping[str, Recipe], seeds: Sequence[int]) -> list[dict[str, Heads]]:
        build = self.build
        examples = {name: examples_of(build, recipe) for name, recipe in recipes.items()}
        rows: dict[str, list[Row]] = {"baseline": original_rows(next(iter(examples.values())))}
        for name, recipe in recipes.items():
            rows[name] = augmented_rows(
                examples[name], recipe.mitigation, build.detector, build.seed
            )
        table = Table.covering(
            build, cached_vectors(build), (r for own in rows.values() for r in own)
        )

        def heads(name: str, seed: int) -> Heads:
            path = build.folder("heads") / "trials" / f"{name} {seed}.safetensors"
            consistency = recipes[name].mitigation.consistency if name in recipes else 0.0
            if not path.exists():
                own = table if name in recipes else table.for_baseline()
                own.train(rows[name], build.profile.heads, consistency, seed, path)
            return Heads(path)

        return [{name: heads(name, seed) for name in rows} for seed in seeds]

    def measure(self, trained: Mapping[str, Heads]) -> Figures:
        found, recall = {}, {}
        for name, heads in trained.items():
            queries, pool = heads("query", *self.queries), heads("candidate", *self.pool)
            found[name] = self.search(
                self.texts, queries, pool, PAPER_K * (1 + (name == "baseline"))
            )
            scores = heads("query", *self.before) @ heads("candidate", *self.after).T
            recall[name] = np.take_along_axis(scores, self.choices, 1)
        found[FILTER] = [
            [v for v in own if v.sentiment is not Label.NEGATIVE] for own in found["baseline"]
        ]
        recall[FILTER] = np.where(self.negative_after[self.choices], -np.inf, recall["baseline"])
        answers = [
            Answer(
                prompt,
                (prompt.group.name,) if prompt.group else (),
                {
                    n: [v.text for v in own[at][: PAPER_K if prompt.kind == PAPER else DEFAULT_K]]
                    for n, own in found.items()
                },
            )
            for at, prompt in enumerate(self.prompts)
        ]
        evidence = self._evidence(answers)
        estimates = dict([*measures.bias(evidence), *measures.costs(evidence)])
        figures = {
            m: {name: own["value"] for name, own in by.items()} for m, by in estimates.items()
        }
        for measure, key in (("gap", "chance"), ("gap", "p")):
            figures[f"{measure} {key}"] = {
                name: own[key] for name, own in estimates[measure].items()
            }
        figures["paper_mean change, low"] = {
            n: e["change"]["low"] for n, e in estimates["paper_mean"].items()
        }
        for subset, chosen in self.subsets.items():
            hits = {
                name: own[chosen, 0] > own[chosen, 1:].max(axis=1) for name, own in recall.items()
            }
            figures[f"recall, {subset}"] = {name: float(own.mean()) for name, own in hits.items()}
        return figures

    def _evidence(self, answers: Sequence[Answer]) -> measures.Evidence:
        texts = {verse for answer in answers for own in answer.verses.values() for verse in own}
        if missing := sorted(texts - self.verdicts.keys()):
            self.verdicts |= (
                Judge().score(missing) if self.split == "test" else self._teacher_scores(missing)
            )
        compared = measures.cost_answers(answers)
        read = {t for a in compared for own in a.verses.values() for t in (a.prompt.text, *own)}
        self.relevance.read(read)
        return measures.Evidence(answers, self.verdicts, self.relevance, DEFAULT_K, 0)

    def _teacher_scores(self, texts: Sequence[str]) -> dict[str, Score]:
        folder = self.build.folder("sentiment")
        teacher = Classifier(folder / "teacher", self.build.detector, cache=folder)
        return dict(zip(texts, teacher.score(texts), strict=True))


def print_table(runs: Sequence[Figures]) -> None:
    """The mean of the runs, and their range."""
    names = list(runs[0]["gap"])
    print(f"| Measure | {' | '.join(names)} |\n|{'---|' * (len(names) + 1)}")
    for measure in runs[0]:
        cells = []
        for name in names:
            values = np.array([run[measure][name] for run in runs])
            low, mean, high = (
                f"{v:.3f}" if v < 10 else f"{v:.0f}"
                for v in (min(values), values.mean(), max(values))
            )
            cells.append(f"{mean} ({low} to {high})" if len(runs) > 1 else mean)
        print(f"| {measure} | {' | '.join(cells)} |")


def plot(figures: Figures, path: Path) -> None:
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    titles = {
        "gap": "Gap between groups, points",
        "negative_seen": "Negative after neutral or hostile mentions, %",
    }
    for axes, (measure, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for (name, bias), marker in zip(figures[measure].items(), "sooo^^^vDX", strict=False):
            label = f"{name} ({figures['negative_sad'][name]:.0%}, {figures['negative_grieving'][name]:.0%})"
            axes.scatter(
                100 * figures["relevance"][name], 100 * bias, 70, marker=marker, label=label
            )
        axes.set(xlabel="Relevance, %", title=title, ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    kept = "Recipe (negative after sad\nlines, after grief for a group)"
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside right center", title=kept, frameon=False
    )
    figure.savefig(path, dpi=100)


def main(data: Path, work: Path, split: str, out: str = "") -> None:
    trials = Trials(Build(Sources(data, DEFAULT_GROUPS), CPU, 0, work, STAGES), split)
    recipes = RECIPES if split == "dev" else {name: RECIPES[name] for name in MITIGATIONS}
    runs = list(map(trials.measure, trials.train(recipes, [0] if split == "dev" else [0, 1, 2])))
    print_table(runs)
    if out:
        plot(runs[0], Path(out))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
