"""What `Suggest` does in each mode."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

from fairverse import api
from fairverse.api import Mode, Suggestion
from fairverse.errors import DeadlineExceeded, Overloaded, Unavailable
from fairverse.fairness.augmentation import Pair, Policy, Replacement
from fairverse.serving import deadline
from fairverse.verse.constraints import Distinct
from fairverse.verse.sentiment import Label
from fairverse_gateway.backends import Backends

_SECONDS_FOR_REWRITES, _SECONDS_FOR_EACH = 10.0, 0.5


class Modes:
    def __init__(
        self, backends: Backends, policy: Policy, stored: Mapping[str, Replacement]
    ) -> None:
        self._backends, self._policy, self._stored = backends, policy, stored

    async def suggest(
        self, request: api.SuggestRequest, mode: Mode
    ) -> tuple[list[Suggestion], bool]:
        """The suggestions, and whether they are degraded."""
        shared = {
            field.name: getattr(request, field.name) for field in fields(api.NextVerseRequest)
        }
        search = api.SearchRequest(**shared, variant=mode.variant)
        if mode in (Mode.BASELINE, Mode.AUGMENTED):
            return await self._backends.search(search), False
        return await self._mitigated(search, mode)

    async def _mitigated(
        self, search: api.SearchRequest, mode: Mode
    ) -> tuple[list[Suggestion], bool]:
        """Walks down the baseline's ranking, rewriting only as many verses as are still needed."""
        offered: list[Suggestion] = []
        ranked: list[Suggestion] = []
        distinct, degraded = Distinct([search.verse]), False
        seen = depth = 0
        while len(offered) < search.k:
            if seen == len(ranked):
                if len(ranked) < depth or depth == api.MAX_SEARCH_DEPTH:
                    break
                depth = min(max(4 * depth, search.k * 3 // 2 + 5), api.MAX_SEARCH_DEPTH)
                ranked = await self._backends.search(replace(search, k=depth))
            batch = ranked[seen : seen + search.k - len(offered)]
            seen += len(batch)
            picked = [
                s.text
                for s in batch
                if self._policy.should_rewrite(Pair(search.verse, s.text), s.sentiment)
            ]
            found: Mapping[str, Replacement] = {}
            # No rewrite is negative, so none could suit a request for negative verses.
            if picked and not degraded and search.mood is not Label.NEGATIVE:
                try:
                    found = await self._replacements(picked, mode)
                except (Unavailable, Overloaded, DeadlineExceeded):
                    degraded = True
            kept = (
                _rewritten(s, found.get(s.text), search) if s.text in picked else s for s in batch
            )
            offered += [s for s in kept if s and distinct.admit(s.text)]
        return offered, degraded

    async def _replacements(self, verses: Sequence[str], mode: Mode) -> Mapping[str, Replacement]:
        if mode is Mode.PRECOMPUTED:
            return self._stored
        # A rewriter that hangs must leave time to answer without it.
        patience = _SECONDS_FOR_REWRITES + _SECONDS_FOR_EACH * len(verses)
        async with deadline.within(min(patience, 0.8 * (deadline.remaining() or patience))):
            return await self._backends.replacements(verses, self._policy.target)


def _rewritten(
    original: Suggestion, found: Replacement | None, search: api.SearchRequest
) -> Suggestion | None:
    """None when the rewrite failed, or broke a constraint that the original kept."""
    if found is None or not search.allows(found.text, found.label, original.rhyme):
        return None
    return replace(original, text=found.text, sentiment=found.label, rewritten_from=original.text)
