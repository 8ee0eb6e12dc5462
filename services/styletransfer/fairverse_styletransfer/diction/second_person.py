"""Whether "you" is a subject or an object, and which verbs agree with it."""

from collections.abc import Iterator

from fairverse_styletransfer.diction import word_classes as wc
from fairverse_styletransfer.diction.adverbs import next_position, next_word, previous_word
from fairverse_styletransfer.diction.coordination import BEFORE_A_BARE_VERB, coordinated
from fairverse_styletransfer.diction.line import Line
from fairverse_styletransfer.diction.word_classes import tags

_BEFORE_A_CLAUSE = frozenset(
    """think know say hope wish swear believe suppose guess dream fear doubt trust forget remember
    seem feel find hear see mean declare confess vow fancy deem understand wonder imagine""".split()
)
_BEFORE_A_REQUEST = frozenset(
    """pray beg charge entreat beseech ask tell warn want have do give bring send show teach offer
    lend owe grant leave call keep hold""".split()
)
_OPENERS = wc.SUBORDINATORS | wc.COORDINATORS | wc.INTERJECTIONS | {"", "so", "now", "then"}
_IT_IS = frozenset("is was 'tis 'twas 'twere it's that's be been".split())
_HAVE_A_SUBJECT = wc.SUBJECTS | wc.MODALS | {"to", "it", "you", "i'd", "i'll", "we'll", "they'll"}
_NAMES_CALLED = frozenset(
    """fool slave man beggar dog devil baby mother father king queen star sun flower wind thing
    summer winter martyr bully cheat brute monkey ape hound witch""".split()
)
_SAID_TO = frozenset("thank bless pray curse damn love miss let help".split())


def is_subject(line: Line, at: int) -> bool:
    """Also true where "thou" is said with no verb: "O you", "it is you"."""
    before, after = line.before(at), line.after(at)
    has_verb = _next_verb(line, at) is not None
    if before in wc.PREPOSITIONS:
        return False
    if _inverted_verb(line, at) is not None or before in _IT_IS:
        return True
    if before == "it" and line.before(at - 1) in _IT_IS:
        return True
    if before in wc.EITHER:
        return _opens_its_clause(line, at)
    if before in ("and", "or", "nor") and not has_verb:
        return _is_joined_to_a_subject(line, at)
    if before in _OPENERS or before in ("neither", "either"):
        return True
    if (after, line.after(at + 1)) == ("and", "i"):
        return not wc.verb_lemmas(before) or bool(wc.verb_lemmas(before) & _BEFORE_A_CLAUSE)
    if wc.verb_lemmas(before) and not wc.is_adverb(before) and not _is_noun(line, at - 1):
        return _opens_a_clause_after_a_verb(line, at)
    is_fronted = wc.is_adverb(before) and previous_word(line, at) in _OPENERS | _IT_IS - {"and"}
    is_called = after in wc.RELATIVES or (bool(after) and _later_verb(line, at) is not None)
    return has_verb or is_called or (is_fronted and line[at - 2] not in wc.COORDINATORS)


def verbs_of(line: Line, at: int) -> Iterator[int]:
    """The finite verbs that take their person from the "you" at `at`."""
    for verb in (_relative_verb(line, at), _main_verb(line, at)):
        if verb is not None:
            yield from (verb, *coordinated(line, verb))


def _main_verb(line: Line, at: int) -> int | None:
    before = line.before(at)
    is_compound = line[at + 1] in ("and", "or", "nor") or (
        before in ("and", "or") and line.before(at - 1) in wc.SUBJECTS and not line.before(at - 2)
    )
    if not is_subject(line, at):
        return None
    if (verb := _inverted_verb(line, at)) is not None:
        return None if is_compound and line.after(at + 1) in wc.SUBJECTS else verb
    if (verb := _next_verb(line, at)) is not None:
        return None if is_compound or (before == "be" and wc.is_participle(line[verb])) else verb
    return None if is_compound or before in _IT_IS | {"as", "than"} else _later_verb(line, at)


def _relative_verb(line: Line, at: int) -> int | None:
    """ "You who are", and with a name between: "you, my friend, who have"."""
    who = _relative_pronoun(line, at)
    if who is None or line.before(at) in ("tell", "told", "ask", "show"):
        return None
    verb, is_next = _next_verb(line, who), who == next_position(line, at)
    if verb is None and is_next and line.after(who) in wc.PREPOSITIONS:
        verb = _later_verb(line, who)
    if verb is None:
        return None
    word = line[verb]
    is_plain = line[who] == "who" or word in wc.AFTER_YOU or wc.is_often_verb(word)
    # A past tense would suit the name between just as well.
    is_present = word in ("are", "have", "do") or "VB" in tags(word)
    return verb if is_plain and (is_next or is_present) else None


