"""Serves the towers and the pool."""

from fairverse import api
from fairverse.serving.batching import Batcher
from fairverse.serving.host import threads
from fairverse.serving.rpc.calls import LIST_POETS, SAMPLE, SEARCH, SEARCH_MANY
from fairverse.serving.rpc.model_server import serve_model
from fairverse.serving.rpc.server import Handlers
from fairverse.serving.settings import Settings
from fairverse.storage.bundle import Bundle
from fairverse.verse import prosody
from fairverse_retrieval.retriever import Retriever


def load(bundle: Bundle, settings: Settings) -> Handlers:
    variants = settings.variant.split(",") if settings.variant else bundle.variants
    retriever = Retriever(bundle.path / "retrieval", variants, bundle.detector, bundle.regard)
    prosody.warm()
    retriever.search([api.SearchRequest("The women sang", variant=variants[0])])
    searches = Batcher(retriever.search, size=32, capacity=settings.queue, workers=threads())
    samples = Batcher[api.SampleRequest, list[api.Suggestion]](
        lambda requests: [retriever.sample(request) for request in requests],
        size=1,
        capacity=settings.queue,
    )

    async def search(request: api.SearchRequest) -> api.Suggestions:
        return api.Suggestions(*await searches.submit([request]))

    async def search_many(request: api.SearchManyRequest) -> api.SearchManyResponse:
        found = await searches.submit(request.searches)
        return api.SearchManyResponse(list(map(api.Suggestions, found)))

    async def sample(request: api.SampleRequest) -> api.Suggestions:
        return api.Suggestions(*await samples.submit([request]))

    async def list_poets(_: api.Request) -> api.ListPoetsResponse:
        return api.ListPoetsResponse([api.Poet(name) for name in retriever.poets])

    return {SEARCH: search, SEARCH_MANY: search_many, SAMPLE: sample, LIST_POETS: list_poets}


async def serve(settings: Settings) -> None:
    await serve_model("retrieval", [SEARCH, SEARCH_MANY, SAMPLE, LIST_POETS], load, settings)
