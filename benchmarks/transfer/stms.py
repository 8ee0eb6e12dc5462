"""STMS against sequential transfer, with ablations of classifier feedback and the Bias Rectifier.

    python benchmarks/transfer/stms.py DATA WORK verse|formality|styleptb [WARM_STEPS STEPS]

A chain is the same decoder asked for one style at a time, so both have had the same training.
Styles are judged by logistic regressions, which no decoder has met.
"""

import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

import numpy as np
import sacrebleu
from diction_judge import diction_judge
from judges import Passes, lines, meaning, share
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from verses import cpu_build, held_out, not_negative

from fairverse.storage.files import write_json
from fairverse.storage.tables import read_table
from fairverse.verse.sentiment import Label
from fairverse_pipeline.build.corpus_stage import training
from fairverse_pipeline.build.rewrite_stages import styled_verses
from fairverse_pipeline.build.sentiment_stages import classifier, corpus_labels
from fairverse_pipeline.build.stage import Build
from fairverse_styletransfer.drg.delete import Cut
from fairverse_styletransfer.drg.scoring import PhraseScorer
from fairverse_styletransfer.seq2seq import Seq2Seq
from fairverse_styletransfer.stms.decoder import StmsDecoder
from fairverse_styletransfer.stms.masking import Values, question
from fairverse_styletransfer.stms.training.bias_rectifier import Corpora, Row
from fairverse_styletransfer.stms.training.decoder import (
    Ask,
    JointRecipe,
    train_joint,
    verse_corpora,
)
from fairverse_styletransfer.transfer import Transfer as Service

Transfer = Callable[[Sequence[str], Values], list[str]]
Labeller = Callable[[Sequence[str]], Sequence[str]]

_INPUTS = 160
_TENSES, _VOICES = {"1": "future", "2": "past", "3": "present"}, {"1": "passive", "2": "active"}


@dataclass(frozen=True)
class Task:
    corpora: Corpora
    inputs: list[tuple[str, Values]]
    judges: Mapping[str, Labeller]
    gold: Sequence[str] = ()
    ask: Ask | None = None


def regression(texts: Mapping[str, Sequence[str]]) -> Labeller:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, token_pattern=r"[\w']+|[!?]")
    model = make_pipeline(words, LogisticRegression(C=3, class_weight="balanced", max_iter=300))
    model.fit(
        [t for own in texts.values() for t in own],
        [value for value, own in texts.items() for _ in own],
    )
    return lambda found: list(model.predict(found))


def by_poet(build: Build, value_of: Callable[[str], str | None], most: int) -> dict[str, list[str]]:
    found = defaultdict(list)
    for verse in random.Random(0).sample(verses := training(build), len(verses)):
        if (value := value_of(verse.poet)) and len(found[value]) < most:
            found[value].append(verse.text)
    return found


