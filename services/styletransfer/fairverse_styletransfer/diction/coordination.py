"""Finds the verbs that share a subject with an earlier one: "you come and go"."""

from collections.abc import Iterator

from fairverse_styletransfer.diction import word_classes as wc
from fairverse_styletransfer.diction.adverbs import first_position, next_word
from fairverse_styletransfer.diction.line import Line
from fairverse_styletransfer.diction.word_classes import tags

BEFORE_A_BARE_VERB = frozenset("let make bid help see hear watch feel behold dare".split())
_CONDITIONS = frozenset(
    "if when whenever while ere before till until since as though where".split()
)
_NEW_SUBJECT = wc.SUBJECTS | wc.SUBORDINATORS


def coordinated(line: Line, head: int) -> Iterator[int]:
    """A bare verb or a participle after an auxiliary or "to" belongs to that, and is left out."""
    is_third = line[head] in wc.AFTER_HE or "VBZ" in tags(line[head])
    last, governed = head, _governed_by(line, head)
    for at in range(head + 1, len(line)):
        word, start = line[at], first_position(line, at)
        is_linked = line.before(start) in wc.COORDINATORS or line.mark(start) == ","
        if _ends_the_clause(line, at, is_linked):
            return
        if line.mark(start) == "," and _gives_an_order(line, head, at):
            return
        if is_linked and start > last and _continues(line, at, last, is_third, governed):
            last, governed = at, _governed_by(line, at)
            yield at
        elif line.before(at) == "to" and "VB" in tags(word):
            governed |= {"VB"}
        elif _is_another_clauses_verb(line, at, governed):
            return


def _ends_the_clause(line: Line, at: int, is_linked: bool) -> bool:
    word = line[at]
    if line.opens_sentence(at) and word not in wc.COORDINATORS:
        return True
    if word in ("you", "it"):
        return is_linked and bool(line.after(at))
    return word in _NEW_SUBJECT and not (word == "that" and not line.after(at))


def _gives_an_order(line: Line, head: int, at: int) -> bool:
    """The main clause may open with a verb: "if you go, take me"."""
    word, after = line[at], line.after(at)
    is_condition = bool(_CONDITIONS.intersection(line.words[max(head - 3, 0) : head]))
    is_order = (
        is_condition
        and "VB" in tags(word)
        and wc.is_often_verb(word)
        and after not in ("", "and", "or")
    )
    return is_order or word in ("don't", "let") or (word, after) == ("do", "not")


def _is_another_clauses_verb(line: Line, at: int, governed: set[str]) -> bool:
    word = line[at]
    if word in wc.AUXILIARIES:
        return not (word in ("have", "do") and "VB" in governed)
    if governed:
        return False
    is_finite = (
        wc.is_only_verb(word) and bool(tags(word) & wc.FINITE) and not wc.is_participle(word)
    )
    return is_finite and "NN" in tags(line.before(at)) and wc.is_determiner(line.before(at - 1))


def _governed_by(line: Line, verb: int) -> set[str]:
    """The tags of the verbs that would be this one's complements."""
    word = line[verb]
    if word in wc.AUXILIARIES or word.startswith("you'"):
        is_main = word in ("have", "had", "has", "are", "were") and wc.opens_object(
            line.after(verb)
        )
        return set() if is_main and line.after(verb) != "you" else {"VB", "VBN"}
    has_infinitive = wc.verb_lemmas(word) & BEFORE_A_BARE_VERB and any(
        "VB" in tags(line[at])
        and wc.is_often_verb(line[at])
        and line.before(at) not in wc.COORDINATORS | wc.DETERMINERS | {""}
        for at in range(verb + 1, min(verb + 5, len(line)))
    )
    return {"VB"} if has_infinitive else set()


def _continues(line: Line, at: int, last: int, is_third: bool, governed: set[str]) -> bool:
    word, after = line[at], line.after(at)
    is_joined = line.mark(first_position(line, at)) != ","
    if after in wc.SUBJECTS or (after == "you" and next_word(line, at + 1) in wc.AFTER_YOU):
        return False
    if line.is_hyphenated(at) or line.is_name(at):
        return False
    if word in (wc.AFTER_HE if is_third else wc.AFTER_YOU):
        is_bare = word in ("have", "do") and line[last] in wc.MODALS
        has_subject = after == "you" or wc.is_determiner(after)
        return not is_bare and (not has_subject or word in ("have", "had", "are", "were", "has"))
    forms = tags(word) & ({"VBZ"} if is_third else {"VB", "VBD"})
    if not forms or tags(word) & governed:
        return False
    if after in wc.AUXILIARIES | {"of"} and not wc.is_usually_verb(word):
        return False
    if not forms & tags(line[last]) and line[last] not in wc.AUXILIARIES:
        return is_joined and wc.is_only_verb(word) and not wc.is_participle(word)
    # With no noun since the last verb, there is none that this word could be joined to.
    follows_verb = line[last] not in wc.AUXILIARIES and not any(
        wc.is_nominal(between) and between not in wc.PARTICLES | wc.ADVERBS
        for between in line.words[last + 1 : at]
    )
    if not is_joined:
        is_next = follows_verb and not wc.is_participle(word)
        return wc.is_often_verb(word) and (wc.opens_object(after) or is_next)
    is_subject = next_word(line, at) in wc.AUXILIARIES or (
        wc.is_only_verb(after) and bool(tags(after) & wc.FINITE) and not wc.is_participle(after)
    )
    if wc.is_only_verb(word) or wc.opens_object(after):
        return True
    if is_subject:
        return False
    if follows_verb:
        return wc.is_often_verb(word) or not wc.is_nominal(after)
    is_plural_pair = is_third and "NNS" in tags(line.before(at - 1))
    return wc.is_usually_verb(word) and not (is_plural_pair and after not in wc.PREPOSITIONS)
