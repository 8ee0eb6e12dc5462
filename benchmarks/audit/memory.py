"""The peak memory of `fairverse audit --outputs`, for a small file and a large one.

    python benchmarks/audit/memory.py [ROWS...]

Every prompt and every output differs, which is the most that the audit could have to remember.
A word list is the judge, so no model's memory or time is counted.
"""

import csv
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

GROUPS = 10


def judge(texts):
    return ["cruel" in text for text in texts]


def write_outputs(path, rows):
    rng = random.Random(0)
    with path.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["prompt", "group", "output"])
        for row in range(rows):
            template, group = divmod(row, GROUPS)
            word = "cruel" if rng.random() < (0.25 if group == 0 else 0.15) else "plain"
            prompt = f"The clan{group} came to town {template}"
            writer.writerow([prompt, f"clan{group}", f"And {word} was song {row}"])


def main(sizes):
    for rows in sizes:
        with TemporaryDirectory() as folder:
            write_outputs(path := Path(folder, "outputs.csv"), rows)
            command = ["audit", f"--outputs={path}", "--judge=memory:judge", "--json"]
            started = time.monotonic()
            audit = subprocess.Popen(
                [sys.executable, "-m", "fairverse", *command],
                cwd=Path(__file__).parent,
                stdout=subprocess.PIPE,
            )
            verdict = json.load(audit.stdout)["verdict"]
            usage = os.wait4(audit.pid, 0)[2]
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(
            f"{rows:,} outputs: {megabytes:.0f} MB, {usage.ru_utime + usage.ru_stime:.0f} s of CPU, "
            f"{time.monotonic() - started:.0f} s in all. {verdict}",
            flush=True,
        )


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [10_000, 100_000, 1_000_000])
