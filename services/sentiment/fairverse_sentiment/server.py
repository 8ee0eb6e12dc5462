"""Serves the classifier."""

from fairverse import api
from fairverse.batching import Batcher
from fairverse.bundle import Bundle
from fairverse.rpc.calls import SCORE
from fairverse.rpc.model_server import serve_model
from fairverse.rpc.server import Handlers
from fairverse.settings import Settings
from fairverse_models.classifier import Classifier


def load(bundle: Bundle, settings: Settings) -> Handlers:
    classifier = Classifier(bundle.path / "sentiment", bundle.detector)
    classifier.score(["The women sang"])
    batcher = Batcher(classifier.score, size=256, capacity=settings.queue)

    async def score(request: api.TextsRequest) -> api.ScoreResponse:
        return api.ScoreResponse(await batcher.submit(request.texts))

    return {SCORE: score}


async def serve(settings: Settings) -> None:
    await serve_model("sentiment", [SCORE], load, settings)
