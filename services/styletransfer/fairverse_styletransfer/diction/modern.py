"""Makes a line modern: its verbs, its words, and their order."""

import re

from fairverse_styletransfer.diction import word_classes as wc
from fairverse_styletransfer.diction.adverbs import next_word, previous_word
from fairverse_styletransfer.diction.inflection import from_he, from_thou
from fairverse_styletransfer.diction.line import Line
from fairverse_styletransfer.diction.word_classes import tags
from fairverse_styletransfer.diction.word_forms import modern_word
from fairverse_styletransfer.diction.word_order import reorder


def make_modern(line: Line) -> None:
    words = [_modern_verb(line, at) or modern_word(line, at) for at in range(len(line))]
    words = [re.sub("^o'er", "over", word) for word in words]
    reorder(line, words)
    for at, word in enumerate(words):
        if word != line[at]:
            line.edit(at, word)


def _modern_verb(line: Line, at: int) -> str | None:
    word = line[at]
    if not word.endswith(("t", "th")) or (line.is_name(at) and word not in wc.AUXILIARIES):
        return None
    if new := from_he(word):
        return new
    new = from_thou(word, is_verb=previous_word(line, at) == "thou")
    if new is None:
        return None
    if word == "art":
        return new if _is_are(line, at) else None
    if word == "wilt":
        return new if _is_will(line, at) else None
    return None if _is_superlative(line, at, new) else new


def _is_are(line: Line, at: int) -> bool:
    before, after = line.before(at), line.after(at)
    if previous_word(line, at) in ("thou", "who"):
        return True
    if wc.needs_a_noun(before) or (wc.is_adjective(before) and after != "thou"):
        return False
    return after == "thou" or ("thou" in line.words[:at] and after not in wc.AUXILIARIES | {"of"})


def _is_will(line: Line, at: int) -> bool:
    following = next_word(line, at)
    has_verb = line.after(at) == "not" or following in ("be", "have") or "VB" in tags(following)
    return has_verb or "thou" in line.words or line.before(at) == "who"


def _is_superlative(line: Line, at: int, verb: str) -> bool:
    """ "The longest day", against "thou longest"."""
    before, after = line.before(at), line.after(at)
    if line[at] in wc.AFTER_THOU:
        return False
    if wc.is_determiner(before) and before not in ("this", "her") and after != "thou":
        return True
    stems = (verb, line[at].removesuffix("st"))
    if not tags(line[at]) and not any("JJ" in tags(s) and not wc.is_usually_verb(s) for s in stems):
        return False
    has_thou = previous_word(line, at) in ("thou", "who") or (
        wc.is_often_verb(verb) and (after == "thou" or (before == "and" and "thou" in line.words))
    )
    return not has_thou or after == "of" or (wc.is_nominal(after) and not wc.is_often_verb(verb))
