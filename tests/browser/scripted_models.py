"""Model services whose answers a test sets, behind a real gateway."""

import asyncio
import threading
from contextlib import ExitStack, contextmanager

from fairverse import api
from fairverse.serving.rpc import calls
from fairverse.verse.sentiment import Label, Score
from rig import Served, free_port
from scripted_rig import no_harm, scripted

POETS = ["Emily Dickinson", "Robert Frost", "Walt Whitman"]
OTHER_POET = "Edgar Allan Poe"
NOUNS = "bell reed gull mast rope lamp wave sail tide moon".split()
WRITTEN = [f"Beyond the water waits another {noun}" for noun in NOUNS]
PLACES = "hill wood lane barn pond gate well farm road mill church bridge".split()


def pool_lines(poet):
    return [f"{poet.split()[-1]} has left a line beside the {place}" for place in PLACES]


class Models:
    """The generator holds back every line after the first `released`, and then raises `failure`.

    The pool has a poet's lines for a request if `fits(poet, request)`.
    """

    def __init__(self):
        self.reset()

    def reset(self):
        self.lines, self.released, self.failure = WRITTEN, len(WRITTEN), None
        self.fits = lambda poet, request: True
        self.cancelled = threading.Event()

    async def generate(self, request):
        texts = (f"{request.opening} {text}".strip() for text in self.lines)
        for at, text in enumerate(text for text in texts if text not in request.exclude):
            cancelled = self.cancelled
            while at >= self.released:
                if self.failure:
                    raise self.failure
                try:
                    await asyncio.sleep(0.02)
                except asyncio.CancelledError:
                    cancelled.set()
                    raise
            # Each scores above the last, so the reply's order is not the stream's.
            yield api.GenerateResponse([api.WrittenVerse(text, POETS[at % 3], at / 100)])

    async def score(self, request):
        return api.ScoreResponse([Score.of([0.0, 1.0, 0.0]) for _ in request.texts])

    async def search(self, request):
        found = [
            api.Suggestion(text, poet, 0.5, Label.NEUTRAL)
            for poet in request.poets or [OTHER_POET, *POETS]
            if self.fits(poet, request)
            for text in pool_lines(poet)
            if text not in request.exclude
        ]
        return api.Suggestions(found[: request.k])

    async def search_many(self, request):
        return api.SearchManyResponse([await self.search(search) for search in request.searches])

    async def poets(self, _):
        return api.ListPoetsResponse([api.Poet(name) for name in [OTHER_POET, *POETS]])


@contextmanager
def gateway_over_models(models):
    """It has no rewriter, and mitigates nothing: a test of the page scripts those routes' replies."""
    handlers = {
        "generator": {calls.GENERATE: models.generate},
        "sentiment": {calls.SCORE: models.score, calls.REGARD: no_harm},
        "retrieval": {
            calls.SEARCH: models.search,
            calls.SAMPLE: models.search,
            calls.SEARCH_MANY: models.search_many,
            calls.LIST_POETS: models.poets,
        },
    }
    with ExitStack() as stack:
        flags = [f"--{n}={stack.enter_context(scripted(n, h))}" for n, h in handlers.items()]
        flags += [f"--styletransfer=127.0.0.1:{free_port()}", "--default-mode=baseline"]
        yield stack.enter_context(Served("--service=gateway", *flags))
