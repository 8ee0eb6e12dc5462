"""OpenTelemetry traces: a span for each request that a service answers. No span holds a verse."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from fairverse.errors import InvalidArgument
from fairverse.serving.caller import TRACE_HEADER, Caller, acting_for

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer

# A caller's own mistakes are not the service's errors.
_ERRORS = ("INTERNAL", "UNAVAILABLE", "DEADLINE_EXCEEDED", "FAILED_PRECONDITION")

_tracer: "Tracer | None" = None


@contextmanager
def exporting(service: str, url: str | None) -> Iterator[None]:
    """With no `url`, OpenTelemetry is not even imported."""
    global _tracer
    if not url:
        yield
        return
    if not url.startswith(("http://", "https://")):
        raise InvalidArgument("--otlp takes a URL, such as http://localhost:4318")
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource.create({"service.name": f"fairverse-{service}"}))
    traces = f"{url.rstrip('/').removesuffix('/v1/traces')}/v1/traces"
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(traces, timeout=3)))
    _tracer = provider.get_tracer("fairverse")
    try:
        yield
    finally:
        _tracer = None
        provider.shutdown()


@contextmanager
def answering(
    method: str, headers: Mapping[str, str], code: Callable[[], str], *, traced: bool = True
) -> Iterator[Caller]:
    """Acts for the request's caller, within a span. `code` gives the status when it has ended."""
    who = Caller.of(headers)
    if not (_tracer and traced):
        with acting_for(who):
            yield who
        return
    from opentelemetry import trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    propagator, onward = TraceContextTextMapPropagator(), dict[str, str]()
    span = _tracer.start_span(method, propagator.extract(headers), trace.SpanKind.SERVER)
    propagator.inject(onward, trace.set_span_in_context(span))
    try:
        with acting_for(replace(who, trace=onward.get(TRACE_HEADER, ""))):
            yield who
    finally:
        span.set_attributes(
            {
                "rpc.method": method,
                "rpc.response.status_code": code(),
                "fairverse.request_ids": (who.request_id, *who.companions),
            }
        )
        if code() in _ERRORS:
            span.set_status(trace.StatusCode.ERROR)
        span.end()
