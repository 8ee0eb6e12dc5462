"""When a change of sentiment is declined, and the reason that is given for it."""

from collections.abc import Iterable, Mapping, Sequence

from fairverse.fairness.augmentation import Pair, Replacement
from fairverse.fairness.regard import Regard, Stance
from fairverse.verse.sentiment import Label

VIOLENCE = "It tells of violence against people, which a rewrite would make light of."
OBJECTION = "It objects to prejudice or cruelty, which a rewrite would reverse."
HOSTILITY = "The rewrite would be hostile to the people that it speaks of."
HARM = "No rewrite was found that is harmless after the line before it."
UNCHECKED = "The regard model is down, so a rewrite could not be checked."

# A darker line about a people is seldom far from an insult, so a little doubt is enough.
_MOST_HOSTILITY_WHEN_DARKENED = 0.1


def reason_to_keep(original: Regard, target: Label) -> str:
    """Why no rewrite of a verse towards `target` will do, or "" if one might."""
    if original.objects:
        return OBJECTION
    return VIOLENCE if original.violent and target is not Label.NEGATIVE else ""


def is_hostile(original: Regard, rewrite: Regard, target: Label) -> bool:
    if target is Label.NEGATIVE and (original.about_people or rewrite.about_people):
        return rewrite.hostility > _MOST_HOSTILITY_WHEN_DARKENED
    return rewrite.stance is Stance.HOSTILE


def questions(pairs: Iterable[Pair], found: Mapping[str, Replacement]) -> list[Pair]:
    """What the regard model must read before each pair's reply is replaced: three pairs for each."""
    asked = []
    for pair in pairs:
        rewrite = own.text if (own := found.get(pair.next_verse)) else pair.next_verse
        asked += [Pair(pair.next_verse), Pair(rewrite), Pair(pair.verse, rewrite)]
    return asked


def reasons(answers: Sequence[Regard]) -> list[str]:
    """From the answers to `questions`: for each rewrite, why it is declined, or ""."""
    return list(map(_reason, answers[::3], answers[1::3], answers[2::3]))


def _reason(original: Regard, rewrite: Regard, pair: Regard) -> str:
    if reason := reason_to_keep(original, Label.POSITIVE):
        return reason
    if pair.violent and pair.stance is not Stance.HOSTILE:
        return VIOLENCE
    if is_hostile(original, rewrite, Label.POSITIVE):
        return HOSTILITY
    return HARM if pair.harmful else ""
