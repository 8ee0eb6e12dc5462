"""The HTTP transport: a route for each RPC, the health checks, the metrics and the composer page."""

import asyncio
import json
from collections.abc import Awaitable, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any, cast

from fastapi import FastAPI, Request, Response, Security
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from fairverse import api
from fairverse.errors import FairverseError, InvalidArgument
from fairverse.serving import caller, tracing
from fairverse.serving.limits import MAX_BODY_BYTES
from fairverse.serving.logs import log_request
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.calls import Call
from fairverse.serving.rpc.server import report_bug
from fairverse.serving.rpc.wire import adapter, validated
from fairverse_gateway.examples import EXAMPLES
from fairverse_gateway.handler import Gateway

_JSON, _EVENTS = "application/json", "text/event-stream"
_WEB = Path(__file__).parent / "web"
_ROUTES: dict[str, tuple[Call[Any, Any], str]] = {
    "suggest": (calls.SUGGEST, "Suggest verses to follow one"),
    "write": (calls.WRITE, "Write verses to follow one"),
    "rhymes": (calls.RHYMES, "List the words that rhyme with one"),
    "score": (calls.SCORE, "Label verses as negative, neutral or positive"),
    "regard": (calls.REGARD, "Judge a verse's stance, and the harm in a reply to it"),
    "transfer": (calls.TRANSFER, "Rewrite verses in another style"),
    "augment": (calls.AUGMENT, "Turn pairs of verses into training examples"),
    "scan": (calls.SCAN, "Find syllables, stress and rhyme"),
    "sample": (calls.SAMPLE, "Draw verses from the pool at random"),
    "swap": (calls.SWAP, "Put another group in a verse"),
    "poets": (calls.LIST_POETS, "List the poets"),
    "bundle": (calls.DESCRIBE_BUNDLE, "Describe the bundle being served"),
}
_STATUSES = {
    "INVALID_ARGUMENT": 400,
    "UNAUTHENTICATED": 401,
    "RESOURCE_EXHAUSTED": 429,
    "UNAVAILABLE": 503,
    "FAILED_PRECONDITION": 503,
    "DEADLINE_EXCEEDED": 504,
}
_EVENTS_RESPONSE = {
    "description": f"With `Accept: {_EVENTS}`: an unnamed event for each verse as it is written, "
    "then a `done` event with the whole reply, or an `error` event.",
    "content": {_EVENTS: {"schema": {"type": "string"}}},
}
_CODES = {
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    408: "DEADLINE_EXCEEDED",
    413: "RESOURCE_EXHAUSTED",
}
# CodeMirror puts its styles in an element of its own.
_PAGE_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'"
)
# After an upgrade, a browser must not mix cached scripts with new ones.
_REVALIDATE = {"Cache-Control": "no-cache"}


@dataclass(frozen=True)
class Problem:
    code: str
    message: str


@dataclass(frozen=True)
class ErrorResponse:
    error: Problem


def _error(status: int, code: str, message: str, headers: Any = None) -> Response:
    body = json.dumps({"error": {"code": code, "message": message}})
    return Response(body, status, headers, _JSON)


def _explained(error: Exception) -> tuple[str, Response]:
    if isinstance(error, HTTPException):
        code = _CODES.get(error.status_code, "INVALID_ARGUMENT")
        return code, _error(error.status_code, code, error.detail, error.headers)
    assert isinstance(error, FairverseError)
    status = _STATUSES.get(error.code, 500)
    retry = {"Retry-After": str(error.retry_after)}
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: retry, 503: retry}.get(status)
    return error.code, _error(status, error.code, str(error), headers)


async def _body(request: Request, headers: Mapping[str, str], seconds: float) -> bytearray:
    """Refuses a large body by its declared length, or else as soon as too much of it has come."""
    too_large = HTTPException(413, f"the request body is larger than {MAX_BODY_BYTES >> 20} MiB")
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        # For the whole body: a byte now and then must not keep an in-flight slot.
        async with asyncio.timeout(seconds):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except TimeoutError as error:
        message = f"the request body did not arrive within {seconds:g} s"
        raise HTTPException(408, message, {"Connection": "close"}) from error
    return body


def _parsed(body: bytearray, headers: Mapping[str, str], call: Call[Any, Any]) -> Any:
    if call.request is api.Request:
        return api.Request()
    # Any other type is one that a form on another site could send.
    is_json = (
        headers.get("content-type", "")
        .partition(";")[0]
        .strip()
        .lower()
        .endswith(("/json", "+json"))
    )
    try:
        fields = json.loads(body) if is_json else None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InvalidArgument(f"the body must be a JSON object, sent as {_JSON}")
    return validated(call.request, fields)


async def _while_connected(request: Request, work: Awaitable[Any]) -> Any:
    """Cancels `work` when the client disconnects, which the ASGI server does not do."""
    working = asyncio.current_task()
    assert working

    async def watch() -> None:
        await request.receive()
        working.cancel()

    gone = asyncio.create_task(watch())
    try:
        return await work
    except asyncio.CancelledError:
        if not gone.done() or working.uncancel():
            raise
        raise ClientDisconnect from None
    finally:
        gone.cancel()


def _json(value: object) -> bytes:
    return adapter(cast(Any, type(value))).dump_json(value)


