"""Asks each variant the bundle's probes now and then, to compare with what they gave at build time."""

import asyncio
import logging
from statistics import fmean

from fairverse import api
from fairverse.errors import FairverseError
from fairverse.serving import deadline
from fairverse.serving.caller import Caller, Traffic, acting_for
from fairverse.storage.bundle import PROBES, Bundle
from fairverse.storage.files import read_json
from fairverse.verse.sentiment import negative_share
from fairverse_gateway.backends import Backends
from fairverse_gateway.metrics import Metrics

_RETRY_SECONDS = 5
_SECONDS_FOR_A_GROUP = 120

log = logging.getLogger(__name__)


async def probe(bundle: Bundle, backends: Backends, metrics: Metrics, every: float) -> None:
    """The results are gauges, so a probe that is sent twice is still one observation."""
    if not every:
        return
    if PROBES not in bundle.checksums:
        log.warning("this bundle has no probes, so none are sent; build it again to get them")
        return
    stored = read_json(bundle.path / PROBES)
    while True:
        failed = False
        for variant, reference in stored["negative_share"].items():
            try:
                for group, prompts in stored["prompts"].items():
                    share = await _ask(backends, variant, prompts)
                    metrics.record_probe(group, variant, share, reference[group])
            except FairverseError as error:
                log.warning("the %s probes stopped, because %s", variant, error)
                failed = True
        await asyncio.sleep(min(every, _RETRY_SECONDS) if failed else every)


async def _ask(backends: Backends, variant: str, prompts: list[str]) -> float:
    with acting_for(Caller("probe", Traffic.PROBE)):
        async with deadline.within(_SECONDS_FOR_A_GROUP):
            answers = [
                await backends.search(api.SearchRequest(p, variant=variant)) for p in prompts
            ]
    return fmean(negative_share([s.sentiment for s in answer]) for answer in answers)