def _relative_pronoun(line: Line, at: int) -> int | None:
    for who in range(at + 1, min(at + 6, len(line))):
        word = line[who]
        if line.opens_sentence(who):
            break
        if word in ("who", "that") and (who == next_position(line, at) or line.mark(who) == ","):
            return who
        if word in wc.SUBORDINATORS | wc.COORDINATORS or tags(word) & {"NNS", "VBZ"}:
            break
    return None


def _agrees(word: str) -> bool:
    return word in wc.AFTER_YOU or word in ("be", "was") or bool(tags(word) & {"VB", "VBD"})


def _inverted_verb(line: Line, at: int) -> int | None:
    """The verb that stands before its subject: "do you", "will not you", "why weep you"."""
    verb = at - 1 - (line.before(at) == "not" and bool(line.before(at - 1)))
    word = line[verb] if line.before(at) else ""
    lead, following = previous_word(line, verb), next_word(line, at)
    if not _agrees(word) or word in ("be", "was") or lead in _HAVE_A_SUBJECT:
        return None
    if word in wc.AFTER_YOU:
        is_noun = word in ("will", "might", "can") and wc.is_determiner(lead)
        is_held = word in ("have", "had") and lead == "who" and not wc.is_participle(following)
        return None if is_noun or is_held or following in wc.MODALS | {"are", "were"} else verb
    has_own_verb = following in wc.AFTER_YOU or (
        wc.is_only_verb(following) and "VBD" in tags(following)
    )
    if has_own_verb or not wc.is_often_verb(word):
        return None
    if lead == "what":
        # "What" is the subject in "what drew you".
        return verb if "VB" in tags(word) or word in ("said", "saw", "heard") else None
    if lead in wc.QUESTIONS - {"which", "whom"}:
        return verb if word not in ("long", "like") else None
    opens = lead in wc.INTERJECTIONS | {""} or (
        lead in wc.COORDINATORS and line.opens_sentence(verb - 1)
    )
    # A question may run on past the line's end.
    is_asked = line.is_question(at) or (word in ("think", "know") and line.opens_sentence(verb))
    return verb if opens and is_asked and word not in _SAID_TO else None


def _opens_its_clause(line: Line, at: int) -> bool:
    """After a word such as "for" or "before", which may also be a preposition."""
    before, is_first = line.before(at), not line.before(at - 1)
    if before in ("as", "than") or (line.after(at), line.after(at + 1)) == ("and", "i"):
        return True
    if before in ("till", "until", "since", "ere"):
        return True
    if _next_verb(line, at) is None:
        has_aside = line.mark(at + 1) == "," and _later_verb(line, at) is not None
        return is_first and (before == "but" or (before == "for" and has_aside))
    if before in ("for", "like", "save", "except"):
        is_first |= line.before(at - 1) in wc.OBJECTS and not wc.is_participle(next_word(line, at))
        return (
            is_first
            or line.before(at - 1) in wc.INTERJECTIONS
            or next_word(line, at) in wc.AFTER_YOU
        )
    return True


def _opens_a_clause_after_a_verb(line: Line, at: int) -> bool:
    """ "I know you sing", against "I hear you sing"."""
    governs, verb = wc.verb_lemmas(line.before(at)), next_word(line, at)
    takes_a_clause = bool(governs & _BEFORE_A_CLAUSE)
    if _next_verb(line, at) is None:
        return False
    if verb in wc.AFTER_YOU:
        is_bare = verb in ("have", "do") and bool(governs & BEFORE_A_BARE_VERB - {"see", "hear"})
        return not is_bare and (takes_a_clause or previous_word(line, at - 1) not in wc.RELATIVES)
    is_past = tags(verb) & {"VB", "VBN", "VBD"} == {"VBD"} and not verb.endswith(("ed", "stood"))
    if governs & (BEFORE_A_BARE_VERB | _BEFORE_A_REQUEST):
        return is_past
    if not takes_a_clause:
        return is_past or (
            "VB" in tags(verb) and wc.is_usually_verb(verb) and not wc.is_adjective(verb)
        )
    if governs & {"wish", "find"}:
        return is_past or wc.is_only_verb(verb)
    return "JJ" not in tags(verb) or wc.is_often_verb(verb)


