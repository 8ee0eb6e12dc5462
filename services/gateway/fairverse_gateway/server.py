"""Runs the gateway's two transports in one process, so that one set of counters covers both."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import uvicorn

from fairverse.bundle import Bundle
from fairverse.host import address_of, listen
from fairverse.lifetime import announce, stop_event
from fairverse.prosody import scan
from fairverse.rpc.calls import GATEWAY
from fairverse.rpc.server import DRAIN_SECONDS, Server
from fairverse.settings import Settings
from fairverse_gateway.handler import Gateway
from fairverse_gateway.http import create_app

_READINESS_SECONDS = 1.0


class _HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The gateway handles them, for both transports."""
        yield


async def serve(settings: Settings) -> None:
    gateway = Gateway(Bundle.open(settings.bundle), settings)
    scan("Loads the dictionary")
    stopping = stop_event()
    socket = listen(settings.host, settings.http_port)
    grpc = Server(GATEWAY, {call: partial(gateway.handle, call) for call in gateway.handlers})
    config = uvicorn.Config(
        create_app(gateway),
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    http = _HttpServer(config)
    grpc_address = await grpc.start(settings.host, settings.grpc_port)
    serving = asyncio.create_task(http.serve([socket]))
    await grpc.set_ready((await gateway.readiness())[0])
    watching = asyncio.create_task(_watch(gateway, grpc))
    announce("gateway", http=address_of(settings.host, socket.getsockname()[1]), grpc=grpc_address)
    await stopping.wait()
    watching.cancel()
    http.should_exit = True
    await asyncio.gather(serving, grpc.stop())
    await gateway.backends.close()


async def _watch(gateway: Gateway, grpc: Server) -> None:
    while True:
        await asyncio.sleep(_READINESS_SECONDS)
        await grpc.set_ready((await gateway.readiness())[0])
