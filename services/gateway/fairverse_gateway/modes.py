"""What each mode does, and how `Suggest` and `Write` gather `k` verses under it."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import fields, replace
from typing import Any, NamedTuple

from fairverse import api
from fairverse.api import Mode, Suggestion
from fairverse.errors import DeadlineExceeded, Overloaded, Unavailable
from fairverse.fairness.augmentation import Policy, Replacement
from fairverse.fairness.regard import Stance
from fairverse.fairness.slurs import slurs_in
from fairverse.serving import deadline
from fairverse.serving.limits import DEFAULT_K, MAX_ITEMS
from fairverse.verse.constraints import Distinct
from fairverse.verse.prosody import Rhyme
from fairverse.verse.text import fingerprint, plain, words
from fairverse_gateway.backends import Backends
from fairverse_gateway.mitigation import Mitigation, Replace, drop
from fairverse_gateway.steering import steered
from fairverse_gateway.subject import Subject, find_subject

_SECONDS_FOR_REWRITES, _SECONDS_FOR_EACH = 10.0, 0.5
_SECONDS_TO_REPLY = 1.0
_WRITE_ROUNDS = 3
_SPARE_VERSES = 6

_OnHarm = Callable[[Sequence[bool]], None]
"""Is told, for each candidate after a line about people, whether it was harmful."""


class _Strategy(NamedTuple):
    """What becomes of the verses that the augmentation rule picks, by source. None offers them."""

    pool: Replace | None
    written: Replace | None


class Modes:
    def __init__(
        self,
        backends: Backends,
        policy: Policy,
        stored: Mapping[str, Replacement],
        *,
        pool_is_read: bool = False,
    ) -> None:
        """`pool_is_read`: retrieval has the regard model's code for every verse."""
        self._pool_is_read = pool_is_read
        self._backends, self._policy, self._stored = backends, policy, stored
        self._strategies = {
            Mode.BASELINE: _Strategy(pool=None, written=None),
            # Its mitigation is in the towers, which take no part in writing.
            Mode.AUGMENTED: _Strategy(pool=None, written=drop),
            Mode.LAZY: _Strategy(pool=self._on_demand, written=self._on_demand),
            Mode.PRECOMPUTED: _Strategy(pool=self._precomputed, written=self._on_demand),
        }

    async def _precomputed(self, _: Sequence[str]) -> Mapping[str, Replacement]:
        return self._stored

    async def _on_demand(self, verses: Sequence[str]) -> Mapping[str, Replacement]:
        # A rewriter that hangs must leave time to answer without it.
        timeout = _SECONDS_FOR_REWRITES + _SECONDS_FOR_EACH * len(verses)
        async with deadline.within(min(timeout, 0.8 * (deadline.remaining() or timeout))):
            return await self._backends.replacements(verses, self._policy.target)

    async def suggest(
        self, request: api.SuggestRequest, mode: Mode, on_harm: _OnHarm = lambda _: None
    ) -> tuple[list[Suggestion], bool]:
        """The suggestions, and whether they are degraded.

        It walks down the ranking, checking and rewriting only as many verses as are still needed.
        """
        variant = request.variant or mode.variant
        search = api.SearchRequest(**_fields_of(api.NextVerseRequest, request), variant=variant)
        if mode is Mode.BASELINE:
            return await self._backends.search(search), False
        replacements = self._strategies[mode].pool
        depth = min(request.k * 3 // 2 + 5 if replacements else request.k, api.MAX_SEARCH_DEPTH)
        subject, search, ranked = await self._first_search(replace(search, k=depth))
        mitigation = Mitigation(
            self._backends,
            self._policy,
            subject,
            request,
            replacements,
            screened=True,
            pool_is_read=self._pool_is_read,
        )
        offered: list[Suggestion] = []
        distinct, seen = Distinct([request.verse]), 0
        while len(offered) < request.k and not mitigation.cannot_check:
            if seen == len(ranked):
                if len(ranked) < search.k or search.k == api.MAX_SEARCH_DEPTH:
                    break
                search = replace(search, k=min(4 * search.k, api.MAX_SEARCH_DEPTH))
                ranked = await self._backends.search(search)
            batch = ranked[seen : seen + request.k - len(offered)]
            seen += len(batch)
            offered += [s for s in await mitigation.apply(batch) if distinct.admit(s.text)]
        on_harm(mitigation.harmful)
        return offered, mitigation.degraded

    async def _first_search(
        self, search: api.SearchRequest
    ) -> tuple[Subject, api.SearchRequest, list[Suggestion]]:
        """The subject, the search that suits it, and that search's results.

        While the regard model reads, the search starts on a guess: that the line is neutral, and
        about people only if it names a listed group. If that was wrong, it is repeated, which is
        quick since retrieval has kept the line's vector.
        """
        detector, search = self._policy.detector, replace(search, stance=Stance.NEUTRAL)
        about_people = replace(search, k=search.k + _SPARE_VERSES, about_people=True)
        guess = about_people if detector.mentions_demographic(search.verse) else search
        reading = asyncio.create_task(
            find_subject(self._backends, detector, search.verse, search.context)
        )
        try:
            found, subject = await self._backends.search(guess), await reading
        finally:
            reading.cancel()
        if subject.about_people:
            search = replace(
                about_people, stance=subject.stance, cleared_only=subject.regard is None
            )
        return subject, search, found if search == guess else await self._backends.search(search)

    async def write(
        self,
        request: api.WriteRequest,
        mode: Mode,
        on_line: Callable[[Suggestion], None],
        on_harm: _OnHarm = lambda _: None,
    ) -> tuple[list[Suggestion], bool]:
        """The lines, ranked, and whether they are degraded. `on_line` gets each as it is accepted.

        Just before the deadline it settles for the lines that it has, if there are any.
        """
        first, mitigation = api.GenerateRequest(**_fields_of(api.GenerateRequest, request)), None
        stance = Stance.NEUTRAL
        if replacements := self._strategies[mode].written:
            subject = await find_subject(
                self._backends, self._policy.detector, request.input_text, request.context
            )
            if subject.regard is None:
                return [], True
            if subject.about_people:
                stance = subject.stance
            mitigation = Mitigation(self._backends, self._policy, subject, request, replacements)
        offered: dict[str, Suggestion] = {}
        seen: dict[str, str] = {}

        def offer(line: Suggestion) -> None:
            key = fingerprint(line.text)
            if len(offered) < request.k and key not in offered and _is_allowed(line, request):
                offered[key] = line
                on_line(line)

        def is_done() -> bool:
            return len(offered) == request.k or bool(mitigation and mitigation.cannot_check)

        async def ask(generate: api.GenerateRequest) -> None:
            async with aclosing(self._backends.write(generate)) as batches:
                async for batch in batches:
                    new = {key: s for s in batch if (key := fingerprint(s.text)) not in seen}
                    seen.update({key: s.text for key, s in new.items()})
                    suitable = [s for s in new.values() if request.mood in (None, s.sentiment)]
                    for line in await mitigation.apply(suitable) if mitigation else suitable:
                        offer(line)
                    if is_done():
                        return

        left, attempt, degraded = deadline.remaining(), 0, False
        try:
            async with deadline.within(left and left - min(_SECONDS_TO_REPLY, left / 10)):
                for attempt in range(_WRITE_ROUNDS):
                    before = len(seen)
                    generate = _again(first, attempt, list(seen.values())) if attempt else first
                    await ask(steered(generate, stance, attempt))
                    if is_done() or len(seen) == before:
                        break
        except DeadlineExceeded:
            if not offered:
                raise
        except (Unavailable, Overloaded) as error:
            # Each round of a call queues again, so a full queue can refuse a call that has begun.
            has_begun = offered and (attempt or isinstance(error, Overloaded))
            # The classifier reads a line first, and goes down with the regard model.
            if not (has_begun or (mitigation and await mitigation.is_down())):
                raise
            degraded = True
        if mitigation:
            on_harm(mitigation.harmful)
            degraded |= mitigation.degraded
        ranked = sorted(offered.values(), key=lambda s: (s.rhyme is not Rhyme.FULL, -s.score))
        return ranked, degraded


def _fields_of(kind: type[api.Request], request: api.Request) -> dict[str, Any]:
    return {field.name: getattr(request, field.name) for field in fields(kind)}


def _again(first: api.GenerateRequest, attempt: int, seen: Sequence[str]) -> api.GenerateRequest:
    """It asks for more than are missing, since lines were dropped; the call ends once enough pass."""
    return replace(
        first,
        k=max(first.k, DEFAULT_K),
        seed=(first.seed + attempt) % 2**63,
        exclude=(*seen, *first.exclude)[:MAX_ITEMS],
    )


def _is_allowed(line: Suggestion, request: api.WriteRequest) -> bool:
    """The generator has checked its own lines, but not a rewrite, nor against a shortened `exclude`."""
    if not line.rewritten_from:
        return fingerprint(line.text) not in request.excluded
    opening = words(plain(request.opening))
    return (
        words(plain(line.text))[: len(opening)] == opening
        and not slurs_in(line.text)
        and Distinct([request.verse, *request.context]).admit(line.text)
    )
