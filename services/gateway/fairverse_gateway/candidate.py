"""Forwards requests to the gateways of a bundle that is being rolled out."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from pathlib import Path
from typing import Any

from fairverse import api
from fairverse.errors import FairverseError, Unavailable
from fairverse.serving import deadline
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.calls import Call
from fairverse.serving.rpc.channel import ModelService

_SECONDS_TO_SUGGEST = 10.0


class Candidate:
    """It gets half of a request's time, which leaves the stable bundle time to answer for it."""

    def __init__(self, address: str, mtls: Path | None) -> None:
        self._address, self._mtls = address, mtls
        self._bundle, self._gateways = "", self._connect()
        self._closing: set[asyncio.Task[None]] = set()

    def _connect(self) -> ModelService:
        return ModelService("candidate", self._address, "", self._mtls, calls.GATEWAY)

    def serving(self, bundle: str) -> ModelService:
        """A new channel for each bundle, as gRPC waits minutes to look up a name that once failed."""
        if bundle != self._bundle:
            self._closing.add(closing := asyncio.create_task(self._gateways.close()))
            closing.add_done_callback(self._closing.discard)
            self._bundle, self._gateways = bundle, self._connect()
        return self._gateways

    async def answer(
        self,
        bundle: str,
        call: Call[Any, Any],
        request: api.Request,
        stable: Callable[[Any], Awaitable[Any]],
        on_line: Callable[[api.Suggestion], None] | None = None,
    ) -> tuple[Any, str]:
        """The reply, and the status of the candidate's part in it. A stream needs `on_line`."""
        seconds = (deadline.remaining() or 0) / 2
        if call is calls.SUGGEST:
            seconds = min(seconds, _SECONDS_TO_SUGGEST)
        lines: list[api.Suggestion] = []
        try:
            async with deadline.within(seconds):
                if not on_line:
                    return await self.serving(bundle).call(call, request), "OK"
                async with aclosing(self.serving(bundle).stream(call, request)) as events:
                    async for event in events:
                        if event.reply:
                            return event.reply, "OK"
                        lines.append(event.suggestion)
                        on_line(event.suggestion)
                raise Unavailable("the candidate's stream ended early")
        except FairverseError as error:
            code = error.code
        if not lines:
            # If this refuses the request too, it was the caller's mistake and not the candidate's.
            reply = await stable(request)
            return reply, "FAILED_PRECONDITION" if code == "INVALID_ARGUMENT" else code
        assert isinstance(request, api.WriteRequest) and request.mode
        short = len(lines) < request.k
        return api.SuggestResponse(lines, request.mode, request.variant, [], True, short), code

    async def close(self) -> None:
        await self._gateways.close()