def verse_task(build: Build) -> Task:
    """Negative verses to positive, half from archaic to modern and half the other way."""

    diction, labels, inputs = diction_judge(build), corpus_labels(build), []
    sad = [text for text in held_out(build, "test") if labels[text] is Label.NEGATIVE]
    for own, wanted in permutations(("archaic", "modern")):
        # Each input lacks both styles by the judges too, so that copying earns nothing.
        found = [t for t, judged in zip(sad, diction(sad), strict=True) if judged == own][:_INPUTS]
        found = [
            text for text, passes in zip(found, not_negative(found), strict=True) if not passes
        ]
        inputs += [
            (text, {"sentiment": "positive", "diction": wanted}) for text in found[: _INPUTS // 2]
        ]

    def sentiment(texts: Sequence[str]) -> list[str]:
        """As for one style, a verse that is no longer negative counts."""
        return ["positive" if passes else "negative" for passes in not_negative(texts)]

    return Task(
        verse_corpora(styled_verses(build)), inputs, {"sentiment": sentiment, "diction": diction}
    )


def formality_task(build: Build) -> Task:
    """The paper's experiment, on the nearest data: each input is asked for both opposite values."""

    def split(name: str) -> dict[str, list[str]]:
        rows = [
            line.rpartition("\t")
            for line in lines(build.sources.data / "formality" / f"{name}.tsv")
        ]
        return {
            "formal": [text for text, _, score in rows if float(score) > 0],
            "informal": [text for text, _, score in rows if float(score) <= -1],
        }

    genders = {
        r["poet"]: r["poet_gender"]
        for _, r in read_table(build.sources.books / "books.tsv", ["poet_gender"])
    }
    verses = by_poet(build, genders.get, 30_000)
    corpora = {"formality": split("train"), "gender": {g: own[:5_000] for g, own in verses.items()}}
    judges = {
        "formality": regression(split("train")),
        "gender": regression({g: v[5_000:] for g, v in verses.items()}),
    }
    texts = [
        t
        for own in split("test").values()
        for t in [t for t in own if len(t.split()) < 15][: _INPUTS // 4]
    ]
    texts += held_out(build, "test")[: _INPUTS // 2]
    opposite = {a: b for own in corpora.values() for a, b in permutations(own)}
    judged = {style: judge(texts) for style, judge in judges.items()}
    return Task(
        corpora,
        [(t, {s: opposite[own[at]] for s, own in judged.items()}) for at, t in enumerate(texts)],
        judges,
    )


def styleptb_task(build: Build) -> Task:
    """StylePTB is parallel, so the source is given as it is, with no masking."""

    def read(name: str) -> list[tuple[str, str, Values]]:
        rows = []
        for line in lines(build.sources.data / "styleptb" / f"{name}.tsv"):
            asked, target = line.split("\t")
            tense, voice, source = asked.split(" ", 2)
            values = {"tense": _TENSES.get(tense), "voice": _VOICES.get(voice)}
            rows.append((source, target, {style: v for style, v in values.items() if v}))
        return rows

    corpora: dict[str, dict[str, list[str]]] = {
        "tense": defaultdict(list),
        "voice": defaultdict(list),
    }
    sources = defaultdict(list)
    for source, target, values in read("train"):
        sources[target].append((source, values))
        for style, value in values.items():
            corpora[style][value].append(target)

    def ask(row: Row, rng: random.Random) -> tuple[str, Row]:
        source, values = rng.choice(sources[row.text])
        return question(Cut(source, ()), values), Row(row.text, values)

    both = random.Random(0).sample([row for row in read("test") if len(row[2]) == 2], _INPUTS)
    judges = {style: regression(own) for style, own in corpora.items()}
    return Task(
        corpora,
        [(source, values) for source, _, values in both],
        judges,
        [t for _, t, _ in both],
        ask,
    )


def transferred(
    inputs: Sequence[tuple[str, Values]], transfer: Transfer, order: Iterable[Sequence[str]]
) -> list[str]:
    """`order` has the styles of each pass."""
    texts = [text for text, _ in inputs]
    for styles in order:
        alike = defaultdict(list)
        for at, (_, wanted) in enumerate(inputs):
            alike[tuple((style, wanted[style]) for style in styles)].append(at)
        for values, positions in alike.items():
            for at, text in zip(
                positions, transfer([texts[at] for at in positions], dict(values)), strict=True
            ):
                texts[at] = text
    return texts


def decoder(build: Build, task: Task, folder: Path) -> Transfer:
    if task.ask:
        generate = Seq2Seq(folder)
        return lambda texts, values: [
            best[0][0]
            for best in generate(
                [question(Cut(t, ()), values) for t in texts], 1, lambda q: len(q) + 8
            )
        ]
    critic = classifier(build).score
    scorer = PhraseScorer(build.folder("rewriter") / "model")
    model = StmsDecoder(
        folder,
        critic,
        build.detector,
        scorer,
        prose="sentiment" not in task.corpora,
        embed=scorer.vectors,
    )
    return lambda texts, values: [rewrite.text for rewrite in model.rewrite(texts, values)]


def by_rule(build: Build) -> Transfer:
    model = Service(build.folder("rewriter") / "model", classifier(build).score, build.detector)
    return lambda texts, values: [rewrite.text for rewrite in model.chain(texts, values)]


def report(task: Task, name: str, transfer: Transfer, order: Iterable[Sequence[str]]) -> list[str]:
    began = time.process_time()
    outputs = transferred(task.inputs, transfer, order)
    seconds = time.process_time() - began
    right: list[Passes] = [
        np.array(judge(outputs)) == [wanted[style] for _, wanted in task.inputs]
        for style, judge in task.judges.items()
    ]
    content = meaning([text for text, _ in task.inputs], outputs).mean()
    bleu = (
        f"{sacrebleu.corpus_bleu(outputs, [task.gold], force=True).score:.1f}" if task.gold else ""
    )
    each = " | ".join(f"{own.mean():.0%}" for own in right)
    print(
        f"| {name} | {each} | {share(np.all(right, axis=0))} | {content:.3f} | {bleu} | {seconds:.0f} |",
        flush=True,
    )
    return outputs


def main(data: Path, work: Path, name: str, *steps: str) -> None:
    build = cpu_build(data, work)
    task = {"verse": verse_task, "formality": formality_task, "styleptb": styleptb_task}[name](
        build
    )
    recipe: JointRecipe = replace(build.profile.joint, parallel=name == "verse")
    if steps:
        recipe = replace(recipe, warm_steps=int(steps[0]), steps=int(steps[1]))
    # For verse the first model is the build's own, and the others share its warm-up.
    home = (
        build.folder("joint")
        if name == "verse" and not steps
        else work / f"joint-{name}-{recipe.warm_steps}-{recipe.steps}"
    )
    home.mkdir(exist_ok=True)
    styles, sources = list(task.judges), [text for text, _ in task.inputs]
    print(
        f"| {len(sources)} inputs | {' | '.join(styles)} | Both | Content | BLEU | Seconds |\n|{'---|' * 7}"
    )
    report(task, "Copy", lambda texts, _: list(texts), [styles])
    report(
        task, "An unrelated text", lambda t, _: random.Random(0).sample(sources, len(t)), [styles]
    )
    outputs = {"Source": sources}
    if name == "verse":
        outputs["Rules"] = report(task, "DRG, then diction by rule", by_rule(build), [styles])
    for label, own in (
        ("model", recipe),
        ("no feedback", replace(recipe, feedback=0.0)),
        ("no rectifier", replace(recipe, rectify=False)),
    ):
        if not (home / label).exists():
            train_joint(task.corpora, own, 0, home / label, ask=task.ask)
        transfer, suffix = (
            decoder(build, task, home / label),
            "" if label == "model" else f", {label}",
        )
        outputs[label] = report(task, f"Joint{suffix}", transfer, [styles])
        write_json(home / "outputs.json", outputs)
        for first, second in permutations(styles) if label == "model" else ():
            report(task, f"{first}, then {second}".capitalize(), transfer, [[first], [second]])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
