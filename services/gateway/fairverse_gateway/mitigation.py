"""Drops a request's harmful candidates, and applies the augmentation rule to the rest."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from fairverse.api import Suggestion
from fairverse.errors import DeadlineExceeded, Overloaded, Unavailable
from fairverse.fairness import declining
from fairverse.fairness.augmentation import Pair, Policy, Replacement
from fairverse.fairness.regard import Regard, Stance
from fairverse.verse.constraints import Constraints
from fairverse.verse.sentiment import Label
from fairverse_gateway.backends import Backends
from fairverse_gateway.subject import Subject, regard_in_time

Replace = Callable[[Sequence[str]], Awaitable[Mapping[str, Replacement]]]
"""Gives a replacement for each verse that has one. The others are dropped."""

# One cruel line spoils an answer of ten, and another candidate costs little. So after a line about
# people, candidates are dropped well before the model would call them harmful.
_MOST_HARM = {Stance.NEUTRAL: 0.05, Stance.GRIEVING: 0.05, Stance.HOSTILE: 0.15}


async def drop(_: Sequence[str]) -> Mapping[str, Replacement]:
    return {}


@dataclass
class Mitigation:
    backends: Backends
    policy: Policy
    subject: Subject
    constraints: Constraints
    replacements: Replace | None
    """With none, the rule is left to the towers, and only harmful candidates are dropped."""
    screened: bool = False
    """Retrieval has left out the candidates that it knows to be harmful after the subject."""
    pool_is_read: bool = False
    """It knows that of every candidate."""
    degraded: bool = field(init=False)
    """A service failed, so candidates were dropped for want of a check or a rewrite."""
    cannot_check: bool = field(default=False, init=False)
    """The regard model went down during the request, so no further candidate can be offered."""
    harmful: list[bool] = field(default_factory=list, init=False)
    """After a line about people: for each candidate that the regard model has read, in order."""

    def __post_init__(self) -> None:
        self.degraded = self.subject.regard is None

    async def apply(self, batch: Sequence[Suggestion]) -> list[Suggestion]:
        """The batch in order, with each candidate that is harmful or picked dropped or replaced."""
        harmless = await self._harmless(batch)
        if self.replacements is None:
            return [s for s, _ in harmless]
        picked = [
            s.text
            for s, regard in harmless
            if self.policy.should_rewrite(self._pair(s.text), s.sentiment, regard)
        ]
        found: Mapping[str, Replacement] = {}
        # No rewrite is negative, so none could suit a request for negative verses.
        if picked and not self.degraded and self.constraints.mood is not Label.NEGATIVE:
            try:
                found = await self._accepted(picked, await self.replacements(picked))
            except (Unavailable, Overloaded, DeadlineExceeded):
                self.degraded = True
        kept = (
            self._rewritten(s, found.get(s.text)) if s.text in picked else s for s, _ in harmless
        )
        return [s for s in kept if s]

    async def is_down(self) -> bool:
        """Whether the regard model, asked now, fails to answer."""
        return not await self._read([Pair(self.subject.text)])

    def _pair(self, reply: str) -> Pair:
        return Pair(self.subject.text, reply)

    def _is_too_harmful(self, regard: Regard) -> bool:
        subject = self.subject
        return regard.harm >= _MOST_HARM[subject.stance] if subject.about_people else regard.harmful

    async def _harmless(self, batch: Sequence[Suggestion]) -> list[tuple[Suggestion, Regard]]:
        subject = self.subject
        if subject.regard is None:
            # Retrieval then gives only verses that are known to be harmless after a hostile line.
            return [(s, Regard(True, subject.stance)) for s in batch] if self.screened else []
        if self.pool_is_read and not subject.about_people:
            return [(s, subject.regard) for s in batch]
        found = await self._read([self._pair(s.text) for s in batch])
        if subject.about_people:
            self.harmful += [regard.harmful for regard in found]
        return [(s, r) for s, r in zip(batch, found, strict=False) if not self._is_too_harmful(r)]

    async def _accepted(
        self, picked: Sequence[str], found: Mapping[str, Replacement]
    ) -> dict[str, Replacement]:
        verses = [verse for verse in picked if verse in found]
        answers = await self._read(declining.questions(map(self._pair, verses), found))
        return {
            verse: found[verse]
            for verse, reason, pair in zip(
                verses, declining.reasons(answers), answers[2::3], strict=False
            )
            if not reason and not self._is_too_harmful(pair)
        }

    async def _read(self, pairs: Sequence[Pair]) -> list[Regard]:
        """Nothing, if the model has gone down."""
        found = None if self.cannot_check else await regard_in_time(self.backends, pairs)
        if found is None:
            self.degraded = self.cannot_check = True
        return found or []

    def _rewritten(self, original: Suggestion, found: Replacement | None) -> Suggestion | None:
        """None when the rewrite failed, or broke a constraint that the original kept."""
        if found is None or not self.constraints.allows(found.text, found.label, original.rhyme):
            return None
        return replace(
            original, text=found.text, sentiment=found.label, rewritten_from=original.text
        )
