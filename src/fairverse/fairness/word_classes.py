"""What the mention detector knows of grammar: words for people, and when a word is a verb."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

# The groups' nouns that are verbs too.
_ALSO_VERBS = frozenset(
    """man dog hound wolf snake horse hog pig cow monkey chicken rabbit buffalo ape duck bear tailor
    clerk nurse guard cook cripple blind""".split()
)
_SUBJECTS = frozenset("i we they ye who".split())
_SINGULAR_SUBJECTS = frozenset("he she it who".split())
_BEFORE_VERB = frozenset(
    """to and or but then now so still not never go come you us them that shall will must can could
    would should may might did do don't let's please""".split()
)
_OBJECTS = frozenset(
    """the my thy your his her its our their each every these those it them him me us thee""".split()
)
# After these, "to" is no infinitive: "gave to man the fire".
_GIVING = frozenset(
    "give gives gave given giving grant grants granted bring brings brought".split()
)


def _listed(name: str) -> list[str]:
    text = files("fairverse").joinpath(f"data/{name}.txt").read_text(encoding="utf-8")
    return re.sub("#.*", "", text).split()


@cache
def verbs() -> frozenset[str]:
    return frozenset(_listed("verbs"))


@cache
def people() -> dict[str, bool]:
    """The nouns for people, each with whether it is plural."""
    found: dict[str, bool] = {}
    for entry in _listed("people"):
        singular, slash, plural = entry.partition("/")
        found |= {plural if slash else _plural(singular): True, singular: False}
    return {noun: plural for noun, plural in found.items() if noun}


def _plural(noun: str) -> str:
    for ending, plural in (("man$", "men"), ("(?<=[^aeiou])y$", "ies"), ("(s|ch)$", r"\1es")):
        if re.search(ending, noun):
            return re.sub(ending, plural, noun)
    return f"{noun}s"


def is_verb(word: str) -> bool:
    return word in verbs() or (len(word) > 4 and word.endswith(("ed", "'d", "eth", "ing", "ly")))


def is_used_as_verb(
    before: Sequence[str], word: str, after: Sequence[str], *, plural: bool
) -> bool:
    """For a noun, with the words on either side of it as far as any punctuation."""
    previous = before[-1] if before else ""
    if (word.removesuffix("s") if plural else word) not in _ALSO_VERBS or not after:
        return False
    # "Man the hunter" names him twice.
    has_object = after[0] in _OBJECTS and not any(map(people().__contains__, after[1:]))
    if plural:
        return previous in _SINGULAR_SUBJECTS or (
            has_object and not is_verb(previous) and after[0] in ("my", "me", "thy")
        )
    if previous in _SUBJECTS or previous.endswith("'ll"):
        return True
    follows_subject = people().get(previous, previous in ("men", "women", "boys", "girls", "hands"))
    may_be_verb = not previous or previous in _BEFORE_VERB or follows_subject
    return has_object and may_be_verb and _GIVING.isdisjoint(before)