def _is_noun(line: Line, at: int) -> bool:
    """Of a word that could also be a verb: "the love you gave"."""
    word, lead = line[at], line.before(at)
    if not wc.is_nominal(word) or lead in _HAVE_A_SUBJECT | wc.AUXILIARIES | wc.RELATIVES:
        return False
    if wc.needs_a_noun(lead) or (wc.is_adjective(lead) and not wc.is_adverb(lead)):
        return True
    verb = next_word(line, at + 1)
    could_be_an_order = "VB" in tags(word) and lead in _OPENERS and "VB" in tags(verb)
    has_verb = verb in wc.AFTER_YOU or (wc.is_often_verb(verb) and not could_be_an_order)
    return has_verb and not wc.is_often_verb(word)


def _is_joined_to_a_subject(line: Line, at: int) -> bool:
    """ "My brother and you", against "for my brother and you"."""
    other = line.before(at - 1)
    if other in wc.SUBJECTS or other in wc.OBJECTS:
        return other in wc.SUBJECTS
    if not other:
        return at == 1 or bool(line.after(at)) or line.mark(at + 1) in (",", "?")
    if line.after(at) in ("who", "that", "too", "alone") or wc.is_determiner(line.after(at)):
        return True
    start = at - 2
    while wc.is_determiner(line.before(start)) or "JJ" in tags(line.before(start)):
        start -= 1
    return line.before(start) in _OPENERS - {"that"} and at + 1 < len(line)


def _next_verb(line: Line, at: int) -> int | None:
    """The verb that follows the pronoun at `at`, with only adverbs between."""
    if line.after(at) in ("long", "like") and line.before(at) in _OPENERS | {"do"} - {"and"}:
        following = line.after(at + 1)
        if following in ("to", "for", "") or following in wc.OBJECTS:
            return at + 1
    verb = next_position(line, at)
    word, after = next_word(line, at), line.after(verb)
    if not _agrees(word) or line.is_hyphenated(verb) or line.is_name(verb):
        return None
    if word in wc.AFTER_YOU:
        is_fronted = line.before(at) in wc.EITHER and after in wc.SUBJECTS | {"you"}
        return None if is_fronted and word in wc.MODALS else verb
    return None if _is_a_name_called(line, at, verb) else verb


def _is_a_name_called(line: Line, at: int, verb: int) -> bool:
    """ "You fool", "you wicked man", "you flower of spring"."""
    word, after = line[verb], line.after(verb)
    if not wc.is_nominal(word) or wc.opens_object(after):
        return False
    if after == "of":
        return not wc.is_often_verb(word) or word in ("guide", "guard", "love", "hope")
    if wc.is_often_verb(word):
        return False
    return word in _NAMES_CALLED or ("JJ" in tags(word) and wc.is_nominal(after))


def _later_verb(line: Line, at: int) -> int | None:
    """Past an aside or an object: "you, my love, are", "you the crown have won"."""
    # After a name that is called, a bare verb gives an order: "you fool, go".
    is_called = wc.is_nominal(line.after(at)) or bool(
        wc.INTERJECTIONS & {line.before(at), line[at + 1]}
    )
    in_aside = False
    for later in range(at + 1, len(line)):
        word, before = line[later], line.before(later)
        if line.opens_sentence(later):
            return None
        in_aside = (in_aside and bool(before)) or word in wc.RELATIVES | {"whom", "whose"}
        in_aside |= not before and word in wc.SUBORDINATORS | wc.EITHER | {"i"}
        if in_aside:
            continue
        if word in wc.SUBJECTS | wc.SUBORDINATORS | wc.AFTER_HE | {"you"} or (
            not before and word in wc.COORDINATORS
        ):
            return None
        if wc.needs_a_noun(before) or before in wc.COORDINATORS or line.is_hyphenated(later):
            continue
        if word in wc.AFTER_YOU:
            has_subject = "NNS" in tags(before) and word in ("are", "were") and line.mark(at + 1)
            return None if has_subject or line.after(later) in wc.SUBJECTS | {"you"} else later
        if _agrees(word) and wc.is_usually_verb(word) and not line.is_name(later):
            if (
                "VB" in tags(word)
                and is_called
                and not all(map(line.before, range(at + 1, later + 1)))
            ):
                return None
            is_described = wc.is_nominal(word) and "JJ" in tags(before)
            is_passive = wc.is_participle(word) and not wc.opens_object(line.after(later))
            if not is_described and not is_passive:
                return later
    return None
