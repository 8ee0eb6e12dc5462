"""The gateway's answer to each call. Both transports come here, with plain values."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from time import perf_counter
from typing import Any

from fairverse import api, deadline, mentions
from fairverse.augmentation import Policy, read_rewrites
from fairverse.bundle import REWRITES, VARIANTS, Bundle
from fairverse.errors import FairverseError, InvalidArgument
from fairverse.files import read_jsonl
from fairverse.prosody import scan, scheme
from fairverse.rpc import calls
from fairverse.rpc.calls import Call, In, Out
from fairverse.settings import Settings
from fairverse_gateway.backends import READY, Backends
from fairverse_gateway.metrics import NONE, Metrics
from fairverse_gateway.modes import Modes


class Gateway:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self._bundle, self._timeout = bundle, settings.timeout
        self._default_mode = api.Mode(settings.default_mode)
        rate = bundle.recipe["rate"] if settings.rate is None else settings.rate
        self._policy = Policy(bundle.detector, rate, bundle.recipe["seed"])
        self.backends, self.metrics = Backends(bundle, settings), Metrics()
        self._modes = Modes(
            self.backends, self._policy, read_rewrites(read_jsonl(bundle.path / REWRITES))
        )
        self._has_been_whole = False
        self.handlers: dict[Call[Any, Any], Callable[[Any], Awaitable[Any]]] = {
            calls.SUGGEST: self._suggest,
            calls.SCORE: self._score,
            calls.TRANSFER: self._transfer,
            calls.AUGMENT: self._augment,
            calls.SCAN: self._scan,
            calls.SAMPLE: lambda request: self.backends.retrieval.call(calls.SAMPLE, request),
            calls.SWAP: self._swap,
            calls.LIST_POETS: lambda request: self.backends.retrieval.call(
                calls.LIST_POETS, request
            ),
            calls.DESCRIBE_BUNDLE: self._describe,
        }

    async def handle(self, call: Call[In, Out], request: In) -> Out:
        mode = (
            (request.mode or self._default_mode)
            if isinstance(request, api.SuggestRequest)
            else NONE
        )
        started, code = perf_counter(), "INTERNAL"
        try:
            request.check()
            async with deadline.within(self._timeout):
                reply: Out = await self.handlers[call](request)
            code = "OK"
            return reply
        except FairverseError as error:
            code = error.code
            raise
        except asyncio.CancelledError:
            code = "CANCELLED"
            raise
        finally:
            self.metrics.record_request(call.name, mode, code, perf_counter() - started)

    async def readiness(self) -> tuple[bool, dict[str, str]]:
        """Once every service has been seen, retrieval alone is enough to go on answering."""
        states = await self.backends.states()
        self._has_been_whole |= all(state == READY for state in states.values())
        return self._has_been_whole and all(states[name] == READY for name in VARIANTS), states

    async def _suggest(self, request: api.SuggestRequest) -> api.SuggestResponse:
        mode = request.mode or self._default_mode
        found, degraded = await self._modes.suggest(request, mode)
        groups = self._bundle.detector.names(request.verse)
        reply = api.SuggestResponse(
            found, mode, mode.variant, groups, degraded, len(found) < request.k
        )
        self.metrics.record_suggestions(reply)
        return reply

    async def _score(self, request: api.TextsRequest) -> api.ScoreResponse:
        return api.ScoreResponse(await self.backends.score(request.texts))

    async def _transfer(self, request: api.TransferRequest) -> api.TransferResponse:
        return api.TransferResponse(await self.backends.transfer(request.texts, request.styles))

    async def _augment(self, request: api.AugmentRequest) -> api.AugmentResponse:
        policy, pairs = replace(self._policy, seed=request.seed), request.pairs
        scores = await self.backends.score([pair.next_verse for pair in pairs])
        picked = {
            pair
            for pair, score in zip(pairs, scores, strict=True)
            if policy.should_rewrite(pair, score.label)
        }
        found = await self.backends.replacements([pair.next_verse for pair in picked])
        return api.AugmentResponse(
            [policy.example(pair, pair in picked, found.get(pair.next_verse)) for pair in pairs]
        )

    async def _scan(self, request: api.TextsRequest) -> api.ScanResponse:
        texts = request.texts
        return await asyncio.to_thread(
            lambda: api.ScanResponse(list(map(scan, texts)), scheme(texts))
        )

    async def _swap(self, request: api.SwapRequest) -> api.SwapResponse:
        detector, name = self._bundle.detector, request.group.strip().lower()
        group = next((g for g in detector.groups if name in (g.name, g.plural.lower())), None)
        if group is None:
            raise InvalidArgument(
                f'group "{name[:60]}" is not in this bundle; /v1/bundle lists them'
            )
        found = detector.find(request.verse)
        first = [mention for mention in found if mention.group == found[0].group]
        verse = mentions.replace(request.verse, first, group.singular, group.plural)
        return api.SwapResponse(verse, verse != request.verse)

    async def _describe(self, _: api.Request) -> api.BundleInfo:
        bundle = self._bundle
        groups = [api.GroupInfo.of(group) for group in bundle.detector.groups]
        recipe = {**bundle.recipe, "rate": self._policy.rate}
        return api.BundleInfo(bundle.id, self._default_mode, groups, recipe, dict(bundle.figures))
