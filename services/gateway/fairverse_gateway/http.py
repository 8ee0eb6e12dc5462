"""The HTTP transport: a twin for each RPC, the probes, the metrics and the composer page."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairverse import api
from fairverse.errors import FairverseError
from fairverse.limits import MAX_BODY_BYTES
from fairverse.rpc import calls
from fairverse.rpc.calls import Call
from fairverse.rpc.server import report_bug
from fairverse.rpc.wire import invalid
from fairverse_gateway.handler import Gateway

_WEB = Path(__file__).parent / "web"
_ROUTES: dict[str, tuple[Call[Any, Any], str]] = {
    "suggest": (calls.SUGGEST, "Suggest verses to follow one"),
    "score": (calls.SCORE, "Label verses as negative, neutral or positive"),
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
    "RESOURCE_EXHAUSTED": 429,
    "UNAVAILABLE": 503,
    "FAILED_PRECONDITION": 503,
    "DEADLINE_EXCEEDED": 504,
}
_CODES = {404: "NOT_FOUND", 405: "UNIMPLEMENTED", 413: "RESOURCE_EXHAUSTED"}
_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"


@dataclass(frozen=True)
class Problem:
    code: str
    message: str


@dataclass(frozen=True)
class ErrorResponse:
    error: Problem


def _error(status: int, code: str, message: str, headers: Any = None) -> Response:
    body = json.dumps({"error": {"code": code, "message": message}})
    return Response(
        body, status, {"Retry-After": "1"} if status in (429, 503) else headers, "application/json"
    )


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = invalid(error.errors()[0])
    if isinstance(error, HTTPException):
        return _error(
            error.status_code,
            _CODES.get(error.status_code, "INVALID_ARGUMENT"),
            error.detail,
            error.headers,
        )
    assert isinstance(error, FairverseError)
    return _error(_STATUSES.get(error.code, 500), error.code, str(error))


class _BodyLimit:
    """Refuses a large body by its declared length, or else as soon as too much of it has come."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared = int(dict(scope.get("headers", ())).get(b"content-length", 0))
        received = 0

        async def limited() -> Message:
            nonlocal received
            if declared <= MAX_BODY_BYTES:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= MAX_BODY_BYTES:
                    return message
            raise HTTPException(413, f"the request body is larger than {MAX_BODY_BYTES >> 20} MiB")

        await self._app(scope, limited, send)


def _endpoint(gateway: Gateway, call: Call[Any, Any]) -> Callable[..., Awaitable[Any]]:
    async def post(request: Any) -> Any:
        try:
            return await gateway.handle(call, request)
        except FairverseError:
            raise
        except Exception as error:
            return _error(500, "INTERNAL", report_bug(call.name, error))

    async def get() -> Any:
        return await post(api.Request())

    post.__annotations__["request"] = call.request
    return get if call.request is api.Request else post


def create_app(gateway: Gateway) -> FastAPI:
    app: FastAPI = FastAPIOffline(title="Fairverse", version=version("fairverse"), redoc_url=None)
    app.add_middleware(_BodyLimit)
    for kind in (FairverseError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    for path, (call, summary) in _ROUTES.items():
        app.add_api_route(
            f"/v1/{path}",
            _endpoint(gateway, call),
            methods=["GET" if call.request is api.Request else "POST"],
            response_model=call.response,
            responses={status: {"model": ErrorResponse} for status in ("4XX", "5XX")},
            operation_id=call.name,
            summary=summary,
        )

    @app.get("/healthz", summary="Is the gateway alive?")
    async def healthz() -> dict[str, str]:
        return {"status": "alive"}

    @app.get("/readyz", summary="Can it answer?", responses={503: {"description": "Not yet"}})
    async def readyz() -> Response:
        ready, states = await gateway.readiness()
        return JSONResponse({"ready": ready, "services": states}, 200 if ready else 503)

    @app.get("/metrics", include_in_schema=False)
    async def metrics() -> Response:
        return Response(generate_latest(gateway.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def composer() -> Response:
        return FileResponse(_WEB / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY})

    app.mount("/web", StaticFiles(directory=_WEB))
    return app
