"""The serving side of gRPC, with health checks and reflection."""

import logging
import traceback
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from time import perf_counter
from typing import Any

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from fairverse.errors import BundleError, FairverseError, from_code
from fairverse.serving import caller, deadline, tracing
from fairverse.serving.host import address_of, listen
from fairverse.serving.lifecycle import is_worker
from fairverse.serving.limits import MAX_BODY_BYTES
from fairverse.serving.logs import log_request
from fairverse.serving.rpc.calls import DESCRIBE_MODEL, MODEL_HEADER, RETRY_HEADER, Call
from fairverse.serving.rpc.wire import from_proto, to_proto

Handler = Callable[[Any], Awaitable[Any]] | Callable[[Any], AsyncGenerator[Any, None]]
"""A coroutine function; for a streaming call, an async generator, closed when the caller leaves."""
Handlers = Mapping[Call[Any, Any], Handler]

DRAIN_SECONDS = 10
_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_BODY_BYTES),
    # A client looks a name up again only when a connection ends, and would never see a new replica.
    ("grpc.max_connection_age_ms", 120_000),
    # By default it would hang up on a caller that pings more than once in five minutes.
    ("grpc.http2.min_ping_interval_without_data_ms", 1_000),
    ("grpc.keepalive_permit_without_calls", 1),
]

log = logging.getLogger(__name__)


class Server:
    """The health check's unnamed service says that it is alive; its own name says that it is ready."""

    def __init__(self, service: ServiceDescriptor, handlers: Handlers, model_id: str = "") -> None:
        self._service, self._model_id = service, model_id
        self._server = grpc.aio.server(options=[*_OPTIONS, ("grpc.so_reuseport", int(is_worker()))])
        methods = {call.name: self._method(call, handler) for call, handler in handlers.items()}
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(service.full_name, methods)]
        )
        self._health = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [service.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)

    async def start(
        self, host: str, port: int, credentials: grpc.ServerCredentials | None = None
    ) -> str:
        """Gives the address, which with port 0 is a free one."""
        # gRPC explains a port in use with a page of log lines, so try the port first.
        if not is_worker():
            listen(host, port).close()
        address, server = address_of(host, port), self._server
        bound = (
            server.add_secure_port(address, credentials)
            if credentials
            else server.add_insecure_port(address)
        )
        await self.set_ready(False)
        await self._server.start()
        return address_of(host, bound)

    async def set_ready(self, ready: bool) -> None:
        statuses = health_pb2.HealthCheckResponse
        await self._health.set(
            self._service.full_name, statuses.SERVING if ready else statuses.NOT_SERVING
        )

    async def stop(self) -> None:
        """Lets calls that have begun finish."""
        await self._health.enter_graceful_shutdown()
        await self._server.stop(DRAIN_SECONDS)

    def _method(self, call: Call[Any, Any], handler: Callable[[Any], Any]) -> Any:
        request_class, response_class = call.messages(self._service)

        async def unary(request: Any, _: Any) -> Any:
            return to_proto(await handler(request), response_class)

        async def streaming(request: Any, context: Any) -> None:
            # gRPC would leave a generator that it iterates itself open when the call is cancelled.
            async with aclosing(handler(request)) as replies:
                async for reply in replies:
                    try:
                        await context.write(to_proto(reply, response_class))
                    except grpc.aio.InternalError as error:
                        raise from_code("CANCELLED", "the caller has left") from error

        respond = streaming if call.streams else unary

        async def answer(message: Any, context: Any) -> Any:
            headers, started, code = (
                dict(context.invocation_metadata()),
                perf_counter(),
                "CANCELLED",
            )
            # The gateway polls every service with this call each second.
            polled = call is DESCRIBE_MODEL
            with tracing.answering(call.name, headers, lambda: code, traced=not polled) as who:
                trailing = [(caller.REQUEST_ID_HEADER, who.request_id)]
                try:
                    self._check_model(headers.get(MODEL_HEADER))
                    async with deadline.within(context.time_remaining()):
                        reply = await respond(from_proto(message, call.request), context)
                    code = "OK"
                    context.set_trailing_metadata(tuple(trailing))
                    return reply
                except FairverseError as error:
                    code, details = error.code, str(error)
                    trailing.append((RETRY_HEADER, str(error.retry_after)))
                except Exception as error:
                    code, details = "INTERNAL", report_bug(call.name, error)
                finally:
                    if not polled:
                        log_request(call.name, code, perf_counter() - started)
            await context.abort(grpc.StatusCode[code], details, tuple(trailing))

        kind = (
            grpc.unary_stream_rpc_method_handler
            if call.streams
            else grpc.unary_unary_rpc_method_handler
        )
        return kind(answer, request_class.FromString, response_class.SerializeToString)

    def _check_model(self, expected: str | None) -> None:
        if self._model_id and expected and expected != self._model_id:
            raise BundleError(
                f"{self._service.name} holds model {self._model_id} and the gateway's bundle holds "
                f"{expected}; start both from one bundle and one release"
            )


def report_bug(method: str, error: Exception) -> str:
    """Logs where it failed but not the message, which could hold a user's verse."""
    where = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s failed with %s\n%s", method, type(error).__name__, where)
    return f"{method} failed unexpectedly; the server's log says where"
