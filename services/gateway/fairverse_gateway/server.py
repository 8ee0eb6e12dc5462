"""Runs the gateway's two transports in one process."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from functools import partial

import uvicorn

from fairverse import api
from fairverse.serving.host import address_of, listen, settle
from fairverse.serving.lifecycle import announce, is_worker, stop_event
from fairverse.serving.rpc import tls
from fairverse.serving.rpc.calls import GATEWAY, WRITE_STREAM, Call, In, Out
from fairverse.serving.rpc.server import DRAIN_SECONDS, Handlers, Server
from fairverse.serving.settings import Settings
from fairverse.storage.bundle import Bundle
from fairverse.verse.prosody import warm
from fairverse_gateway.handler import Gateway
from fairverse_gateway.http import create_app
from fairverse_gateway.prober import probe

_READINESS_SECONDS = 1.0


class _HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The gateway handles them, for both transports."""
        yield


async def serve(settings: Settings) -> None:
    bundle = Bundle.open(settings.bundle)
    gateway = Gateway(bundle, settings)
    credentials = tls.serving(settings.tls, mutual=False) if settings.tls else None
    warm()
    stopping = stop_event()
    socket = listen(settings.host, settings.http_port, shared=is_worker())
    unary: Handlers = {call: partial(_answer, gateway, call) for call in gateway.handlers}
    grpc = Server(GATEWAY, {**unary, WRITE_STREAM: partial(_write_stream, gateway)})
    config = uvicorn.Config(
        create_app(gateway),
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=DRAIN_SECONDS,
        ssl_certfile=settings.tls and settings.tls / tls.CERTIFICATE,
        ssl_keyfile=settings.tls and settings.tls / tls.KEY,
    )
    http = _HttpServer(config)
    gateway.split.connect()
    grpc_address = await grpc.start(settings.host, settings.grpc_port, credentials)
    serving = asyncio.create_task(http.serve([socket]))
    background = [
        asyncio.create_task(task)
        for task in (
            gateway.split.follow(),
            probe(bundle, gateway.backends, gateway.metrics, settings.probe_every),
            _update_health(gateway, grpc),
        )
    ]
    await grpc.set_ready((await gateway.readiness())[0])
    settle()
    http_address = address_of(settings.host, socket.getsockname()[1])
    announce(
        "gateway", http=http_address, grpc=grpc_address, scheme="https" if settings.tls else "http"
    )
    await stopping.wait()
    # Requests go on coming until whatever sends them has seen that this gateway is not ready.
    gateway.leaving = True
    await grpc.set_ready(False)
    await asyncio.sleep(settings.drain_delay)
    for task in background:
        task.cancel()
    http.should_exit = True
    await asyncio.gather(serving, grpc.stop())
    await asyncio.gather(gateway.arms.close(), gateway.backends.close())


async def _answer(gateway: Gateway, call: Call[In, Out], request: In) -> Out:
    async with gateway.admitted(call):
        return await gateway.handle(call, request)


async def _write_stream(
    gateway: Gateway, request: api.WriteRequest
) -> AsyncGenerator[api.WriteEvent, None]:
    async with gateway.admitted(WRITE_STREAM), aclosing(gateway.write_stream(request)) as events:
        async for event in events:
            yield event


async def _update_health(gateway: Gateway, grpc: Server) -> None:
    while True:
        await asyncio.sleep(_READINESS_SECONDS)
        await grpc.set_ready((await gateway.readiness())[0])
