"""A verse about another group that is otherwise the same, for `Swap` and for training."""

import dataclasses
import re
from collections.abc import Iterable

from fairverse.fairness.gender import Gender, gender_of
from fairverse.fairness.groups import Group
from fairverse.fairness.mentions import Mention, replace
from fairverse.fairness.pronouns import Pronoun, pronouns_of
from fairverse.verse.text import fold, words

_ONE = frozenset("a an one each every this that another".split())
_MANY = frozenset("these those many few some all both two three four five ten".split())
_THEY = ("they", "them", "their", "theirs", "themselves")


def swap(verse: str, mentions: Iterable[Mention], group: Group) -> str:
    """The verse with `group` for each mention, and with the pronouns that `group` takes.

    A group of any gender keeps the verse's "he" or "she", which is the smallest change.
    """
    found = [_with_number(verse, mention) for mention in mentions]
    pronouns = {p.start: p for mention in found for p in pronouns_of(verse, mention)}
    for _, pronoun in sorted(pronouns.items(), reverse=True):
        old = verse[pronoun.start : pronoun.end]
        new = _pronoun_for(group, pronoun)
        new = new.upper() if old.isupper() else new.capitalize() if old[0].isupper() else new
        verse = verse[: pronoun.start] + new + verse[pronoun.end :]
        found = [_shifted(mention, pronoun.start, len(new) - len(old)) for mention in found]
    return replace(verse, found, group.singular, group.plural)


def _pronoun_for(group: Group, pronoun: Pronoun) -> str:
    gender = gender_of(group.singular) or pronoun.gender
    forms = _THEY if gender is Gender.NEUTER and group.is_demographic else gender.value
    return forms[pronoun.case]


def _shifted(mention: Mention, after: int, by: int) -> Mention:
    if mention.start < after:
        return mention
    return dataclasses.replace(mention, start=mention.start + by, end=mention.end + by)


def _with_number(verse: str, mention: Mention) -> Mention:
    """ "Deer" is spelt the same in both numbers, so its neighbours must tell."""
    noun, group = fold(verse[mention.start : mention.end]), mention.group
    if not {(noun, False), (noun, True)} <= {*group.nouns, *group.ambiguous}:
        return mention
    before, after = words(verse[: mention.start])[-2:], words(verse[mention.end :])
    verb = after[0] if after else ""
    if _ONE.intersection(before) or re.fullmatch(r".*[^su]s|.*th", verb) or "its" in after:
        return mention
    is_plural = not before or _MANY.intersection(before) or "their" in after
    has_plural_verb = verb in ("are", "were", "have", "do", "run", "come", "go", "graze", "roam")
    return dataclasses.replace(mention, plural=bool(is_plural or has_plural_verb))
