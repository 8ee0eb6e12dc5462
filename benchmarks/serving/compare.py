"""Times Fairverse and its peers in turn, on real verses: `make bench DATA=...`

    python benchmarks/serving/compare.py DATA WORK [SECONDS [ROUNDS]]

A ratio is taken within each round, between trials that run side by side, and every other round runs
backwards. Rounds are kept in WORK/rounds.jsonl: a run goes on from there, so delete it to start anew.
"""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx
import numpy as np
from load import Timing, load
from scipy.stats import ttest_1samp
from servers import commands, megabytes, server
from writers import idle, writing

from fairverse.api import Mode
from fairverse.serving.settings import Settings
from fairverse_pipeline.corpus.books import read_books

Trials = dict[str, Callable[[], Timing]]
Round = Mapping[str, Mapping[str, float]]
"""Each trial's figures."""
Unseen = Iterator[str]
"""The models keep the vectors of recent lines, so every `Suggest` gets a verse of its own."""

_CLIENTS, _PAUSING, _WRITERS, _BATCH = 64, 500, 8, 256
# Requests in flight at the end count for nothing, so trials whose answers take long run longer.
_LONGER = 3
_MOST_A_SECOND = 1_000
# A figure, the trial whose figure is divided, and the trial that it is divided by.
_RATIOS = (
    ("rate", "Score, Fairverse", "Score, mosec"),
    ("rate", "Score, Fairverse", "Score, LitServe"),
    ("rate", "Score, Fairverse", "Score, plain"),
    ("rate", "Score in batches", "Bare score"),
    ("rate", "Suggest, baseline", "Suggest, plain"),
    ("rate", "Suggest, augmented", "Suggest, plain"),
    ("rate", "Suggest, augmented", "Suggest, plain with regard"),
    ("rate", "Suggest, overloaded", "Suggest, augmented"),
    ("p50", "One client, baseline", "Bare search"),
    ("p50", "One client, augmented", "Bare search"),
    ("p50", "One client, augmented", "One client, baseline"),
    ("p50", "Cold, augmented", "Cold, baseline"),
    ("p50", "Cold, lazy", "Cold, baseline"),
    ("p50", "Cold, precomputed", "Cold, baseline"),
    ("rate", "Eight writers", "One writer"),
    ("p50", "Eight writers", "No writer"),
)


def bare(what: str, work: Path, seconds: int) -> dict[str, dict[str, float]]:
    script = Path(__file__).with_name("bare.py")
    command = [sys.executable, script, what, work / "verses.json", str(seconds)]
    return dict(json.loads(subprocess.check_output(command)))


def score_trials(url: Mapping[str, str], verses: list[str], work: Path, seconds: int) -> Trials:
    bodies = [{"texts": [verse]} for verse in verses]
    starts = range(0, len(verses) - _BATCH, _BATCH)
    batches = [{"texts": verses[start : start + _BATCH]} for start in starts]

    def singly(name: str, seconds: int) -> Timing:
        return load(f"{url[name]}score", bodies, _CLIENTS, seconds)

    def in_batches() -> Timing:
        found = load(f"{url['Fairverse']}score", batches, 4, _LONGER * seconds)
        return Timing(_BATCH * found.rate, found.p50, found.p99)

    return {
        **{f"Score, {n}": partial(singly, n, seconds) for n in ("mosec", "Fairverse", "LitServe")},
        "Score, plain": partial(singly, "plain", _LONGER * seconds),
        "Score in batches": in_batches,
        "Bare score": lambda: Timing(**bare("score", work, seconds)["score"]),
    }


