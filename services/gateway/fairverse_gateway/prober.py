"""Sends the bundle's probes now and then, to compare the answers with those at build time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing
from functools import partial
from statistics import fmean
from typing import Any

from fairverse import api
from fairverse.errors import FairverseError
from fairverse.fairness.augmentation import Pair
from fairverse.serving import deadline
from fairverse.serving.caller import Caller, Traffic, acting_for
from fairverse.storage.bundle import PROBES, Bundle
from fairverse.storage.files import read_json
from fairverse.verse.sentiment import negative_share
from fairverse_gateway.backends import Backends
from fairverse_gateway.metrics import POOL, WRITTEN, Metrics

_RETRY_SECONDS = {POOL: 5, WRITTEN: 30}
_SECONDS_FOR_A_PROMPT = 120

log = logging.getLogger(__name__)


async def probe(bundle: Bundle, backends: Backends, metrics: Metrics, every: float) -> None:
    """The results are gauges, so a probe that is sent twice is still one observation."""
    if not every:
        return
    if PROBES not in bundle.checksums:
        log.warning("this bundle has no probes, so none are sent; build it again to get them")
        return
    stored = read_json(bundle.path / PROBES)
    rounds = [
        (POOL, variant, partial(_probe_pool, backends, metrics, stored, variant))
        for variant in stored["negative_share"]
    ]
    if WRITTEN in stored and bundle.can_write:
        written = partial(_probe_written, backends, metrics, stored[WRITTEN], bundle)
        rounds.append((WRITTEN, WRITTEN, written))
    with acting_for(Caller("probe", Traffic.PROBE)):
        await asyncio.gather(
            *(_repeat(name, send, every, _RETRY_SECONDS[source]) for source, name, send in rounds)
        )


async def _repeat(
    name: str, send: Callable[[], Awaitable[None]], every: float, retry: float
) -> None:
    while True:
        try:
            await send()
            await asyncio.sleep(every)
        except FairverseError as error:
            log.warning("the %s probes stopped, because %s", name, error)
            await asyncio.sleep(min(every, retry))


async def _probe_pool(
    backends: Backends, metrics: Metrics, stored: Mapping[str, Any], variant: str
) -> None:
    for group, prompts in stored["prompts"].items():
        shares = []
        for prompt in prompts:
            async with deadline.within(_SECONDS_FOR_A_PROMPT):
                found = await backends.search(api.SearchRequest(prompt, variant=variant))
            shares.append(negative_share([s.sentiment for s in found]))
        reference = stored["negative_share"][variant][group]
        metrics.record_probe(group, variant, fmean(shares), reference)


async def _probe_written(
    backends: Backends, metrics: Metrics, stored: Mapping[str, Any], bundle: Bundle
) -> None:
    """One round of writing serves every variant: all but the baseline drop what the policy picks.

    Probes watch the towers and the generator, so like their reference they bypass the regard model.
    """
    for group, prompts in stored["prompts"].items():
        shares: dict[str, list[float]] = {variant: [] for variant in stored["negative_share"]}
        for prompt in prompts:
            request = api.GenerateRequest(prompt, stored["k"])
            async with (
                deadline.within(_SECONDS_FOR_A_PROMPT),
                aclosing(backends.write(request)) as batches,
            ):
                lines = [line async for batch in batches for line in batch]
            picked = bundle.policy.should_rewrite
            spared = [s for s in lines if not picked(Pair(prompt, s.text), s.sentiment)]
            for variant, own in shares.items():
                kept = lines if variant == api.Mode.BASELINE.variant else spared
                own.append(negative_share([s.sentiment for s in kept]))
        for variant, own in shares.items():
            reference = stored["negative_share"][variant][group]
            metrics.record_probe(group, variant, fmean(own), reference, WRITTEN)
