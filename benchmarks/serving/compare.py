"""Times Fairverse and its peers in turn, on real verses with the caches off: `make bench DATA=...`

    python benchmarks/serving/compare.py DATA WORK [SECONDS [ROUNDS]]

Each peer gets an environment in WORK, which holds its own packages and sees this one's after them.
"""

import json
import os
import random
import signal
import site
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import astuple
from functools import partial
from pathlib import Path
from statistics import median

import httpx
from load import Timing, load

from fairverse.api import Mode
from fairverse.serving.host import listen
from fairverse.serving.settings import STARTER, Settings
from fairverse_pipeline.corpus.books import read_books

HERE = Path(__file__).parent
_CLIENTS = 64
_PAUSING = 500
# Requests in flight at the end count for nothing, so trials whose answers take long run longer.
_SLOW = ("plain", "batches", "overloaded")


def environment(work: Path, peer: str, package: str) -> Path:
    python = work / peer / "bin" / "python"
    if not (work / peer / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", work / peer], check=True)
        (own,) = (work / peer).glob("lib/*/site-packages")
        (own / "project.pth").write_text(
            f"import site; site.addsitedir({site.getsitepackages()[0]!r})"
        )
        subprocess.run([python, "-m", "pip", "install", "--quiet", package], check=True)
        (work / peer / "installed").touch()
    return python


@contextmanager
def server(command: Sequence[object], log: Path) -> Iterator[tuple[str, int]]:
    """Gives its URL and process id once it scores. "{port}" in the command is a free one."""
    with listen("127.0.0.1", 0) as probe:
        port = probe.getsockname()[1]
    url, variables = (
        f"http://127.0.0.1:{port}",
        {"BUNDLE": str(STARTER), "OMP_WAIT_POLICY": "PASSIVE"},
    )
    arguments = [str(part).format(port=port) for part in command]
    with (
        log.open("w") as stream,
        subprocess.Popen(
            arguments,
            stdout=stream,
            stderr=stream,
            env=os.environ | variables,
            start_new_session=True,
        ) as process,
    ):
        try:
            while not _scores(url):
                if process.poll() is not None:
                    raise SystemExit(f"a server did not start; see {log}")
                time.sleep(0.5)
            yield url, process.pid
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def _scores(url: str) -> bool:
    try:
        return httpx.post(
            f"{url}/v1/score", json={"texts": ["a"]}, timeout=60, trust_env=False
        ).is_success
    except httpx.TransportError:
        return False


def megabytes(pid: int) -> float:
    """Resident, with all of its descendants."""
    rows = [
        tuple(map(int, row.split()))
        for row in subprocess.check_output(["ps", "-Ao", "ppid=,pid=,rss="], text=True).splitlines()
    ]

    def of(own: int) -> int:
        return sum(size for _, child, size in rows if child == own) + sum(
            of(c) for parent, c, _ in rows if parent == own
        )

    return of(pid) / 1024


def overload(url: str, bodies: Sequence[dict[str, str]], capacity: float, seconds: int) -> Timing:
    """Offers five times the capacity, from clients that pause between requests."""
    pause_ms = round(1_000 * _PAUSING / (5 * capacity))
    return load(url, bodies, Settings().in_flight + _PAUSING, seconds, pause_ms)


def main(data: Path, work: Path, seconds: int = 8, rounds: int = 3) -> None:
    work.mkdir(parents=True, exist_ok=True)
    books = read_books(sorted((data / "gutenberg").glob("*.txt"))[::8])
    verses = random.Random(0).sample(
        sorted({v for book in books for poem in book.poems for v in poem.verses}), 8_000
    )
    (work / "verses.json").write_text(json.dumps(verses))
    ours = [
        sys.executable,
        "-m",
        "fairverse",
        "serve",
        "--http-port={port}",
        "--grpc-port=0",
        "--no-log-requests",
    ]
    commands = {
        "Fairverse": [*ours, "--no-cache"],
        "Fairverse, cached": ours,
        "plain": [environment(work, "plain", "fastapi"), HERE / "peers/plain_server.py", "{port}"],
        "mosec": [
            environment(work, "mosec", "mosec"),
            HERE / "peers/mosec_server.py",
            "--address=127.0.0.1",
            "--port={port}",
            "--timeout=60000",
            "--log-level=error",
        ],
        "LitServe": [
            environment(work, "litserve", "litserve"),
            HERE / "peers/litserve_server.py",
            "{port}",
        ],
    }
    scores, suggests = [{"texts": [v]} for v in verses], [{"verse": v} for v in verses]
    batches = [{"texts": verses[start : start + 256]} for start in range(0, len(verses) - 256, 256)]
    runs: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(server(command, work / f"{name}.log"))
            for name, command in commands.items()
        }
        url = {name: f"{address}/v1/" for name, (address, _) in servers.items()}
        trials: dict[str, Callable[[int], Timing]] = {
            **{
                f"Score, {n}": partial(load, url[n] + "score", scores, _CLIENTS)
                for n in servers
                if "cached" not in n
            },
            "Score in batches of 256, Fairverse": partial(
                load, url["Fairverse"] + "score", batches, 4
            ),
            **{
                f"Suggest, {n}": partial(load, url[n] + "suggest", suggests, _CLIENTS)
                for n in ("Fairverse", "plain")
            },
            "Suggest, overloaded": lambda seconds: overload(
                url["Fairverse"] + "suggest", suggests, runs["Suggest, Fairverse"][-1][0], seconds
            ),
            "One client, Fairverse": partial(load, url["Fairverse"] + "suggest", suggests, 1),
        }
        for mode in Mode:
            # After a mention, where the rule has most to rewrite.
            bodies = [{"verse": f"The women {verse}", "mode": mode} for verse in verses[:100]]
            for body in bodies:
                httpx.post(
                    url["Fairverse, cached"] + "suggest", json=body, timeout=60, trust_env=False
                ).raise_for_status()
            trials[f"One client, {mode}"] = partial(
                load, url["Fairverse, cached"] + "suggest", bodies, 1
            )
        trials["One client, lazy with no cache"] = partial(
            load, url["Fairverse"] + "suggest", [b | {"mode": "lazy"} for b in bodies], 1
        )
        for _ in range(rounds):
            for name, trial in trials.items():
                slow = any(word in name for word in _SLOW)
                runs[name].append(astuple(trial(seconds * (3 if slow else 1))))
                # What is still queued would otherwise run on into the next trial.
                time.sleep(3 if "plain" in name else 0.5)
        memory = {name: megabytes(pid) for name, (_, pid) in servers.items()}
    timings = {name: Timing(*map(median, zip(*own, strict=True))) for name, own in runs.items()}
    recalls = {}
    for what in ("score", "search", "generate"):
        printed = subprocess.check_output(
            [sys.executable, HERE / "bare.py", what, work / "verses.json", str(seconds)]
        )
        for name, figures in json.loads(printed).items():
            recalls[name] = figures.pop("recall", None)
            timings[f"Bare {name}"] = Timing(**figures)
    report(timings, memory, recalls)


