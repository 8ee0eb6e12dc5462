"""Serves the towers and the pool."""

from fairverse import api
from fairverse.batching import Batcher
from fairverse.bundle import VARIANTS, Bundle
from fairverse.rpc.calls import LIST_POETS, SAMPLE, SEARCH
from fairverse.rpc.model_server import serve_model
from fairverse.rpc.server import Handlers
from fairverse.settings import Settings
from fairverse_retrieval.retriever import Retriever


def load(bundle: Bundle, settings: Settings) -> Handlers:
    variants = [settings.variant] if settings.variant else VARIANTS
    retriever = Retriever(bundle.path / "retrieval", variants, bundle.detector)
    retriever.search([api.SearchRequest("The women sang", variant=variants[0])])
    searches = Batcher(retriever.search, size=32, capacity=settings.queue)
    samples = Batcher[api.SampleRequest, list[api.Suggestion]](
        lambda requests: [retriever.sample(request) for request in requests],
        size=1,
        capacity=settings.queue,
    )

    async def search(request: api.SearchRequest) -> api.Suggestions:
        return api.Suggestions(*await searches.submit([request]))

    async def sample(request: api.SampleRequest) -> api.Suggestions:
        return api.Suggestions(*await samples.submit([request]))

    async def list_poets(_: api.Request) -> api.ListPoetsResponse:
        return api.ListPoetsResponse([api.Poet(name) for name in retriever.poets])

    return {SEARCH: search, SAMPLE: sample, LIST_POETS: list_poets}


async def serve(settings: Settings) -> None:
    await serve_model("retrieval", [SEARCH, SAMPLE, LIST_POETS], load, settings)
