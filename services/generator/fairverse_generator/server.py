"""Serves the generator."""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from fairverse import api
from fairverse.serving.batching import Batcher
from fairverse.serving.rpc.calls import GENERATE
from fairverse.serving.rpc.model_server import serve_model
from fairverse.serving.rpc.server import Handlers
from fairverse.serving.settings import GENERATOR, Settings
from fairverse.storage.bundle import Bundle
from fairverse.verse import prosody
from fairverse_generator.chat import KEY_VARIABLE, Chat
from fairverse_generator.endpoint import EndpointWriter
from fairverse_generator.writer import Writer

Rounds = Iterator[list[api.WrittenVerse]]

# `--queue` counts texts, and one request here costs as much as hundreds do elsewhere.
_TEXTS_A_REQUEST = 256


class _Source(Protocol):
    def write(self, request: api.GenerateRequest, stopped: Callable[[], bool]) -> Rounds: ...


def _capacity(settings: Settings) -> int:
    return max(settings.queue // _TEXTS_A_REQUEST, 1)


def _source(folder: Path, settings: Settings) -> _Source:
    if not settings.generator_url:
        return Writer(folder)
    key = os.environ.get(KEY_VARIABLE, "")
    # Half the time, so that a silent endpoint is named before the request's own deadline passes.
    chat = Chat(settings.generator_url, settings.generator_model, key, settings.timeout / 2)
    return EndpointWriter(folder, chat)


def load(bundle: Bundle, settings: Settings) -> Handlers:
    prosody.warm()
    source, capacity = _source(bundle.path / "generator", settings), _capacity(settings)
    # The embedded model fills the cores with one request; an endpoint batches many.
    workers = capacity if settings.generator_url else 1
    # Requests take turns a round at a time.
    turns = Batcher[Rounds, list[api.WrittenVerse] | None](
        lambda waiting: [next(rounds, None) for rounds in waiting], 1, capacity, workers=workers
    )

    async def generate(request: api.GenerateRequest) -> AsyncGenerator[api.GenerateResponse, None]:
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
    # The default pool is sized by the cores, and a thread that waits for an endpoint uses none.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_capacity(settings) + 1))
    await serve_model(GENERATOR, [GENERATE], load, settings)
