"""How much one large request slows health checks and small requests, and how soon it stops.

python benchmarks/serving/neighbours.py [SECONDS]
"""

import asyncio
import random
import statistics
import sys
from collections.abc import Awaitable, Callable
from time import perf_counter

import httpx

from fairverse.client import AsyncClient
from fairverse.serving.limits import MAX_ITEMS, MAX_TEXT_CHARS
from fairverse.serving.settings import STARTER, Settings
from fairverse.serving.supervisor import deployment
from fairverse.verse.sentiment import Label
from fairverse_retrieval.pool import read_pool

Request = Callable[[], Awaitable[object]]

_SMALL = "The bitter wind is wailing through the night"


async def medians(small: dict[str, Request], seconds: float) -> dict[str, float]:
    """Each small request in turn, at random moments, for that long."""
    times: dict[str, list[float]] = {name: [] for name in small}
    until = perf_counter() + seconds
    while perf_counter() < until:
        for name, send in small.items():
            await asyncio.sleep(random.uniform(0, 0.1))
            started = perf_counter()
            await send()
            times[name].append(perf_counter() - started)
    return {name: statistics.median(own) for name, own in times.items()}


async def forever(send: Request) -> None:
    while True:
        await send()


async def measure(addresses: dict[str, str], seconds: float) -> None:
    sad = [v.text for v in read_pool(STARTER / "retrieval")[0] if v.sentiment is Label.NEGATIVE]
    words = " ".join(sad).split()
    longest = [" ".join(words[at : at + 36]) for at in range(0, 36 * 32, 36)]
    crowds = [f"{n} {'the men and ' * 99}"[:MAX_TEXT_CHARS] for n in range(MAX_ITEMS)]
    async with AsyncClient(addresses["grpc"]) as client, httpx.AsyncClient(trust_env=False) as http:
        small: dict[str, Request] = {
            "health": lambda: http.get(f"http://{addresses['http']}/healthz"),
            "Score": lambda: client.score(_SMALL),
            "Transfer": lambda: client.transfer(_SMALL),
        }
        large: dict[str, Request] = {
            "Augment, 1,024 pairs": lambda: client.augment(
                zip(sad, sad[-MAX_ITEMS:], strict=False)
            ),
            "Augment, 1,024 of the longest": lambda: client.augment((t, t) for t in crowds),
            "Transfer, 1,024 verses": lambda: client.transfer(sad[:MAX_ITEMS]),
            "Transfer, 6 KB in 32 texts": lambda: client.transfer(longest),
        }
        alone = await medians(small, seconds)
        print("alone:", ", ".join(f"{name} {1_000 * p50:.1f} ms" for name, p50 in alone.items()))
        for title, send in large.items():
            running = asyncio.create_task(forever(send))
            beside = await medians(small, seconds)
            running.cancel()
            ratios = ", ".join(f"{name} {beside[name] / alone[name]:.1f}" for name in small)
            started = perf_counter()
            await client.transfer(_SMALL)
            after = perf_counter() - started
            print(f"beside {title}: {ratios} times; once cancelled, {after:.2f} s", flush=True)


def main(seconds: float = 20) -> None:
    settings = Settings(http_port=0, grpc_port=0, cache=False)
    with deployment(settings, ("sentiment", "styletransfer")) as running:
        asyncio.run(measure(running.addresses, seconds))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
