"""Runs a gateway as several processes on the same two ports, with one set of metrics.

The kernel deals out connections, and each process keeps its counters in a folder that all read.
"""

import asyncio
import math
import sys
from dataclasses import replace
from tempfile import TemporaryDirectory

from fairverse.errors import FairverseError, InvalidArgument
from fairverse.serving.child import Child
from fairverse.serving.host import listen
from fairverse.serving.lifecycle import WORKER, announce, stop_event
from fairverse.serving.settings import Settings

_POLL_SECONDS = 0.2


def check_workers(settings: Settings) -> None:
    if settings.workers == 1:
        return
    if sys.platform != "linux":
        raise InvalidArgument("--workers needs Linux, which shares a port's connections out")
    if not settings.redis and (settings.api_keys or settings.rollout or settings.measure_sessions):
        raise InvalidArgument(
            "--workers needs --redis beside --api-keys, --rollout or --measure-sessions; "
            "each process would otherwise count a key's requests and a session's answers alone"
        )


async def serve_workers(settings: Settings) -> None:
    """If one stops, all do: whatever restarts a gateway then restarts the whole of it."""
    check_workers(settings)
    stopping, children = stop_event(), list[Child]()
    with TemporaryDirectory(prefix="fairverse-metrics-") as folder:
        variables = {WORKER: "1", "PROMETHEUS_MULTIPROC_DIR": folder}
        try:
            children += (Child("gateway", own, variables=variables) for own in _shares(settings))
            for child in children:
                await asyncio.to_thread(child.wait_until_ready)
            announce("gateway", **children[0].addresses)
            while not stopping.is_set():
                if any(child.process.poll() is not None for child in children):
                    raise FairverseError("one of the gateway's workers stopped unexpectedly")
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            await asyncio.gather(*(asyncio.to_thread(child.stop) for child in children))


def _shares(settings: Settings) -> list[Settings]:
    """The workers split the requests in flight, and the first sends the probes."""
    with (
        listen(settings.host, settings.http_port) as http,
        listen(settings.host, settings.grpc_port) as grpc,
    ):
        first = replace(
            settings,
            workers=1,
            http_port=http.getsockname()[1],
            grpc_port=grpc.getsockname()[1],
            in_flight=math.ceil(settings.in_flight / settings.workers),
        )
    return [first, *[replace(first, probe_every=0.0)] * (settings.workers - 1)]
