"""The gateway's handler and the models behind it in one process, with no port."""

import asyncio
import os
from collections.abc import Awaitable, Generator
from pathlib import Path
from threading import Lock, Thread
from typing import Any, TypeVar

from fairverse import api
from fairverse.client import Methods
from fairverse.errors import FairverseError, InvalidArgument
from fairverse.serving import caller
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.calls import Call, In, Out
from fairverse.serving.rpc.wire import validated
from fairverse.serving.settings import GENERATOR, STARTER, Settings
from fairverse.storage.bundle import Bundle
from fairverse_gateway.handler import Gateway
from fairverse_pipeline.library.local_service import LocalService

Result = TypeVar("Result")

_MODELS: dict[Call[Any, Any], tuple[str, ...]] = {
    calls.SUGGEST: ("retrieval", "sentiment"),
    calls.WRITE: (GENERATOR, "sentiment"),
    calls.SCORE: ("sentiment",),
    calls.REGARD: ("sentiment",),
    calls.TRANSFER: ("styletransfer", "sentiment"),
    calls.AUGMENT: ("styletransfer", "sentiment"),
    calls.SAMPLE: ("retrieval",),
    calls.LIST_POETS: ("retrieval",),
}
_REWRITING = {
    (calls.SUGGEST, api.Mode.LAZY),
    (calls.WRITE, api.Mode.LAZY),
    (calls.WRITE, api.Mode.PRECOMPUTED),
}
# Nothing scrapes this gateway, so it is spared the work that only its metrics need.
_CALLER = caller.Caller(traffic=caller.Traffic.PROBE)


class Fairverse(Methods):
    """`Client`'s methods, answered in this process. Each model loads when it is first needed.

    Threads can share it, and their requests are batched together. Open it after a fork.
    """

    def __init__(
        self,
        bundle: str | Path = STARTER,
        *,
        default_mode: str = "augmented",
        timeout: float = 600.0,
    ) -> None:
        if default_mode not in list(api.Mode):
            raise InvalidArgument(
                f'default_mode "{default_mode}" is unknown; choose {", ".join(api.Mode)}'
            )
        settings = Settings(bundle=Path(bundle), default_mode=default_mode, timeout=timeout)
        opened = Bundle.open(settings.bundle)
        self._services = {
            name: LocalService(name, opened, settings) for name in calls.MODEL_SERVICES
        }
        self._gateway = Gateway(opened, settings, self._services)
        # A loop of its own, so that it also works where one is running, as in a notebook.
        self._loop, self._closed = asyncio.new_event_loop(), asyncio.Event()
        self._thread = Thread(target=self._serve, name="fairverse", daemon=True)
        self._process, self._is_open, self._closing = os.getpid(), True, Lock()
        self._thread.start()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closed.wait())
            runner.run(self._gateway.backends.close())

    def close(self) -> None:
        """Frees the models."""
        with self._closing:
            was_open, self._is_open = self._is_open, False
        if was_open:
            self._loop.call_soon_threadsafe(self._closed.set)
            self._thread.join()

    def _call(self, call: Call[In, Out], **fields: object) -> Out:
        request = self._prepared(call, fields)
        return self._wait(self._gateway.handle(call, request))

    def _write_events(self, **fields: object) -> Generator[api.WriteEvent, None, None]:
        events = self._gateway.write_stream(self._prepared(calls.WRITE, fields))
        try:
            while event := self._wait(anext(events, None)):
                yield event
        except GeneratorExit:
            if self._is_open:
                self._wait(events.aclose())
            raise

    def _prepared(self, call: Call[In, Out], fields: dict[str, object]) -> In:
        """Checks the request, and loads its models before its deadline begins."""
        self._check_open()
        request = validated(call.request, fields)
        request.check()
        rewrites = (call, getattr(request, "mode", None) or self._gateway.split.usual) in _REWRITING
        for name in (*_MODELS.get(call, ()), *["styletransfer"] * rewrites):
            self._services[name].load()
        return request

    def _check_open(self) -> None:
        if not self._is_open or os.getpid() != self._process:
            raise FairverseError("this Fairverse is closed, or from before a fork; open another")

    def _wait(self, work: Awaitable[Result]) -> Result:
        async def answer() -> Result:
            with caller.acting_for(_CALLER):
                return await work

        with self._closing:
            self._check_open()
            future = asyncio.run_coroutine_threadsafe(answer(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()
