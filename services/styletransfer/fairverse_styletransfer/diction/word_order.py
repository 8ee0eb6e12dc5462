"""Modern word order: a question or a denial takes "do", and a statement has its subject first."""

from collections.abc import Sequence

from fairverse_styletransfer.diction import word_classes as wc
from fairverse_styletransfer.diction.adverbs import first_position, next_position, previous_word
from fairverse_styletransfer.diction.line import Line
from fairverse_styletransfer.diction.word_classes import tags

_DO = {"VB": "do", "VBZ": "does", "VBD": "did"}
_PRONOUNS = wc.SUBJECTS | {"it", "you", "who", "that", "which"}
_OPENERS = wc.COORDINATORS | wc.INTERJECTIONS | {""}
_FRONTED = _OPENERS | wc.QUESTIONS | wc.ADVERBS | wc.PARTICLES
# Each is also the present tense of a rarer verb.
_PASTS = frozenset("saw found fell felt rose bore wound ground bound lay".split())
_SAYING = frozenset("said cried answered replied thought asked whispered".split())
# "Not" follows these in modern English too, or belongs to the verb after them.
_TAKE_NOT = frozenset("need dare let hope".split())
_TAKE_NOT_TO = frozenset(
    "try choose seem pretend decide promise learn swear prefer pray beg ask tell warn teach".split()
)
_TAKE_THEE = frozenset("get hie haste sit".split())


def reorder(line: Line, words: Sequence[str]) -> None:
    """`words` are the line's own, each in its modern form."""
    for at, word in enumerate(words):
        if line.is_hyphenated(at):
            continue
        if word in _TAKE_THEE and line.after(at) == "thee" and previous_word(line, at) in _OPENERS:
            line.edit(at, "hurry" if word in ("hie", "haste") else word, at + 1)
        elif line[at] in wc.AFTER_THOU and _lacks_its_subject(line, at):
            line.edit(at, f"{word} you")
        elif line[at] == "or" and line.after(at) == "ere":
            line.edit(at, "before", at + 1)
        elif line[at] == "canst" and line.after(at) == "not":
            line.edit(at, "cannot", at + 1)
        elif tags(word) & wc.FINITE:
            _move_subject(line, words, at)
            _move_not(line, words, at)


def _lacks_its_subject(line: Line, at: int) -> bool:
    """ "Dost see?" """
    opens = line.opens_sentence(at) or line.before(at) in wc.QUESTIONS - {"which"}
    return opens and line[at] != "art" and line.is_question(at) and "thou" not in line.words[at:]


def _tense(verb: str, subject: str) -> str | None:
    """The verb's tag, as the main verb of this subject."""
    found = [tag for tag in ("VBZ", "VB", "VBD") if tag in tags(verb)]
    if subject in ("he", "she", "it") or verb in _PASTS:
        found = [tag for tag in found if tag != "VB"]
    if subject in ("i", "we", "they", "you", "thou", "ye"):
        found = [tag for tag in found if tag != "VBZ"]
    return found[0] if found else None


def _has_ending(line: Line, words: Sequence[str], at: int) -> bool:
    """Whether the verb had an archaic ending, which shows that it is finite."""
    return words[at] != line[at] and line[at].endswith(("st", "th"))


def _is_inverted(line: Line, words: Sequence[str], verb: int, pronoun: int) -> bool:
    """Whether the pronoun is the subject of the verb before it, and not of one after it."""
    subject, lead, later = line[pronoun], line.before(verb), next_position(line, pronoun)
    following = words[later] if later < len(line) and line.before(later) else ""
    if subject == "thou" and _has_ending(line, words, verb):
        has_verb = following == "must" or (
            bool(following)
            and following != line[later]
            and (following in wc.AUXILIARIES or _has_ending(line, words, later))
        )
        return not has_verb and previous_word(line, verb) not in wc.RELATIVES | {"thou"}
    is_verb = _has_ending(line, words, verb) or words[verb] == "be" or wc.is_often_verb(words[verb])
    has_verb = following in wc.AUXILIARIES or (
        bool(tags(following) & wc.FINITE)
        and (wc.is_often_verb(following) or not wc.is_nominal(following))
    )
    return (
        is_verb
        and lead in _FRONTED
        and previous_word(line, verb) not in _PRONOUNS
        and not has_verb
        and line.after(pronoun) not in ("who", "that")
    )


