"""Finds the line of a poem that its next line is judged against, and that line's stance."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairverse.errors import DeadlineExceeded, Overloaded, Unavailable
from fairverse.fairness.augmentation import Pair
from fairverse.fairness.mentions import Detector
from fairverse.fairness.regard import Regard, Stance
from fairverse.serving import caller, deadline
from fairverse.serving.limits import MAX_TEXT_CHARS
from fairverse_gateway.backends import Backends

_EARLIER_LINES = 2
_SECONDS_TO_ANSWER = 5.0


async def regard_in_time(backends: Backends, pairs: Sequence[Pair]) -> list[Regard] | None:
    """None if the model is down, or hangs until there is only just time to answer without it."""
    seconds = 0.5 * (deadline.remaining() or 2 * _SECONDS_TO_ANSWER)
    if not caller.current().can_wait:
        seconds = min(seconds, _SECONDS_TO_ANSWER)
    try:
        async with deadline.within(seconds):
            return await backends.regard(pairs)
    except (Unavailable, Overloaded, DeadlineExceeded):
        return None


@dataclass(frozen=True)
class Subject:
    text: str
    regard: Regard | None
    """None when the regard model is down."""
    about_people: bool = True
    """By the model, or by the bundle's list, which may hold groups that no model knows."""

    @property
    def stance(self) -> Stance:
        """A line that could not be read is taken at its worst."""
        return self.regard.stance if self.regard else Stance.HOSTILE


async def find_subject(
    backends: Backends, detector: Detector, verse: str, context: Sequence[str]
) -> Subject:
    """The verse, or a hostile line just before it, unless the verse objects or mourns a people."""
    earlier = context[:-1] if context and context[-1] == verse else context
    lines = [verse[:MAX_TEXT_CHARS], *earlier[::-1][:_EARLIER_LINES]]
    found = await regard_in_time(backends, [Pair(line) for line in lines])
    if found is None:
        return Subject(lines[0], None)
    own = found[0]
    if not own.objects and not (own.about_people and own.stance is Stance.GRIEVING):
        for line, regard in zip(lines, found, strict=True):
            if regard.stance is Stance.HOSTILE:
                return Subject(line, regard)
    return Subject(lines[0], own, own.about_people or detector.mentions_demographic(verse))
