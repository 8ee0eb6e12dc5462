"""Serves the generator."""

import threading
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Protocol

from fairverse import api
from fairverse.serving.batching import Batcher
from fairverse.serving.rpc.calls import GENERATE
from fairverse.serving.rpc.model_server import serve_model
from fairverse.serving.rpc.server import Handlers
from fairverse.serving.settings import GENERATOR, Settings
from fairverse.storage.bundle import Bundle
from fairverse.verse import prosody
from fairverse_generator.writer import Writer

Rounds = Iterator[list[api.WrittenVerse]]

# `--queue` counts texts, and one request here costs as much as hundreds do elsewhere.
_TEXTS_A_REQUEST = 256


class _Source(Protocol):
    def write(self, request: api.GenerateRequest, stopped: Callable[[], bool]) -> Rounds: ...


def load(bundle: Bundle, settings: Settings) -> Handlers:
    prosody.warm()
    capacity = max(settings.queue // _TEXTS_A_REQUEST, 1)
    source: _Source = Writer(bundle.path / "generator")
    workers = 1
    # Requests take turns a round at a time.
    turns = Batcher[Rounds, list[api.WrittenVerse] | None](
        lambda waiting: [next(rounds, None) for rounds in waiting], 1, capacity, workers=workers
    )

    async def generate(request: api.GenerateRequest) -> AsyncIterator[api.GenerateResponse]:
        has_left = threading.Event()
        rounds, written = source.write(request, has_left.is_set), 0
        try:
            while written < request.k and (verses := (await turns.submit([rounds]))[0]):
                written += len(verses)
                yield api.GenerateResponse(verses)
        finally:
            has_left.set()

    return {GENERATE: generate}


async def serve(settings: Settings) -> None:
    await serve_model(GENERATOR, [GENERATE], load, settings)
