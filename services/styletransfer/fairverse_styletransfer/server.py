"""Serves the rewriter."""

from collections.abc import Sequence
from dataclasses import replace

from fairverse import api
from fairverse.batching import Batcher
from fairverse.bundle import Bundle
from fairverse.rewrite import Rewrite, Trace, chosen_styles
from fairverse.rpc.calls import TRANSFER
from fairverse.rpc.model_server import serve_model
from fairverse.rpc.server import Handlers
from fairverse.sentiment import Label
from fairverse.settings import Settings
from fairverse_models.classifier import Classifier
from fairverse_styletransfer.diction import change_diction
from fairverse_styletransfer.rewriter import Rewriter

_Job = tuple[str, dict[str, str]]


def load(bundle: Bundle, settings: Settings) -> Handlers:
    critic = Classifier(bundle.path / "sentiment", bundle.detector)
    rewriter = Rewriter(bundle.path / "styletransfer", critic.score, bundle.detector)
    rewriter.rewrite(["The bitter night is dead"], Label.POSITIVE)
    batcher = Batcher[_Job, Rewrite](
        lambda jobs: _transfer(rewriter, jobs), size=32, capacity=settings.queue
    )

    async def transfer(request: api.TransferRequest) -> api.TransferResponse:
        styles = chosen_styles(request.styles)
        return api.TransferResponse(
            await batcher.submit([(text, styles) for text in request.texts])
        )

    return {TRANSFER: transfer}


def _transfer(rewriter: Rewriter, jobs: Sequence[_Job]) -> list[Rewrite]:
    results = [Rewrite(text, False, Trace(text)) for text, _ in jobs]
    for target in Label:
        asked = [at for at, (_, styles) in enumerate(jobs) if styles.get("sentiment") == target]
        if asked:
            for at, rewrite in zip(
                asked, rewriter.rewrite([jobs[at][0] for at in asked], target), strict=True
            ):
                results[at] = rewrite
    return [
        _then(result, change_diction(result.text, styles["diction"]))
        if "diction" in styles
        else result
        for result, (_, styles) in zip(results, jobs, strict=True)
    ]


def _then(first: Rewrite, second: Rewrite) -> Rewrite:
    if not first.changed:
        return second
    deleted = first.trace.deleted + second.trace.deleted
    retrieved = first.trace.retrieved + second.trace.retrieved
    return Rewrite(second.text, True, replace(first.trace, deleted=deleted, retrieved=retrieved))


async def serve(settings: Settings) -> None:
    await serve_model("styletransfer", [TRANSFER], load, settings)
