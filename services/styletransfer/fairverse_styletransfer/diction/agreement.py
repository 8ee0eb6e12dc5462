"""Checks the archaic verbs of a line that the STMS decoder wrote."""

from fairverse_styletransfer.diction import word_classes as wc
from fairverse_styletransfer.diction.adverbs import next_position, next_word
from fairverse_styletransfer.diction.inflection import from_he, from_thou, with_he
from fairverse_styletransfer.diction.line import Line
from fairverse_styletransfer.diction.word_classes import tags

_BEFORE_A_BARE_VERB = wc.MODALS | frozenset(
    "do does did dost doth didst wilt shalt canst mayst wouldst couldst shouldst mightst".split()
)


def agrees(verse: str) -> bool:
    """False for "thou have", "do thou know?", "dost thou thinkest", "they singeth" and "seteth"."""
    line = Line(verse)
    faults = (_is_misspelt, _is_a_noun_in_eth, _has_an_inflected_complement, _has_the_wrong_verb)
    return not any(fault(line, at) for at in range(len(line)) for fault in faults)


def _goes_with_thou(word: str) -> bool:
    return word in wc.AFTER_THOU or (bool(from_thou(word)) and not tags(word))


def _is_misspelt(line: Line, at: int) -> bool:
    modern = from_he(line[at])
    if modern is None or "VBZ" not in tags(modern):
        return False
    return line[at] not in (with_he(modern), "sayeth")


def _is_a_noun_in_eth(line: Line, at: int) -> bool:
    before = line.before(at)
    is_article = before in ("the", "a", "an") or before in wc.POSSESSIVES - {"her", "his", "thine"}
    return is_article and bool(from_he(line[at]))


def _has_an_inflected_complement(line: Line, at: int) -> bool:
    if line[at] not in _BEFORE_A_BARE_VERB or wc.needs_a_noun(line.before(at)):
        return False
    verb = next_word(line, at)
    if verb in wc.SUBJECTS | {"you"} and line.before(at) not in wc.SUBJECTS:
        verb = next_word(line, next_position(line, at))
    return bool(from_he(verb)) or (_goes_with_thou(verb) and verb != "art")


def _has_the_wrong_verb(line: Line, at: int) -> bool:
    word, before, verb = line[at], line.before(at), next_word(line, at)
    if word == "thou":
        return _thou_has_a_modern_verb(line, at)
    if word == "thee":
        return not before and verb in wc.AFTER_THOU | {"are", "have", "were"}
    is_subject = word in wc.SUBJECTS or (word == "you" and before in wc.SUBORDINATORS | {"", "and"})
    if is_subject and (_goes_with_thou(verb) or (word not in ("he", "she") and from_he(verb))):
        return True
    is_asked = before in wc.AFTER_THOU - {"art"} and not line.before(at - 1)
    return is_asked and word in wc.SUBJECTS | {"you"}


def _thou_has_a_modern_verb(line: Line, at: int) -> bool:
    before, verb = line.before(at), next_word(line, at)
    # "Do thou go" is an order.
    if from_thou(before) or before == "must" or (before == "do" and not line.is_question(at)):
        return False
    if _goes_with_thou(verb) or verb == "must":
        return False
    is_bare = wc.is_often_verb(verb) and not wc.is_participle(verb)
    return (
        is_bare or bool(from_he(verb)) or bool({before, verb} & wc.AFTER_YOU) or verb in wc.AFTER_HE
    )
