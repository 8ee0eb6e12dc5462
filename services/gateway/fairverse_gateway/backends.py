"""The model services behind the gateway, with the cache in front of them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, cast
from urllib.parse import urlencode

from fairverse import api
from fairverse.errors import FairverseError
from fairverse.fairness.augmentation import Replacement, replacement
from fairverse.serving import deadline
from fairverse.serving.limits import MAX_TEXT_CHARS
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.channel import ModelService
from fairverse.serving.rpc.wire import adapter
from fairverse.serving.settings import Settings
from fairverse.storage.bundle import VARIANTS, Bundle
from fairverse.verse.rewrite import DEFAULT_STRENGTH, Rewrite, chosen_styles
from fairverse.verse.sentiment import Label, Score
from fairverse_gateway.cache import LocalCache, RedisCache, Value, through
from fairverse_gateway.request_batching import RequestBatcher
from fairverse_gateway.single_flight import SingleFlight

READY = "ready"


class Backends:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        def connect(name: str, address: str) -> ModelService:
            return ModelService(name, address, bundle.model_id(name), settings.mtls)

        self.store = RedisCache(settings.redis) if settings.redis else LocalCache()
        self._caching, self._flights, self._styles = settings.cache, SingleFlight(), bundle.styles
        self._sentiment = connect("sentiment", settings.sentiment)
        self._styletransfer = connect("styletransfer", settings.styletransfer)
        self.retrieval = connect("retrieval", settings.retrieval)
        self._services = {
            "sentiment": self._sentiment,
            "styletransfer": self._styletransfer,
            "baseline": self.retrieval,
            "augmented": connect("retrieval", settings.retrieval_augmented or settings.retrieval),
        }
        self._scores = RequestBatcher(partial(_score, self._sentiment))
        self._searches = {
            name: RequestBatcher(partial(_search, self._services[name])) for name in VARIANTS
        }

    async def search(self, request: api.SearchRequest) -> list[api.Suggestion]:
        scope = f"search:{self.retrieval.model_id}"
        (found,) = await self._flights.share(scope, [request], self._searches[request.variant])
        return found.suggestions

    async def score(self, texts: Sequence[str]) -> list[Score]:
        return await self._answers(f"score:{self._sentiment.model_id}", Score, texts, self._scores)

    async def transfer(
        self,
        texts: Sequence[str],
        styles: Mapping[str, str],
        strength: float = DEFAULT_STRENGTH,
        n: int = 1,
    ) -> list[Rewrite]:
        chosen = chosen_styles(styles, self._styles)

        async def compute(missing: tuple[str, ...]) -> list[Rewrite]:
            request = api.TransferRequest(missing, chosen, strength, n)
            return (await self._styletransfer.call(calls.TRANSFER, request)).results

        scope = f"transfer:{self._styletransfer.model_id}:{urlencode(chosen)}:{strength}:{n}"
        return await self._answers(scope, Rewrite, texts, compute)

    async def _answers(
        self,
        scope: str,
        kind: type[Value],
        texts: Sequence[str],
        compute: Callable[[tuple[str, ...]], Awaitable[Sequence[Value]]],
    ) -> list[Value]:
        shared = partial(self._flights.share, scope, compute=compute)
        return await (
            through(self.store, scope, adapter(cast(Any, kind)), texts, shared)
            if self._caching
            else shared(texts)
        )

    async def replacements(
        self, verses: Sequence[str], target: Label = Label.POSITIVE
    ) -> dict[str, Replacement]:
        """The rewrites that worked, by the verse that each replaces."""
        rewrites = zip(verses, await self.transfer(verses, {"sentiment": target}), strict=True)
        changed = {
            verse: r.text for verse, r in rewrites if r.changed and len(r.text) <= MAX_TEXT_CHARS
        }
        scores = await self.score(list(changed.values()))
        return {
            verse: found
            for (verse, text), score in zip(changed.items(), scores, strict=True)
            if (found := replacement(verse, text, score.label))
        }

    async def states(self) -> dict[str, str]:
        """For each service and each variant of retrieval, `READY` or what is wrong with it."""

        async def state(service: ModelService) -> str:
            try:
                async with deadline.within(2):
                    await service.call(calls.DESCRIBE_MODEL, api.Request())
            except FairverseError as error:
                return str(error)
            return READY

        found = await asyncio.gather(*map(state, self._services.values()))
        return dict(zip(self._services, found, strict=True))

    async def close(self) -> None:
        await asyncio.gather(
            self.store.close(), *(service.close() for service in self._services.values())
        )


async def _score(service: ModelService, texts: Sequence[str]) -> list[Score]:
    return (await service.call(calls.SCORE, api.TextsRequest(tuple(texts)))).scores


async def _search(
    service: ModelService, searches: Sequence[api.SearchRequest]
) -> list[api.Suggestions]:
    if len(searches) == 1:
        return [await service.call(calls.SEARCH, searches[0])]
    return (await service.call(calls.SEARCH_MANY, api.SearchManyRequest(tuple(searches)))).results
