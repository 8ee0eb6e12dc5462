"""The calling side of gRPC."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.descriptor import ServiceDescriptor

from fairverse.errors import DeadlineExceeded, Unavailable, from_code
from fairverse.serving import caller, deadline
from fairverse.serving.limits import MAX_BODY_BYTES
from fairverse.serving.rpc import tls
from fairverse.serving.rpc.calls import (
    GATEWAY,
    MODEL_HEADER,
    MODEL_SERVICES,
    RETRY_HEADER,
    Call,
    In,
    Out,
)
from fairverse.serving.rpc.wire import from_proto, to_proto
from fairverse.serving.settings import GENERATOR

OPTIONS = [
    # Without this, one long-lived connection sends all traffic to one replica.
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1_000),
    ("grpc.enable_http_proxy", 0),
    # A reply holds each text several times over, so it can be larger than any request.
    ("grpc.max_receive_message_length", 64 * 1024 * 1024),
    # A name is looked up again when a connection ends, but by default only once in 30 seconds.
    ("grpc.dns_min_time_between_resolutions_ms", 500),
    # A request that outgrows this is not tried again, and the default is 256 KiB.
    ("grpc.per_rpc_retry_buffer_size", 2 * MAX_BODY_BYTES),
    ("grpc.http2.max_pings_without_data", 0),
]
# A peer that leaves a ping unanswered loses its connection, and its calls go to another.
_MODEL_KEEPALIVE = [
    ("grpc.keepalive_time_ms", 2_000),
    ("grpc.keepalive_timeout_ms", 3_000),
    ("grpc.http2.ping_timeout_ms", 3_000),
    ("grpc.keepalive_permit_without_calls", 1),
]
# A proxy, or a gateway of an earlier release, hangs up on a client that pings more often.
_GATEWAY_KEEPALIVE = [
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
]
# For a replica that answers pings but no call (gRFC A50). Any status but OK counts against it, a
# caller's mistake or a full queue too, so it is ejected only when hardly a call succeeds.
_OUTLIER_DETECTION = {
    "interval": "5s",
    "baseEjectionTime": "15s",
    "maxEjectionTime": "120s",
    "maxEjectionPercent": 30,
    "failurePercentageEjection": {"threshold": 99, "minimumHosts": 2, "requestVolume": 2},
    "childPolicy": [{"round_robin": {}}],
}


def options_for(service: ServiceDescriptor) -> list[tuple[str, Any]]:
    """Every call is safe to repeat, so one that meets a dying or hung replica goes to another."""
    retry = {
        "maxAttempts": 4,
        "initialBackoff": "0.02s",
        "maxBackoff": "0.2s",
        "backoffMultiplier": 2,
        # A server that stops cancels the calls that it has received but not yet begun.
        "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
    }
    config: dict[str, Any] = {
        "methodConfig": [{"name": [{"service": service.full_name}], "retryPolicy": retry}]
    }
    # A gateway may have only some of its services, and is then not ready but still of use.
    # The generator is called while it is not ready, so that it can say why.
    if service not in (GATEWAY, MODEL_SERVICES[GENERATOR]):
        config["healthCheckConfig"] = {"serviceName": service.full_name}
        config["loadBalancingConfig"] = [{"outlier_detection_experimental": _OUTLIER_DETECTION}]
    keepalive = _GATEWAY_KEEPALIVE if service is GATEWAY else _MODEL_KEEPALIVE
    return [*OPTIONS, *keepalive, ("grpc.service_config", json.dumps(config))]


def target(address: str) -> str:
    """A name may resolve to several replicas; IPv4 addresses are listed with commas between."""
    return (
        f"ipv4:{address.replace(' ', '')}"
        if "," in address and not address.startswith("ipv")
        else address
    )


def invoke(
    channel: Any, service: ServiceDescriptor, call: Call[In, Out], request: In, **options: Any
) -> Any:
    """Gives the response message, an awaitable for it on an asyncio channel, or a stream of them."""
    request_class, response_class = call.messages(service)
    method = (channel.unary_stream if call.streams else channel.unary_unary)(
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
        explanation = from_code(code, details)
        trailing: Any = error.trailing_metadata() or ()
        explanation.retry_after = next((int(v) for name, v in trailing if name == RETRY_HEADER), 1)
        raise explanation from error


class ModelService:
    """A model service as the gateway sees it. Each call carries the caller's deadline."""

    def __init__(
        self,
        name: str,
        address: str,
        model_id: str,
        mtls: Path | None = None,
        service: ServiceDescriptor | None = None,
    ) -> None:
        """`service` is for a peer that is not the model service of that name."""
        self.name, self.model_id, self._service = name, model_id, service or MODEL_SERVICES[name]
        options = options_for(self._service)
        self._channel = (
            grpc.aio.secure_channel(target(address), tls.calling(mtls), options)
            if mtls
            else grpc.aio.insecure_channel(target(address), options)
        )

    async def call(self, call: Call[In, Out], request: In) -> Out:
        with explained(f"the {self.name} service"):
            return from_proto(await self._invoke(call, request), call.response)

    async def stream(self, call: Call[In, Out], request: In) -> AsyncGenerator[Out, None]:
        """The responses to a streaming call. Closing the generator cancels the call."""
        responses = self._invoke(call, request)
        try:
            with explained(f"the {self.name} service"):
                async for response in responses:
                    yield from_proto(response, call.response)
        finally:
            responses.cancel()

    def _invoke(self, call: Call[In, Out], request: In) -> Any:
        who = caller.current()
        metadata = (
            (MODEL_HEADER, self.model_id),
            (caller.REQUEST_ID_HEADER, who.request_id),
            (caller.TRAFFIC_HEADER, who.traffic.value),
            (caller.COMPANIONS_HEADER, " ".join(who.companions)),
            *([(caller.TRACE_HEADER, who.trace)] if who.trace else []),
        )
        left = deadline.remaining()
        return invoke(self._channel, self._service, call, request, timeout=left, metadata=metadata)

    async def close(self) -> None:
        await self._channel.close()
