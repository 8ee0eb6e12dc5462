"""Serves the rewriters."""

from collections.abc import Sequence
from functools import partial

from fairverse import api
from fairverse.serving.batching import Batcher
from fairverse.serving.rpc.calls import TRANSFER
from fairverse.serving.rpc.model_server import serve_model
from fairverse.serving.rpc.server import Handlers
from fairverse.serving.settings import Settings
from fairverse.storage.bundle import Bundle
from fairverse.verse import prosody
from fairverse.verse.rewrite import Keep, Rewrite, chosen_styles
from fairverse_models.classifier import Classifier
from fairverse_styletransfer.transfer import Transfer

_Options = tuple[tuple[tuple[str, str], ...], float, int, Keep]
"""The styles, the strength, `n` and what to keep."""
_Job = tuple[str, _Options]

# In `_cost`: about 32 ordinary verses, and about one.
_BATCH_COST, _SLICE_COST = 1_800, 64


def _cost(job: _Job) -> int:
    """Decoding takes longer for each character and for each style."""
    text, (styles, *_) = job
    return (len(text) + 16) * len(styles)


def load(bundle: Bundle, settings: Settings) -> Handlers:
    classifier = Classifier(bundle.path / "sentiment", bundle.detector)
    model = Transfer(bundle.path / "styletransfer", classifier.score, bundle.detector)
    prosody.warm()
    # An added style loads the joint decoder, which its first request would otherwise wait for.
    warming = {style: values[0] for style, values in bundle.styles.items()}
    for style, value in (warming | {"sentiment": "positive", "diction": "archaic"}).items():
        model(["The bitter night has come"], {style: value})
    batcher = Batcher(
        partial(_transfer, model),
        size=_BATCH_COST,
        capacity=settings.queue,
        cost=_cost,
        slice_size=_SLICE_COST,
    )

    async def transfer(request: api.TransferRequest) -> api.TransferResponse:
        options = (
            tuple(chosen_styles(request.styles, bundle.styles).items()),
            request.strength,
            request.n,
            request.keep,
        )
        return api.TransferResponse(
            await batcher.submit([(text, options) for text in request.texts])
        )

    return {TRANSFER: transfer}


def _transfer(model: Transfer, jobs: Sequence[_Job]) -> list[Rewrite]:
    found: dict[_Job, Rewrite] = {}
    for options in {options: None for _, options in jobs}:
        styles, strength, n, keep = options
        batch = list({job: None for job in jobs if job[1] == options})
        found.update(
            zip(
                batch,
                model([text for text, _ in batch], dict(styles), strength, n, keep),
                strict=True,
            )
        )
    return [found[job] for job in jobs]


async def serve(settings: Settings) -> None:
    await serve_model("styletransfer", [TRANSFER], load, settings)
