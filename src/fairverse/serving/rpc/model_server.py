"""Runs one model service: listens at once, and says that it is ready once the model is warm."""

import asyncio
import os
from collections.abc import Callable, Iterable
from typing import Any

from fairverse import api
from fairverse.errors import FairverseError, Unavailable
from fairverse.serving.host import release_memory, settle
from fairverse.serving.lifecycle import SUPERVISED, announce, announce_failure, stop_event
from fairverse.serving.rpc import tls
from fairverse.serving.rpc.calls import DESCRIBE_MODEL, MODEL_SERVICES, Call
from fairverse.serving.rpc.server import Handler, Handlers, Server
from fairverse.serving.settings import GENERATOR, Settings
from fairverse.storage.bundle import Bundle

_SECONDS_TO_EXPLAIN_FAILURE = 60
_SECONDS_BETWEEN_RELEASES = 5


async def serve_model(
    name: str,
    calls: Iterable[Call[Any, Any]],
    load: Callable[[Bundle, Settings], Handlers],
    settings: Settings,
) -> None:
    """`load` reads and warms the model, and gives a handler for each of `calls`."""
    bundle = Bundle.open(settings.bundle)
    if name == GENERATOR:
        bundle.check_can_write()
    info = api.ModelInfo(bundle.model_id(name))
    loaded: dict[Call[Any, Any], Handler] = {}
    not_ready = f"the {name} service is still loading its model"

    async def describe(_: api.Request) -> api.ModelInfo:
        return info

    def guarded(call: Call[Any, Any]) -> Handler:
        def handle(request: api.Request) -> Any:
            if not loaded:
                raise Unavailable(not_ready)
            request.check()
            return loaded[call](request)

        return handle

    handlers = {call: guarded(call) for call in (*calls, DESCRIBE_MODEL)}
    server = Server(MODEL_SERVICES[name], handlers, info.model_id)
    credentials = tls.serving(settings.mtls, mutual=True) if settings.mtls else None
    stopping = asyncio.create_task(stop_event().wait())
    address = await server.start(settings.host, settings.grpc_port, credentials)
    try:
        loading = asyncio.create_task(asyncio.to_thread(load, bundle, settings))
        await asyncio.wait([loading, stopping], return_when=asyncio.FIRST_COMPLETED)
        if not loading.done():
            # A thread cannot be interrupted, and a download would hold the exit up for minutes.
            os._exit(0)
        if (error := loading.exception()) and name == GENERATOR and os.environ.get(SUPERVISED):
            # The deployment goes on without it, so it stays a while to give `Write` the cause.
            cause = error if isinstance(error, FairverseError) else repr(error)
            not_ready = f"the {name} service could not load its model: {str(cause)[:500]}"
            announce_failure(not_ready)
            await asyncio.wait([stopping], timeout=_SECONDS_TO_EXPLAIN_FAILURE)
            return
        loaded.update({**loading.result(), DESCRIBE_MODEL: describe})
        settle()
        await server.set_ready(True)
        announce(name, grpc=address)
        while not stopping.done():
            await asyncio.wait([stopping], timeout=_SECONDS_BETWEEN_RELEASES)
            # Batches come in every size, so the heap would keep all that the largest ever needed.
            await asyncio.to_thread(release_memory)
        # Callers go on sending until they hear that this replica is leaving.
        await asyncio.sleep(settings.drain_delay)
    finally:
        await server.stop()
