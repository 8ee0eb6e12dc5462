"""What each mode does, and how `Suggest` and `Write` gather `k` verses under it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import fields, replace
from typing import Any, NamedTuple

from fairverse import api
from fairverse.api import Mode, Suggestion
from fairverse.errors import DeadlineExceeded, Overloaded, Unavailable
from fairverse.fairness.augmentation import Policy, Replacement
from fairverse.fairness.slurs import slurs_in
from fairverse.serving import deadline
from fairverse.serving.limits import DEFAULT_K, MAX_ITEMS
from fairverse.verse.constraints import Distinct
from fairverse.verse.prosody import Rhyme
from fairverse.verse.text import fingerprint, plain, words
from fairverse_gateway.backends import Backends
from fairverse_gateway.mitigation import Mitigation, Replace, drop

_SECONDS_FOR_REWRITES, _SECONDS_FOR_EACH = 10.0, 0.5
_SECONDS_TO_REPLY = 1.0
_WRITE_ROUNDS = 3


class _Strategy(NamedTuple):
    """What becomes of the verses that the augmentation rule picks, by source. None offers them."""

    pool: Replace | None
    written: Replace | None


class Modes:
    def __init__(
        self, backends: Backends, policy: Policy, stored: Mapping[str, Replacement]
    ) -> None:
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
        self, request: api.SuggestRequest, mode: Mode
    ) -> tuple[list[Suggestion], bool]:
        """The suggestions, and whether they are degraded.

        It walks down the ranking, rewriting only as many verses as are still needed.
        """
        variant = request.variant or mode.variant
        search = api.SearchRequest(**_fields_of(api.NextVerseRequest, request), variant=variant)
        if (replacements := self._strategies[mode].pool) is None:
            return await self._backends.search(search), False
        mitigation = Mitigation(self._policy, search.verse, search, replacements)
        offered: list[Suggestion] = []
        ranked: list[Suggestion] = []
        distinct = Distinct([search.verse])
        seen = depth = 0
        while len(offered) < search.k:
            if seen == len(ranked):
                if len(ranked) < depth or depth == api.MAX_SEARCH_DEPTH:
                    break
                depth = min(max(4 * depth, search.k * 3 // 2 + 5), api.MAX_SEARCH_DEPTH)
                ranked = await self._backends.search(replace(search, k=depth))
            batch = ranked[seen : seen + search.k - len(offered)]
            seen += len(batch)
            offered += [s for s in await mitigation.apply(batch) if distinct.admit(s.text)]
        return offered, mitigation.degraded

    async def write(
        self, request: api.WriteRequest, mode: Mode, on_line: Callable[[Suggestion], None]
    ) -> tuple[list[Suggestion], bool]:
        """The lines, ranked, and whether they are degraded. `on_line` gets each as it is accepted.

        Just before the deadline it settles for the lines that it has, if there are any.
        """
        replacements = self._strategies[mode].written
        mitigation = Mitigation(self._policy, request.input_text, request, replacements)
        offered: dict[str, Suggestion] = {}
        seen: dict[str, str] = {}

        def offer(line: Suggestion) -> None:
            key = fingerprint(line.text)
            if len(offered) < request.k and key not in offered and _is_allowed(line, request):
                offered[key] = line
                on_line(line)

        async def ask(generate: api.GenerateRequest) -> None:
            async with aclosing(self._backends.write(generate)) as batches:
                async for batch in batches:
                    new = {key: s for s in batch if (key := fingerprint(s.text)) not in seen}
                    seen.update({key: s.text for key, s in new.items()})
                    suitable = [s for s in new.values() if request.mood in (None, s.sentiment)]
                    for line in await mitigation.apply(suitable):
                        offer(line)
                    if len(offered) == request.k:
                        return

        left, attempt = deadline.remaining(), 0
        first = api.GenerateRequest(**_fields_of(api.GenerateRequest, request))
        try:
            async with deadline.within(left and left - min(_SECONDS_TO_REPLY, left / 10)):
                for attempt in range(_WRITE_ROUNDS):
                    before = len(seen)
                    await ask(_again(first, attempt, list(seen.values())) if attempt else first)
                    if len(offered) == request.k or len(seen) == before:
                        break
        except DeadlineExceeded:
            if not offered:
                raise
        except (Unavailable, Overloaded) as error:
            # Each round of a call queues again, so a full queue can refuse a call that has begun.
            if not (offered and (attempt or isinstance(error, Overloaded))):
                raise
            mitigation.degraded = True
        ranked = sorted(offered.values(), key=lambda s: (s.rhyme is not Rhyme.FULL, -s.score))
        return ranked, mitigation.degraded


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
