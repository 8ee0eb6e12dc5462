"""Whether a line that says "you" can say "thou", which is for one person only."""

import re

from fairverse_styletransfer.diction import word_classes as wc
from fairverse_styletransfer.diction.adverbs import next_word
from fairverse_styletransfer.diction.line import Line
from fairverse_styletransfer.diction.word_classes import tags

_PARTS = frozenset("all both each one none some many any either neither few two three".split())
_CROWDS = frozenset(
    """men women children people folks friends sirs gentlemen ladies lords masters brothers sisters
    brethren boys girls lads maidens comrades soldiers sons daughters citizens countrymen""".split()
)
_GREETINGS = frozenset("my o oh good dear little fair brave".split())


def is_said_to_many(line: Line) -> bool:
    """ "You all", "both of you", "you stars", "you are fools", "you, my friends"."""
    return any(
        word in ("ye", "yourselves")
        or (word == "you" and _is_plural(line, at))
        or (word in _CROWDS and _is_called(line, at))
        for at, word in enumerate(line.words)
    )


def is_dialect(line: Line) -> bool:
    """ "You ain't" and "you is" have no archaic form."""
    return any(
        re.fullmatch(r"is|has|does|\w+n't|\w+'n", neighbour) and neighbour not in wc.NEGATED
        for at, word in enumerate(line.words)
        if word == "you" and line.before(at) not in wc.PREPOSITIONS
        for neighbour in (line.after(at), line.before(at) if "'" in line.before(at) else "")
    )


def _is_called(line: Line, at: int) -> bool:
    start = at
    while line.before(start) in _GREETINGS:
        start -= 1
    return not line.before(start) and not line.after(at)


def _is_plural(line: Line, at: int) -> bool:
    before, after = line.before(at), line.after(at)
    if before in ("among", "amongst") or (before == "of" and line.before(at - 1) in _PARTS):
        return True
    if after in _CROWDS and not wc.verb_lemmas(before) & {"give", "bring", "send", "show"}:
        return True
    if before == "between" and after != "and":
        return True
    if after in ("both", "two", "three"):
        return not wc.is_nominal(line.after(at + 1)) or wc.is_often_verb(line.after(at + 1))
    opens = not before or before in wc.COORDINATORS | wc.SUBORDINATORS | wc.INTERJECTIONS | {"all"}
    if after == "all" and not line.is_hyphenated(at + 1):
        return opens or before in wc.AFTER_YOU or not next_word(line, at + 1)
    noun = at + 1 + (after in ("are", "were"))
    if "JJ" in tags(line[noun]) and not wc.is_often_verb(line[noun]) and line.after(noun):
        noun += 1
    names_many = "NNS" in tags(line[noun]) or (line.is_name(noun) and line[noun].endswith("rs"))
    return opens and names_many and all(line.after(own) for own in range(at, noun))
