"""Times `Write` for several writers at once, and `Suggest` beside them."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
from load import Timing

_PAUSE_SECONDS = 0.2


def writing(url: str, poems: Sequence[str], writers: int, verses: Iterator[str]) -> Timing:
    """The writers share out `poems`. The rate is of their lines, and the times are `Suggest`'s."""
    with httpx.Client(timeout=300, trust_env=False) as http, ThreadPoolExecutor(writers) as pool:
        started = time.perf_counter()

        def write(verse: str) -> tuple[int, float]:
            reply = http.post(f"{url}write", json={"verse": verse}).raise_for_status()
            return len(reply.json()["suggestions"]), time.perf_counter() - started

        written = [pool.submit(write, verse) for verse in poems]
        times = _suggesting(url, verses, lambda: all(own.done() for own in written))
        lines, ends = zip(*(own.result() for own in written), strict=True)
    return Timing(sum(lines) / max(ends), *np.quantile(times, [0.5, 0.99]))


def idle(url: str, seconds: int, verses: Iterator[str]) -> Timing:
    """The same `Suggest` requests, with no writer."""
    end = time.perf_counter() + seconds
    return Timing(
        0.0, *np.quantile(_suggesting(url, verses, lambda: time.perf_counter() > end), [0.5, 0.99])
    )


def _suggesting(url: str, verses: Iterator[str], is_done: Callable[[], bool]) -> list[float]:
    """Milliseconds. It pauses between requests, so as to take little from the writers."""
    times: list[float] = []
    with httpx.Client(timeout=300, trust_env=False) as http:
        while not (times and is_done()):
            started = time.perf_counter()
            http.post(f"{url}suggest", json={"verse": next(verses)}).raise_for_status()
            times.append(1e3 * (time.perf_counter() - started))
            time.sleep(_PAUSE_SECONDS)
    return times
