"""The calling side of gRPC."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import grpc
from google.protobuf.descriptor import ServiceDescriptor

from fairverse import deadline
from fairverse.errors import DeadlineExceeded, Unavailable, from_code
from fairverse.rpc.calls import MODEL_HEADER, MODEL_SERVICES, Call, In, Out
from fairverse.rpc.wire import from_proto, to_proto

OPTIONS = [
    # Without this, one long-lived connection sends all traffic to one replica.
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1_000),
    ("grpc.enable_http_proxy", 0),
    # A reply holds each text several times over, so it can be larger than any request.
    ("grpc.max_receive_message_length", 64 * 1024 * 1024),
]


def invoke(
    channel: Any, service: ServiceDescriptor, call: Call[In, Out], request: In, **options: Any
) -> Any:
    """Gives the response message, or on an asyncio channel an awaitable for it."""
    request_class, response_class = call.messages(service)
    method = channel.unary_unary(
        f"/{service.full_name}/{call.name}",
        request_class.SerializeToString,
        response_class.FromString,
    )
    return method(to_proto(request, request_class), **options)


@contextmanager
def explained(peer: str) -> Iterator[None]:
    """Turns a gRPC status into the error that it stands for."""
    try:
        yield
    except grpc.RpcError as error:
        code, details = error.code().name, error.details() or ""
        if code in ("UNAVAILABLE", "CANCELLED") and not details.startswith("the "):
            raise Unavailable(f"{peer} cannot be reached") from error
        if code == "DEADLINE_EXCEEDED":
            raise DeadlineExceeded(f"{peer} did not answer in time") from error
        raise from_code(code, details) from error


class ModelService:
    """A model service as the gateway sees it. Each call carries the caller's deadline."""

    def __init__(self, name: str, address: str, model_id: str) -> None:
        self.name, self.model_id = name, model_id
        self._channel = grpc.aio.insecure_channel(address, OPTIONS)

    async def call(self, call: Call[In, Out], request: In) -> Out:
        with explained(f"the {self.name} service"):
            reply = await invoke(
                self._channel,
                MODEL_SERVICES[self.name],
                call,
                request,
                timeout=deadline.remaining(),
                metadata=((MODEL_HEADER, self.model_id),),
            )
        return from_proto(reply, call.response)

    async def close(self) -> None:
        await self._channel.close()
