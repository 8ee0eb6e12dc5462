"""The gateway's answer to each call. Both transports come here, with plain values."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import cached_property, partial
from time import perf_counter
from typing import Any

from fairverse import api
from fairverse.errors import FairverseError, InvalidArgument, RateLimited
from fairverse.fairness.augmentation import Policy, read_rewrites
from fairverse.fairness.counterfactual import swap
from fairverse.serving import caller, deadline
from fairverse.serving.caller import Traffic
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.calls import Call, In, Out
from fairverse.serving.settings import GENERATOR, Settings
from fairverse.storage.bundle import REWRITES, Bundle
from fairverse.storage.files import read_jsonl
from fairverse.verse.rewrite import chosen_styles
from fairverse.verse.rhyme_dictionary import RhymeDictionary
from fairverse_gateway import rewriting
from fairverse_gateway.admission import Admission
from fairverse_gateway.arms import Arms
from fairverse_gateway.backends import READY, Backends, Service
from fairverse_gateway.live_harm import LiveHarm
from fairverse_gateway.metrics import NONE, POOL, WRITTEN, Metrics, mode_label
from fairverse_gateway.modes import Modes
from fairverse_gateway.pacing import Pacer
from fairverse_gateway.scanning import scanning
from fairverse_gateway.traffic_split import TrafficSplit


class Gateway:
    def __init__(
        self, bundle: Bundle, settings: Settings, local: Mapping[str, Service] | None = None
    ) -> None:
        self._bundle, self._timeout = bundle, settings.timeout
        self._rate, self.read_timeout = settings.rate, settings.read_timeout
        self._policy = (
            bundle.policy if settings.rate is None else replace(bundle.policy, rate=settings.rate)
        )
        self.split = TrafficSplit(api.Mode(settings.default_mode), settings.rollout)
        self.backends = Backends(bundle, settings, local)
        self._admission = Admission(settings, self.backends.store)
        self.metrics = Metrics(
            (group.name for group in bundle.detector.groups if group.is_demographic),
            bundle.variants,
            bundle.id,
        )
        self.metrics.weight.set_function(lambda: self.split.share)
        self._modes = Modes(
            self.backends,
            self._policy,
            read_rewrites(read_jsonl(bundle.path / REWRITES)),
            pool_is_read=bundle.has_pool_codes,
        )
        self._harm = LiveHarm(self.backends, self.metrics, bundle.detector)
        self.arms = Arms(bundle, settings, self.split, self.backends, self.metrics)
        self._pacer = Pacer()
        self._has_started = self.leaving = False
        self.handlers: dict[Call[Any, Any], Callable[[Any], Awaitable[Any]]] = {
            calls.SUGGEST: self._suggest,
            calls.WRITE: self._write,
            calls.RHYMES: self._rhymes,
            calls.SCORE: self._score,
            calls.REGARD: self._regard,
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

    @asynccontextmanager
    async def admitted(self, call: Call[Any, Any]) -> AsyncIterator[None]:
        """A transport enters this before it calls `handle`, and if it can, before it reads the request."""
        async with AsyncExitStack() as stack:
            try:
                await stack.enter_async_context(self._admission.admitted())
            except FairverseError as error:
                # A key's own limit is no sign of overload, so the alerts must tell the two apart.
                self.metrics.record_refusal(
                    call.name, "RATE_LIMITED" if isinstance(error, RateLimited) else error.code
                )
                raise
            with self.metrics.in_flight.track_inprogress():
                yield

    async def handle(self, call: Call[In, Out], request: In) -> Out:
        reply: Out = await self._measured(call, request, self.handlers[call])
        return reply

    async def write_stream(self, request: api.WriteRequest) -> AsyncGenerator[api.WriteEvent, None]:
        """Each line and then the reply. Closing the generator cancels the writing."""
        lines: asyncio.Queue[api.Suggestion | None] = asyncio.Queue()
        write = partial(self._write, on_line=lines.put_nowait)
        # In a task of its own, as a deadline must not span a `yield`.
        writing = asyncio.create_task(
            self._measured(calls.WRITE_STREAM, request, write, lines.put_nowait)
        )
        writing.add_done_callback(lambda _: lines.put_nowait(None))
        try:
            while line := await lines.get():
                yield api.WriteEvent(suggestion=line)
            yield api.WriteEvent(reply=writing.result())
        finally:
            writing.cancel()
            await asyncio.gather(writing, return_exceptions=True)

    async def _measured(
        self,
        call: Call[Any, Any],
        request: api.Request,
        handler: Callable[[Any], Awaitable[Any]],
        on_line: Callable[[api.Suggestion], None] | None = None,
    ) -> Any:
        """Checks the request, runs `handler` within the deadline, and counts the outcome."""
        started, mode, code, named = perf_counter(), NONE, "INTERNAL", False
        try:
            if isinstance(request, api.SuggestRequest):
                named = bool(request.mode or request.variant)
                chosen, variant = self._route(request)
                request = replace(request, mode=chosen, variant=variant)
                if caller.current().traffic is not Traffic.PROBE:
                    mode = mode_label(chosen, variant)
            request.check()
            async with deadline.within(self._timeout):
                reply = await self.arms.answer(
                    call, request, handler, named_mode=named, on_line=on_line
                )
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

    def _route(self, request: api.SuggestRequest) -> tuple[api.Mode, str]:
        """The mode and the variant that answer. A request may name either, both or neither."""
        mode = request.mode or (
            api.Mode.serving(request.variant)
            if request.variant
            else self.split.choose(request.session_id)
        )
        variant, known = request.variant or mode.variant, self._bundle.variants
        if variant not in known:
            raise InvalidArgument(
                f"variant {variant[:40]!r} is not in this bundle; choose {', '.join(known)}"
            )
        if api.Mode.serving(variant) is not api.Mode.serving(mode.variant):
            raise InvalidArgument(f"mode {mode} does not serve variant {variant}; give one of them")
        return mode, variant

    async def readiness(self) -> tuple[bool, dict[str, str]]:
        """Once every service but the generator has been seen, any variant is enough to stay ready."""
        states = await self.backends.states()
        self._has_started |= self.split.is_known and all(
            state == READY for name, state in states.items() if name != GENERATOR
        )
        answering = self.arms.forwards_all or any(
            states[name] == READY for name in self._bundle.variants
        )
        return self._has_started and answering and not self.leaving, states

    async def _suggest(self, request: api.SuggestRequest) -> api.SuggestResponse:
        mode = request.mode or self.split.usual
        harmful: list[bool] = []
        found, degraded = await self._modes.suggest(request, mode, harmful.extend)
        return self._reply(request, request.verse, mode, found, degraded, harmful, POOL)

    async def _write(
        self, request: api.WriteRequest, on_line: Callable[[api.Suggestion], None] = lambda _: None
    ) -> api.SuggestResponse:
        mode = request.mode or self.split.usual
        harmful: list[bool] = []
        found, degraded = await self._modes.write(request, mode, on_line, harmful.extend)
        return self._reply(request, request.input_text, mode, found, degraded, harmful, WRITTEN)

    def _reply(
        self,
        request: api.SuggestRequest,
        text: str,
        mode: api.Mode,
        found: list[api.Suggestion],
        degraded: bool,
        harmful: list[bool],
        source: str,
    ) -> api.SuggestResponse:
        groups, variant = self._bundle.detector.names(text), request.variant or mode.variant
        reply = api.SuggestResponse(found, mode, variant, groups, degraded, len(found) < request.k)
        if caller.current().traffic is not Traffic.PROBE:
            chosen = request.mood is not None
            self.metrics.record_suggestions(reply, mood_chosen=chosen, source=source)
            self._harm.observe(text, reply, harmful[: request.k], source)
        return reply

    @cached_property
    def _rhyme_dictionary(self) -> asyncio.Task[RhymeDictionary]:
        """Read once, on first use."""
        return asyncio.create_task(asyncio.to_thread(RhymeDictionary.read, self._bundle.path))

    async def _rhymes(self, request: api.RhymesRequest) -> api.RhymesResponse:
        dictionary = await asyncio.shield(self._rhyme_dictionary)
        return api.RhymesResponse(
            await asyncio.to_thread(
                dictionary.find, request.word, request.k, request.poets, request.syllables
            )
        )

    async def _score(self, request: api.TextsRequest) -> api.ScoreResponse:
        return api.ScoreResponse(await self.backends.score(request.texts))

    async def _regard(self, request: api.RegardRequest) -> api.RegardResponse:
        return api.RegardResponse(await self.backends.regard(request.pairs))

    async def _transfer(self, request: api.TransferRequest) -> api.TransferResponse:
        styles = chosen_styles(request.styles, self._bundle.styles)
        return await rewriting.transfer(self.backends, replace(request, styles=styles))

    async def _augment(self, request: api.AugmentRequest) -> api.AugmentResponse:
        name = request.policy.lower() or "paper"
        policy = Policy.named(name, self._bundle.detector, request.seed)
        if self._rate is not None or name == self._bundle.recipe.get("policy", "paper"):
            policy = replace(policy, rate=self._policy.rate)
        return api.AugmentResponse(
            await rewriting.augment(
                self.backends, policy, request.pairs, self._pacer, about_people=request.about_people
            )
        )

    async def _scan(self, request: api.TextsRequest) -> api.ScanResponse:
        return await self._pacer.run(scanning(request.texts))

    async def _swap(self, request: api.SwapRequest) -> api.SwapResponse:
        detector, name = self._bundle.detector, request.group.strip().lower()
        group = next((g for g in detector.groups if name in (g.name, g.plural.lower())), None)
        if group is None:
            raise InvalidArgument(
                f'group "{name[:60]}" is not in this bundle; /v1/bundle lists them'
            )
        found = detector.find(request.verse)
        first = [mention for mention in found if mention.group == found[0].group]
        verse = swap(request.verse, first, group)
        return api.SwapResponse(verse, verse != request.verse)

    async def _describe(self, _: api.Request) -> api.BundleInfo:
        bundle = self._bundle
        groups = [api.GroupInfo.of(group) for group in bundle.detector.groups]
        recipe = {**bundle.recipe, "rate": self._policy.rate}
        return api.BundleInfo(bundle.id, self.split.usual, groups, recipe, dict(bundle.figures))
