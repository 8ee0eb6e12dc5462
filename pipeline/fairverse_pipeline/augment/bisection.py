"""Finds the pairs that make the gateway fail a batch, so that the others are still answered."""

from collections.abc import Callable, Sequence

from fairverse.errors import FairverseError
from fairverse.fairness.augmentation import Example, Pair

_CAUSED_BY_A_PAIR = ("INVALID_ARGUMENT", "INTERNAL", "UNKNOWN")
# A mention and a cruel reply, so that both the classifier and the rewriter are called.
_SOUND_PAIR = Pair("The women", "are wicked, cruel and vile")


def answer_each(
    augment: Callable[[Sequence[Pair]], Sequence[Example]], pairs: Sequence[Pair]
) -> list[Example | FairverseError]:
    """Each pair's example, or its own error. An error that a sound pair gets too is raised."""
    try:
        return list(augment(pairs)) if pairs else []
    except FairverseError as error:
        if error.code not in _CAUSED_BY_A_PAIR:
            raise
        if len(pairs) == 1:
            augment([_SOUND_PAIR])
            return [error]
    half = len(pairs) // 2
    return answer_each(augment, pairs[:half]) + answer_each(augment, pairs[half:])
