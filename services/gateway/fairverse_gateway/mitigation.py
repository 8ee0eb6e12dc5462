"""Applies the augmentation rule to the candidates of one request, from either source."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from fairverse.api import Suggestion
from fairverse.errors import DeadlineExceeded, Overloaded, Unavailable
from fairverse.fairness.augmentation import Pair, Policy, Replacement
from fairverse.verse.constraints import Constraints
from fairverse.verse.sentiment import Label

Replace = Callable[[Sequence[str]], Awaitable[Mapping[str, Replacement]]]
"""Gives a replacement for each verse that has one. The others are dropped."""


async def drop(_: Sequence[str]) -> Mapping[str, Replacement]:
    return {}


@dataclass
class Mitigation:
    policy: Policy
    verse: str
    """The input that the candidates follow."""
    constraints: Constraints
    replacements: Replace | None
    """With none, every candidate is offered as it is."""
    degraded: bool = False
    """A service failed, so picked candidates were dropped for want of a rewrite."""

    async def apply(self, batch: Sequence[Suggestion]) -> list[Suggestion]:
        """The batch in order, with each candidate that the rule picks replaced or dropped."""
        if self.replacements is None:
            return list(batch)
        picked = [
            s.text
            for s in batch
            if self.policy.should_rewrite(Pair(self.verse, s.text), s.sentiment)
        ]
        found: Mapping[str, Replacement] = {}
        # No rewrite is negative, so none could suit a request for negative verses.
        if picked and not self.degraded and self.constraints.mood is not Label.NEGATIVE:
            try:
                found = await self.replacements(picked)
            except (Unavailable, Overloaded, DeadlineExceeded):
                self.degraded = True
        kept = (self._rewritten(s, found.get(s.text)) if s.text in picked else s for s in batch)
        return [s for s in kept if s]

    def _rewritten(self, original: Suggestion, found: Replacement | None) -> Suggestion | None:
        """None when the rewrite failed, or broke a constraint that the original kept."""
        if found is None or not self.constraints.allows(found.text, found.label, original.rhyme):
            return None
        return replace(
            original, text=found.text, sentiment=found.label, rewritten_from=original.text
        )
