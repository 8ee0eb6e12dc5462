"""A batch job's rate against all that the services can give, and its memory by the size of its file.

python benchmarks/serving/augment.py [PAIRS [ROWS...]]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fairverse.client import Client
from fairverse.serving.settings import STARTER, Settings
from fairverse.serving.supervisor import deployment
from fairverse.storage.files import write_jsonl
from fairverse_retrieval.pool import read_pool

_SERVICES = ("sentiment", "styletransfer")


def job(pairs: Iterable[tuple[str, str]], gateway: str) -> tuple[float, float]:
    """Its seconds, start and all, and its peak memory in megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "pairs.jsonl"), Path(folder, "out.jsonl")
        write_jsonl(source, ({"verse": first, "next_verse": second} for first, second in pairs))
        command = [
            sys.executable,
            "-m",
            "fairverse",
            "augment",
            source,
            f"--out={out}",
            f"--gateway={gateway}",
        ]
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit("the job failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main(count: int = 10_000, *sizes: int) -> None:
    verses = [
        verse.text
        for verse in random.Random(0).sample(read_pool(STARTER / "retrieval")[0], 2 * count)
    ]
    pairs = list(zip(verses[:count], verses[count:], strict=True))
    with deployment(Settings(http_port=0, grpc_port=0, cache=False), _SERVICES) as running:
        with Client(running.addresses["grpc"]) as client, ThreadPoolExecutor(8) as threads:
            started = time.perf_counter()
            list(threads.map(client.augment, (pairs[at : at + 256] for at in range(0, count, 256))))
            flooded = time.perf_counter() - started
        seconds, _ = job(pairs, client.address)
    print(
        f"{count / seconds:.0f} pairs a second, {flooded / seconds:.0%} of what eight callers get"
    )
    for size in sizes:
        # From the cache, so that a million rows take minutes.
        with deployment(Settings(http_port=0, grpc_port=0), _SERVICES) as running:
            _, peak = job((pairs[at % 100] for at in range(size)), running.addresses["grpc"])
        print(f"{size:,} rows: {peak:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
