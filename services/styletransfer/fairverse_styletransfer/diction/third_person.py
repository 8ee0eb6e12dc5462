"""Tells a verb in -s from a plural noun: "the sun sets", "the autumn leaves"."""

from collections.abc import Iterator

from fairverse_styletransfer.diction import word_classes as wc
from fairverse_styletransfer.diction.adverbs import first_position
from fairverse_styletransfer.diction.coordination import coordinated
from fairverse_styletransfer.diction.line import Line
from fairverse_styletransfer.diction.word_classes import tags

_SUBJECTS = frozenset("he she who whoever nothing something everything none nobody".split())
# Nouns that are used as adjectives, so that a plural is likelier after them than a verb.
_MODIFIERS = frozenset(
    """summer autumn winter spring morning evening midnight twilight ocean mountain forest woodland
    meadow garden village city country church silver golden iron marble crystal apple oak maple
    willow rose vine palm laurel human angel fairy battle wedding""".split()
)
# The dictionary has these as adjectives or verbs too.
_NOUNS = frozenset("light mind evening morning love dawn sleep hope wind rose ground dove".split())
_USUALLY_PLURALS = frozenset("leaves lives rings cries drops".split())
_SELDOM_PLURALS = frozenset("comes falls dies breaks fades sings blows returns wakes".split())
_BEFORE_OF = frozenset("speaks tells sings thinks whispers".split())
_OPENERS = wc.COORDINATORS | wc.SUBORDINATORS | wc.EITHER | wc.INTERJECTIONS | wc.ADVERBS | {""}


def third_person_verbs(line: Line) -> Iterator[int]:
    """A doubtful one is left out, since "sets" is grammatical wherever "setteth" is."""
    for at, word in enumerate(line.words):
        if word in wc.AFTER_HE or ("VBZ" in tags(word) and _is_verb(line, at)):
            for verb in (at, *coordinated(line, at)):
                if line[verb] in ("has", "does") or "VBZ" in tags(line[verb]):
                    yield verb


def _is_verb(line: Line, at: int) -> bool:
    word, after, start = line[at], line.after(at), first_position(line, at)
    before = line.before(start)
    if line.is_hyphenated(at) or line.is_name(at) or line.mark(at + 1) in ("'", "’"):
        return False
    if before in _SUBJECTS:
        # "Has he eyes?"
        is_asked = line.before(start - 1) in ("has", "hath", "had") and before != "who"
        return not is_asked or wc.is_only_verb(word)
    if before == "it":
        is_object = line.before(start - 1) in wc.PREPOSITIONS | {"give", "gave", "lend", "bring"}
        return not is_object or wc.is_only_verb(word)
    # In dialect, any subject may have a verb in -s.
    if before in wc.SUBJECTS or (wc.needs_a_noun(before) and before not in ("this", "one", "each")):
        return False
    is_described = wc.is_adjective(line.before(at)) and not wc.is_adverb(line.before(at))
    if wc.is_only_verb(word):
        return not is_described or wc.opens_object(after)
    if after in wc.AFTER_YOU or (
        wc.is_only_verb(after) and tags(after) & wc.FINITE and not wc.is_participle(after)
    ):
        return False
    if before in ("that", "which", "this", "one", "each"):
        return after != "of" and (wc.is_often_verb(word) or not wc.is_nominal(after))
    if wc.is_nominal(before) and not is_described:
        return _follows_its_subject(line, start - 1, at)
    # The subject may follow: "down falls the night".
    is_usual = wc.is_usually_verb(word) and word not in _USUALLY_PLURALS
    return is_usual and _has_object(line, at) and before in _OPENERS | wc.PARTICLES


def _has_object(line: Line, at: int) -> bool:
    after = line.after(at)
    return wc.opens_object(after) and not (after in ("you", "it") and line.after(at + 1))


def _phrase_start(line: Line, noun: int) -> int:
    start = noun
    while not wc.is_determiner(line[start]):
        before = line.before(start)
        describes = tags(before) & {"JJ", "VBG", "VBN"} or before in _MODIFIERS
        if not (wc.is_determiner(before) or describes or (before and line.mark(start) == "-")):
            break
        start -= 1
    return start


def _follows_its_subject(line: Line, noun: int, at: int) -> bool:
    head, word, after = line[noun], line[at], line.after(at)
    found, start, has_object = tags(head), _phrase_start(line, noun), _has_object(line, at)
    is_usual = wc.is_usually_verb(word) and word not in _USUALLY_PLURALS
    if ("NNS" in found and "NN" not in found) or line[start] in wc.MANY:
        return False
    if after == "of":
        return word in _BEFORE_OF and start < noun
    if after in wc.OBJECTS - {"her", "you", "it"}:
        return True
    if at > noun + 1:
        return wc.is_often_verb(word) and "JJ" not in tags(line.before(at))
    opens = line.before(start) in _OPENERS - {"like", "for", "than"}
    if head in _MODIFIERS:
        return opens and (word in _SELDOM_PLURALS or line[start] in wc.ONE)
    is_verb = start == noun and wc.is_often_verb(head)
    if head not in _NOUNS and (is_verb or found & {"JJ", "JJR", "JJS", "VBG", "VBN"}):
        return is_usual and has_object and line[start] in wc.ONE
    if line[start] in wc.ONE or has_object:
        return opens or is_usual
    is_plain = opens and start < noun and wc.is_often_verb(word) and _is_the_only_verb(line, at)
    return (is_usual and (opens or line.before(start) == "of")) or is_plain


def _is_the_only_verb(line: Line, at: int) -> bool:
    others = line.words[:at] + line.words[at + 1 :]
    has_verb = any(word in wc.AUXILIARIES or wc.is_usually_verb(word) for word in others)
    return not has_verb and line[at] not in ("leaves", "lives", "dreams", "hopes", "fears", "cares")