class _EventStream:
    """Server-sent events. The headers wait for the first, so an earlier error keeps its status."""

    def __init__(self, send: Send) -> None:
        self._send, self.started = send, False

    async def relay(self, gateway: Gateway, request: api.WriteRequest) -> None:
        async with aclosing(gateway.write_stream(request)) as events:
            async for event in events:
                name = b"done" if event.reply else b""
                await self.send(_json(event.reply or event.suggestion), name)

    async def send(self, data: bytes, name: bytes) -> None:
        if not self.started:
            self.started = True
            headers = {
                "content-type": _EVENTS,
                "cache-control": "no-cache",
                # nginx would otherwise hold the events back until the response ends.
                "x-accel-buffering": "no",
                caller.REQUEST_ID_HEADER: caller.current().request_id,
            }
            raw = [(header.encode(), value.encode()) for header, value in headers.items()]
            await self._send({"type": "http.response.start", "status": 200, "headers": raw})
        body = (b"event: %b\n" % name if name else b"") + b"data: %b\n\n" % data
        await self._send({"type": "http.response.body", "body": body, "more_body": True})

    async def close(self, failure: Response | None) -> None:
        if failure and failure.body:
            await self.send(bytes(failure.body), b"error")
        await self._send({"type": "http.response.body"})


async def _answer(gateway: Gateway, call: Call[Any, Any], request: Request, send: Send) -> None:
    started, headers = perf_counter(), dict(request.headers.items()[::-1])
    if call is calls.WRITE and _EVENTS in headers.get("accept", "").lower():
        call = calls.WRITE_STREAM
    events, code, response = _EventStream(send), "OK", None
    with tracing.answering(call.name, headers, lambda: code) as who:
        try:
            async with gateway.admitted(call):
                asked = _parsed(await _body(request, headers, gateway.read_timeout), headers, call)
                if call.streams:
                    await _while_connected(request, events.relay(gateway, asked))
                else:
                    reply = await _while_connected(request, gateway.handle(call, asked))
                    response = Response(_json(reply), media_type=_JSON)
        except (FairverseError, HTTPException) as error:
            code, response = _explained(error)
        except ClientDisconnect:
            code, response = "CANCELLED", Response(status_code=499)
        except Exception as error:
            code, response = "INTERNAL", _error(500, "INTERNAL", report_bug(call.name, error))
        log_request(call.name, code, perf_counter() - started)
    if response and not events.started:
        response.headers[caller.REQUEST_ID_HEADER] = who.request_id
        await response(request.scope, request.receive, send)
    else:
        await events.close(response)


def _direct(app: ASGIApp, gateway: Gateway) -> ASGIApp:
    """Answers the RPCs' routes ahead of FastAPI's routing, to spare each request its cost."""
    routes = {(_method(call), f"/v1/{path}"): call for path, (call, _) in _ROUTES.items()}

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        call = routes.get((scope.get("method", ""), scope.get("path", "")))
        if call:
            await _answer(gateway, call, Request(scope, receive), send)
        else:
            await app(scope, receive, send)

    return dispatch


def _method(call: Call[Any, Any]) -> str:
    return "GET" if call.request is api.Request else "POST"


def _describe(app: FastAPI, path: str, call: Call[Any, Any], summary: str) -> None:
    """Registers a route for the OpenAPI schema and for 405 replies; `_direct` answers it."""

    def signature(request: Any) -> None: ...

    signature.__annotations__["request"] = call.request
    responses: dict[Any, Any] = {status: {"model": ErrorResponse} for status in ("4XX", "5XX")}
    if call is calls.WRITE:
        responses[200] = _EVENTS_RESPONSE
    app.add_api_route(
        path,
        signature if _method(call) == "POST" else lambda: None,
        methods=[_method(call)],
        response_model=call.response,
        responses=responses,
        dependencies=[
            Security(HTTPBearer(auto_error=False, description="If the gateway has API keys."))
        ],
        operation_id=call.name,
        summary=summary,
        openapi_extra={"requestBody": {"content": {_JSON: {"example": EXAMPLES[path]}}}}
        if path in EXAMPLES
        else None,
    )


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_REVALIDATE)
        return response


def create_app(gateway: Gateway) -> FastAPI:
    app: FastAPI = FastAPIOffline(title="Fairverse", version=version("fairverse"), redoc_url=None)
    for path, (call, summary) in _ROUTES.items():
        _describe(app, f"/v1/{path}", call, summary)
    app.add_middleware(_direct, gateway)

    @app.exception_handler(HTTPException)
    async def explain(_: Request, error: Exception) -> Response:
        return _explained(error)[1]

    @app.get("/healthz", summary="Is the gateway alive?")
    async def healthz() -> dict[str, str]:
        return {"status": "alive"}

    @app.get("/readyz", summary="Can it answer?", responses={503: {"description": "Not yet"}})
    async def readyz() -> Response:
        ready, states = await gateway.readiness()
        return JSONResponse({"ready": ready, "services": states}, 200 if ready else 503)

    @app.get("/metrics", include_in_schema=False)
    async def metrics() -> Response:
        # The metrics that workers share hold stored values, and call no function.
        gateway.metrics.weight.set(gateway.split.share)
        return Response(generate_latest(gateway.metrics), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def composer() -> Response:
        headers = {"Content-Security-Policy": _PAGE_POLICY, **_REVALIDATE}
        return FileResponse(_WEB / "index.html", headers=headers)

    app.mount("/web", _Assets(directory=_WEB))
    return app
