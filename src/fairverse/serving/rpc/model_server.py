"""Runs one model service: listens at once, and says that it is ready once the model is warm."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from fairverse import api
from fairverse.errors import Unavailable
from fairverse.serving.host import settle
from fairverse.serving.lifecycle import announce, stop_event
from fairverse.serving.rpc import tls
from fairverse.serving.rpc.calls import DESCRIBE_MODEL, MODEL_SERVICES, Call
from fairverse.serving.rpc.server import Handlers, Server
from fairverse.serving.settings import Settings
from fairverse.storage.bundle import Bundle


async def serve_model(
    name: str,
    calls: Iterable[Call[Any, Any]],
    load: Callable[[Bundle, Settings], Handlers],
    settings: Settings,
) -> None:
    """`load` reads and warms the model, and gives a handler for each of `calls`."""
    bundle = Bundle.open(settings.bundle)
    info = api.ModelInfo(bundle.model_id(name))
    loaded: dict[Call[Any, Any], Callable[[Any], Awaitable[Any]]] = {}

    def guarded(call: Call[Any, Any]) -> Callable[[Any], Awaitable[Any]]:
        async def handle(request: api.Request) -> Any:
            if not loaded:
                raise Unavailable(f"the {name} service is still loading its model")
            request.check()
            return info if call is DESCRIBE_MODEL else await loaded[call](request)

        return handle

    handlers = {call: guarded(call) for call in (*calls, DESCRIBE_MODEL)}
    server = Server(MODEL_SERVICES[name], handlers, info.model_id)
    credentials = tls.serving(settings.mtls, mutual=True) if settings.mtls else None
    stopping = stop_event()
    address = await server.start(settings.host, settings.grpc_port, credentials)
    try:
        loaded.update(await asyncio.to_thread(load, bundle, settings))
        settle()
        await server.set_ready(True)
        announce(name, grpc=address)
        await stopping.wait()
        # Callers go on sending until they hear that this replica is leaving.
        await asyncio.sleep(settings.drain_delay)
    finally:
        await server.stop()
