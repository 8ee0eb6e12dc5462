"""The model services behind the gateway, with the cache in front of them."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any, Protocol, cast
from urllib.parse import urlencode

from fairverse import api
from fairverse.errors import FairverseError
from fairverse.fairness.augmentation import Pair, Replacement, replacement
from fairverse.fairness.regard import Regard
from fairverse.serving import deadline
from fairverse.serving.limits import MAX_ITEMS, MAX_TEXT_CHARS
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.calls import Call, In, Out
from fairverse.serving.rpc.channel import ModelService
from fairverse.serving.rpc.wire import adapter
from fairverse.serving.settings import GENERATOR, Settings
from fairverse.storage.bundle import Bundle
from fairverse.verse.rewrite import DEFAULT_STRENGTH, KEEP_NOTHING, Keep, Rewrite, chosen_styles
from fairverse.verse.sentiment import Label, Score
from fairverse_gateway.cache import LocalCache, RedisCache, Value, through
from fairverse_gateway.request_batching import RequestBatcher
from fairverse_gateway.single_flight import SingleFlight

READY = "ready"
_SECONDS_TO_DESCRIBE = 2.0
# Readiness does not depend on the generator, so a readiness probe must not wait long for it.
_SECONDS_TO_DESCRIBE_GENERATOR = 0.5


class Service(Protocol):
    """A model service, over gRPC or in this process."""

    model_id: str

    async def call(self, call: Call[In, Out], request: In) -> Out: ...

    def stream(self, call: Call[In, Out], request: In) -> AsyncGenerator[Out, None]: ...

    async def close(self) -> None: ...


class Backends:
    def __init__(
        self, bundle: Bundle, settings: Settings, local: Mapping[str, Service] | None = None
    ) -> None:
        """`local` services, by name, take the place of those at the settings' addresses."""

        def connect(name: str, address: str) -> Service:
            if local:
                return local[name]
            return ModelService(name, address, bundle.model_id(name), settings.mtls)

        self.store = (
            RedisCache(settings.redis, settings.in_flight) if settings.redis else LocalCache()
        )
        self._caching, self._single_flight, self._styles = (
            settings.cache,
            SingleFlight(),
            bundle.styles,
        )
        self._sentiment = connect("sentiment", settings.sentiment)
        self._styletransfer = connect("styletransfer", settings.styletransfer)
        self.retrieval = connect("retrieval", settings.retrieval)
        self._bundle, self._generator = bundle, connect(GENERATOR, settings.generator)
        apart = {api.Mode.AUGMENTED.variant: settings.retrieval_augmented}
        variants = {
            name: connect("retrieval", address) if (address := apart.get(name)) else self.retrieval
            for name in bundle.variants
        }
        self._services = {
            "sentiment": self._sentiment,
            "styletransfer": self._styletransfer,
            **variants,
            GENERATOR: self._generator,
        }
        self._scores = RequestBatcher(partial(_score, self._sentiment))
        self._regards = RequestBatcher(partial(_regard, self._sentiment))
        self._searches = {
            name: RequestBatcher(partial(_search, service), _bytes_of)
            for name, service in variants.items()
        }

    async def write(
        self, request: api.GenerateRequest
    ) -> AsyncGenerator[list[api.Suggestion], None]:
        """The generator's batches, labelled. Closing this cancels the generator's call."""
        self._bundle.check_can_write()
        async with aclosing(self._generator.stream(calls.GENERATE, request)) as batches:
            async for batch in batches:
                verses = [verse for verse in batch.verses if len(verse.text) <= MAX_TEXT_CHARS]
                scores = await self.score([verse.text for verse in verses])
                yield [
                    api.Suggestion(verse.text, verse.poet, verse.score, score.label, verse.rhyme)
                    for verse, score in zip(verses, scores, strict=True)
                ]

    async def search(self, request: api.SearchRequest) -> list[api.Suggestion]:
        scope = f"search:{self.retrieval.model_id}"
        (found,) = await self._single_flight.share(
            scope, [request], self._searches[request.variant]
        )
        return found.suggestions

    async def score(self, texts: Sequence[str]) -> list[Score]:
        return await self._cached(f"score:{self._sentiment.model_id}", Score, texts, self._scores)

    async def regard(self, pairs: Sequence[Pair]) -> list[Regard]:
        """Not cached here: the service remembers each line, which serves every pair that has it."""
        found: list[Regard] = []
        for start in range(0, len(pairs), MAX_ITEMS):
            found += await self._regards(pairs[start : start + MAX_ITEMS])
        return found

    async def transfer(
        self,
        texts: Sequence[str],
        styles: Mapping[str, str],
        strength: float = DEFAULT_STRENGTH,
        n: int = 1,
        keep: Keep = KEEP_NOTHING,
    ) -> list[Rewrite]:
        chosen = chosen_styles(styles, self._styles)

        async def compute(missing: tuple[str, ...]) -> list[Rewrite]:
            request = api.TransferRequest(missing, chosen, strength, n, keep.rhyme, keep.syllables)
            return (await self._styletransfer.call(calls.TRANSFER, request)).results

        scope = f"transfer:{self._styletransfer.model_id}:{urlencode(chosen)}:{strength}:{n}"
        scope += ":rhyme" * keep.rhyme + ":syllables" * keep.syllables
        return await self._cached(scope, Rewrite, texts, compute)

    async def _cached(
        self,
        scope: str,
        kind: type[Value],
        texts: Sequence[str],
        compute: Callable[[tuple[str, ...]], Awaitable[Sequence[Value]]],
    ) -> list[Value]:
        shared = partial(self._single_flight.share, scope, compute=compute)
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

        async def state(service: Service) -> str:
            seconds = _SECONDS_TO_DESCRIBE
            try:
                if service is self._generator:
                    self._bundle.check_can_write()
                    seconds = _SECONDS_TO_DESCRIBE_GENERATOR
                async with deadline.within(seconds):
                    await service.call(calls.DESCRIBE_MODEL, api.Request())
            except FairverseError as error:
                return str(error)
            return READY

        found = await asyncio.gather(*map(state, self._services.values()))
        return dict(zip(self._services, found, strict=True))

    async def close(self) -> None:
        services = {self.retrieval, *self._services.values()}
        await asyncio.gather(self.store.close(), *(service.close() for service in services))


async def _score(service: Service, texts: Sequence[str]) -> list[Score]:
    return (await service.call(calls.SCORE, api.TextsRequest(tuple(texts)))).scores


async def _regard(service: Service, pairs: Sequence[Pair]) -> list[Regard]:
    return (await service.call(calls.REGARD, api.RegardRequest(tuple(pairs)))).results


def _bytes_of(search: api.SearchRequest) -> int:
    """At most, on the wire: four for a character, and a few for each field."""
    texts = (search.verse, search.rhyme_with, *search.context, *search.exclude, *search.poets)
    return 4 * sum(map(len, texts)) + 8 * len(texts)


async def _search(service: Service, searches: Sequence[api.SearchRequest]) -> list[api.Suggestions]:
    if len(searches) == 1:
        return [await service.call(calls.SEARCH, searches[0])]
    return (await service.call(calls.SEARCH_MANY, api.SearchManyRequest(tuple(searches)))).results