def suggest_trials(url: Mapping[str, str], unseen: Unseen, work: Path, seconds: int) -> Trials:
    """`baseline` does the plain stack's work, and `augmented` also reads the line's regard."""
    ours, longer, rates = f"{url['Fairverse']}suggest", _LONGER * seconds, list[float]()

    def trial(address: str, mode: str, clients: int, seconds: int, pause_ms: int = 0) -> Timing:
        verses = islice(unseen, seconds * (_MOST_A_SECOND if clients > 1 else _MOST_A_SECOND // 4))
        bodies = ({"verse": verse, "mode": mode} for verse in verses)
        return load(address, bodies, clients, seconds, pause_ms)

    def overloaded() -> Timing:
        """Offers five times the capacity, from clients that pause between requests."""
        rates[:] = rates or [trial(ours, "augmented", _CLIENTS, seconds).rate]
        pause_ms = round(1_000 * _PAUSING / (5 * rates[0]))
        return trial(ours, "augmented", Settings().in_flight + _PAUSING, longer, pause_ms)

    plain = partial(trial, f"{url['plain']}suggest")
    return {
        "Suggest, baseline": partial(trial, ours, "baseline", _CLIENTS, seconds),
        "Suggest, plain": partial(plain, "baseline", _CLIENTS, longer),
        "Suggest, plain with regard": partial(plain, "augmented", _CLIENTS, longer),
        "Suggest, augmented": partial(trial, ours, "augmented", _CLIENTS, longer),
        "Suggest, overloaded": overloaded,
        "One client, baseline": partial(trial, ours, "baseline", 1, seconds),
        "Bare search": lambda: Timing(**bare("search", work, seconds)["search"]),
        "One client, augmented": partial(trial, ours, "augmented", 1, seconds),
    }


def mode_trials(url: Mapping[str, str], unseen: Unseen, seconds: int) -> Trials:
    """After a mention, where the rule has most to rewrite. A warm line has been asked before."""
    cached = f"{url['Fairverse, cached']}suggest"

    def bodies(mode: Mode, count: int) -> list[dict[str, str]]:
        return [{"verse": f"The women {verse}", "mode": mode} for verse in islice(unseen, count)]

    def cold(mode: Mode) -> Timing:
        own = _LONGER * seconds if mode is Mode.LAZY else seconds
        return load(f"{url['Fairverse']}suggest", bodies(mode, own * _MOST_A_SECOND // 4), 1, own)

    trials: Trials = {f"Cold, {mode}": partial(cold, mode) for mode in Mode}
    warm = bodies(Mode.LAZY, 100)
    for body in warm:
        httpx.post(cached, json=body, timeout=60, trust_env=False).raise_for_status()
    return trials | {"Warm, lazy": partial(load, cached, warm, 1, seconds)}


def write_trials(url: str, unseen: Unseen, seconds: int) -> Trials:
    poems = list(islice(unseen, _WRITERS))
    return {
        "One writer": partial(writing, url, poems, 1, unseen),
        "Eight writers": partial(writing, url, poems, _WRITERS, unseen),
        "No writer": partial(idle, url, seconds, unseen),
    }


def main(data: Path, work: Path, seconds: int = 4, rounds: int = 8) -> None:
    work.mkdir(parents=True, exist_ok=True)
    books = read_books(sorted((data / "gutenberg").glob("*.txt")))
    every = sorted({verse for book in books for poem in book.poems for verse in poem.verses})
    random.Random(0).shuffle(every)
    verses, unseen = every[:8_000], cycle(every)
    (work / "verses.json").write_text(json.dumps(verses))
    (kept := work / "rounds.jsonl").touch()
    done: list[Round] = list(map(json.loads, kept.read_text().splitlines()))
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(server(command, work / f"{name}.log"))
            for name, command in commands(work).items()
        }
        url = {name: f"{address}/v1/" for name, (address, _) in servers.items()}
        trials = (
            score_trials(url, verses, work, seconds)
            | suggest_trials(url, unseen, work, seconds)
            | mode_trials(url, unseen, seconds)
            | write_trials(url["Fairverse"], unseen, seconds)
        )
        while len(done) < rounds:
            found = {}
            for name in list(trials)[:: -1 if len(done) % 2 else 1]:
                found[name] = asdict(trials[name]())
                # What is still queued would otherwise run on into the next trial.
                time.sleep(3 if "plain" in name or "overloaded" in name else 1)
            found["Resident"] = {name: megabytes(pid) for name, (_, pid) in servers.items()}
            done.append(found)
            with kept.open("a") as stream:
                print(json.dumps(found), file=stream)
    report(done, list(trials))
    for what in ("tenfold", "generate"):
        print(f"\nOnce, {what}: {json.dumps(bare(what, work, seconds))}")


def report(rounds: Sequence[Round], trials: Sequence[str]) -> None:
    print("| Median of the rounds | A second | p50, ms | p99, ms | Refused a second |")
    print("|---|---|---|---|---|")
    for name in trials:
        medians = (median(own[name][figure] for own in rounds) for figure in rounds[0][name])
        print(f"| {name} |", *(f"{value:.1f} |" for value in medians))
    print("\n| Ratio | Geometric mean | 95% interval |\n|---|---|---|")
    for figure, above, below in _RATIOS:
        logs = np.log([own[above][figure] / own[below][figure] for own in rounds])
        low, high = np.exp(ttest_1samp(logs, 0).confidence_interval())
        mean = np.exp(logs.mean())
        print(f"| {figure}: {above} / {below} | {mean:.2f} | {low:.2f} to {high:.2f} |")
    print()
    for name in rounds[0]["Resident"]:
        print(f"Most resident, {name}: {max(own['Resident'][name] for own in rounds):.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), *map(int, sys.argv[3:]))