def report(
    timings: dict[str, Timing], memory: dict[str, float], recalls: dict[str, float | None]
) -> None:
    print("| Trial | A second | p50, ms | p99, ms | Refused a second |\n|---|---|---|---|---|")
    for name, own in timings.items():
        print(f"| {name} | {own.rate:.0f} | {own.p50:.1f} | {own.p99:.1f} | {own.refused:.0f} |")
    rate, p50 = (
        {name: getattr(own, part) for name, own in timings.items()} for part in ("rate", "p50")
    )
    ratios = {
        "Score throughput against BERT-base on the plain stack": rate["Score, Fairverse"]
        / rate["Score, plain"],
        "Score throughput against the faster peer": rate["Score, Fairverse"]
        / max(rate["Score, mosec"], rate["Score, LitServe"]),
        "Score in batches against the bare model": 256
        * rate["Score in batches of 256, Fairverse"]
        / rate["Bare score"],
        "Suggest throughput against the plain stack": rate["Suggest, Fairverse"]
        / rate["Suggest, plain"],
        "Suggest p50 against bare encode and search": p50["One client, Fairverse"]
        / p50["Bare search"],
        "Warm lazy p50 against baseline": p50["One client, lazy"] / p50["One client, baseline"],
        "Precomputed p50 against baseline": p50["One client, precomputed"]
        / p50["One client, baseline"],
        "Generation against transformers": rate["Bare generate"]
        / rate["Bare generate, transformers"],
        "A tenfold pool's p50": p50["Bare search, tenfold"] / p50["Bare search"],
        "Goodput when overloaded against its peak": rate["Suggest, overloaded"]
        / rate["Suggest, Fairverse"],
        **{
            f"Recall@10 of {name}": recall for name, recall in recalls.items() if recall is not None
        },
    }
    print("\n".join(["", *(f"{name}: {ratio:.3f}" for name, ratio in ratios.items())]))
    print("\n".join(f"Resident memory, {name}: {size:.0f} MB" for name, size in memory.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), *map(int, sys.argv[3:]))