def _move_subject(line: Line, words: Sequence[str], at: int) -> None:
    """ "Knowest thou" is "do you know", "said he" is "he said", and "go thou" is "go"."""
    verb, lead, has_ending = words[at], line.before(at), _has_ending(line, words, at)
    pronoun = at + 1 + (line.after(at) == "not")
    subject = line.after(pronoun - 1)
    is_asked = lead in wc.QUESTIONS - {"which"} or line.is_question(at)
    is_it_asked = subject == "it" and is_asked and has_ending and lead not in ("what", "whom")
    if not (subject in wc.SUBJECTS or is_it_asked) or not _is_inverted(line, words, at, pronoun):
        return
    last = pronoun + (pronoun == at + 1 and line.after(pronoun) == "not")
    denial = " not" if last > at + 1 else ""
    tense, who = _tense(verb, subject), "I" if subject == "i" else words[pronoun]
    if tense is None:
        return
    if subject in ("thou", "ye") and tense == "VB" and not has_ending and not is_asked:
        # "Come ye nations" calls them by name.
        if denial or subject == "thou" or "NNS" not in tags(line.after(last)):
            line.edit(at, f"do not {verb}" if denial else verb, last)
    elif verb == "be":
        return
    elif (
        verb in _SAYING
        and not has_ending
        and not denial
        and lead not in wc.QUESTIONS
        and not (is_asked and line.after(last))
    ):
        line.edit(at, f"{who} {verb}", last)
    elif (
        is_asked
        or (subject == "thou" and has_ending)
        or (denial and lead in _OPENERS)
        or lead == "nor"
    ):
        line.edit(at, f"{_DO[tense]} {who}{denial} {wc.lemma(verb, tense)}", last)
    elif denial:
        line.edit(at, f"{who} {_DO[tense]} not {wc.lemma(verb, tense)}", last)
    elif tense != "VB" and not (line.after(last) and wc.is_participle(verb)):
        line.edit(at, f"{who} {verb}", last)


def _move_not(line: Line, words: Sequence[str], at: int) -> None:
    """ "I know not" is "I do not know", and "fear me not" is "do not fear me"."""
    has_object = line.after(at) in wc.OBJECTS
    last = at + 1 + has_object
    following = line.after(last)
    if line.after(last - 1) != "not" or following in ("only", "even") or "VBG" in tags(following):
        return
    tense = _tense(words[at], previous_word(line, at))
    if tense is None or words[at] == "be":
        return
    stem = wc.lemma(words[at], tense)
    if stem in _TAKE_NOT or (stem in _TAKE_NOT_TO and "to" in line.words[last : last + 3]):
        return
    if _is_main_verb(line, words, at, tense):
        line.edit(at, " ".join([_DO[tense], "not", stem, *words[at + 1 : last]]), last)


def _is_main_verb(line: Line, words: Sequence[str], at: int, tense: str) -> bool:
    """Whether it is finite, and its subject, if it has one, stands before it."""
    verb, start = words[at], first_position(line, at)
    subject, is_verb = line.before(start), _has_ending(line, words, at) or wc.is_often_verb(verb)
    if subject in _PRONOUNS:
        is_governed = line.before(start - 1) in wc.AUXILIARIES | {"let"}
        return not is_governed and (subject in wc.SUBJECTS or is_verb)
    if subject in _OPENERS:
        shares_a_subject = start > 1 and bool(subject) and not wc.AUXILIARIES & {*words[:at]}
        return is_verb and not line.is_question(at) and (tense == "VB" or shares_a_subject)
    is_sure = _has_ending(line, words, at) or (wc.is_only_verb(verb) and not wc.is_participle(verb))
    return is_sure and wc.is_nominal(subject) and not wc.is_determiner(subject)
