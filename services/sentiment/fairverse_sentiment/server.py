"""Serves the sentiment classifier and the regard model."""

from fairverse import api
from fairverse.fairness.augmentation import Pair
from fairverse.serving.batching import Batcher
from fairverse.serving.host import threads
from fairverse.serving.rpc.calls import REGARD, SCORE
from fairverse.serving.rpc.model_server import serve_model
from fairverse.serving.rpc.server import Handlers
from fairverse.serving.settings import Settings
from fairverse.storage.bundle import Bundle
from fairverse_models.classifier import Classifier
from fairverse_models.regard.model import RegardModel
from fairverse_models.runtime import MAX_TOKENS

_BATCH_TOKENS = 2_048


def _tokens(text: str) -> int:
    """Estimates a text's tokens for the batch budget, without tokenizing it."""
    return min(len(text) // 4 + 2, MAX_TOKENS)


def load(bundle: Bundle, settings: Settings) -> Handlers:
    classifier = Classifier(bundle.path / "sentiment", bundle.detector)
    classifier.score(["The women sang"])
    batcher = Batcher(
        classifier.score,
        size=_BATCH_TOKENS,
        capacity=settings.queue,
        cost=_tokens,
        workers=threads(),
    )
    model = RegardModel(bundle.regard)
    model([Pair("The women sang", "and the men")])
    pairs = Batcher(
        model,
        size=_BATCH_TOKENS,
        capacity=settings.queue,
        cost=lambda pair: _tokens(pair.verse) + _tokens(pair.next_verse),
        workers=threads(),
    )

    async def score(request: api.TextsRequest) -> api.ScoreResponse:
        return api.ScoreResponse(await batcher.submit(request.texts))

    async def regard(request: api.RegardRequest) -> api.RegardResponse:
        return api.RegardResponse(await pairs.submit(request.pairs))

    return {SCORE: score, REGARD: regard}


async def serve(settings: Settings) -> None:
    await serve_model("sentiment", [SCORE, REGARD], load, settings)
