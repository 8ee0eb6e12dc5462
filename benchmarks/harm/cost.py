"""What the regard model adds to `Suggest`'s median time, in the default mode.

python benchmarks/harm/cost.py BEFORE_ADDRESS AFTER_ADDRESS

The addresses are the gRPC ones of `fairverse serve` at a commit with no regard model and at this
one, on one bundle. Each line goes to both in turn, and is new to both, so no cache answers it.
"""

import random
import sys
from statistics import median
from time import perf_counter

from fairverse import Client
from fairverse_sentiment.training.regard.dataset import filled, read_lines

_LINES, _WARM_UP = 300, 20


def main(*addresses: str) -> None:
    rng, clients = random.Random(0), [Client(address) for address in addresses]
    lines = read_lines("dev") + read_lines("train")
    print("| Line | Before, ms | After, ms | Ratio |\n|---|---|---|---|")
    for name, about_people in (("Not about people", False), ("About people", True)):
        chosen = [line.text for line in lines if ("p" in line.labels) == about_people]
        times = {client: [] for client in clients}
        for text in chosen[: _WARM_UP + _LINES]:
            (verse,) = filled([text], rng)
            for client in rng.sample(clients, len(clients)):
                start = perf_counter()
                client.suggest(verse)
                times[client].append(1000 * (perf_counter() - start))
        before, after = (median(own[_WARM_UP:]) for own in times.values())
        print(f"| {name} | {before:.1f} | {after:.1f} | {after / before:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
