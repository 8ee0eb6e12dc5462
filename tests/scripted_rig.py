"""Real gRPC model services on loopback, whose answers a test scripts."""

import asyncio
import threading
from contextlib import contextmanager

from fairverse import api
from fairverse.fairness.regard import Regard, Stance
from fairverse.serving.rpc.calls import MODEL_SERVICES
from fairverse.serving.rpc.server import Server


async def no_harm(request):
    """A regard model that finds no people and no harm, which leaves the rule to the list of groups."""
    return api.RegardResponse([Regard(False, Stance.NEUTRAL) for _ in request.pairs])


@contextmanager
def scripted(service, handlers):
    """Yields the service's address."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    async def start():
        server = Server(MODEL_SERVICES[service], handlers)
        address = await server.start("127.0.0.1", 0)
        await server.set_ready(True)
        return server, address

    server, address = asyncio.run_coroutine_threadsafe(start(), loop).result()
    try:
        yield address
    finally:
        asyncio.run_coroutine_threadsafe(server.stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
