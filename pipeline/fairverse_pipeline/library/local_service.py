"""A model service's handlers, called in this process."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from importlib import import_module
from threading import Lock
from typing import Any

from fairverse.errors import Unavailable
from fairverse.serving.rpc.calls import MODEL_SERVICES, Call, In, Out
from fairverse.serving.rpc.wire import from_proto, to_proto
from fairverse.serving.settings import GENERATOR, Settings
from fairverse.storage.bundle import Bundle


class LocalService:
    def __init__(self, name: str, bundle: Bundle, settings: Settings) -> None:
        self.name, self.model_id = name, bundle.model_id(name)
        self._bundle, self._settings, self._loading = bundle, settings, Lock()
        self._handlers: dict[Call[Any, Any], Any] = {}

    def load(self) -> None:
        """Reads and warms the model, the first time."""
        with self._loading:
            if not self._handlers:
                if self.name == GENERATOR:
                    self._bundle.check_can_write()
                server = import_module(f"fairverse_{self.name}.server")
                self._handlers = server.load(self._bundle, self._settings)

    async def call(self, call: Call[In, Out], request: In) -> Out:
        return self._as_sent(call, await self._begin(call, request))

    async def stream(self, call: Call[In, Out], request: In) -> AsyncGenerator[Out, None]:
        async with aclosing(self._begin(call, request)) as replies:
            async for reply in replies:
                yield self._as_sent(call, reply)

    async def close(self) -> None:
        self._handlers = {}

    def _begin(self, call: Call[In, Out], request: In) -> Any:
        if not self._handlers:
            raise Unavailable(f"the {self.name} model is not loaded")
        request.check()
        return self._handlers[call](request)

    def _as_sent(self, call: Call[In, Out], reply: Out) -> Out:
        """Through its message, so that its numbers are rounded exactly as a server's are."""
        message = to_proto(reply, call.messages(MODEL_SERVICES[self.name])[1])
        return from_proto(message, call.response)
