"""Finds the pronouns that refer to a mention of one person or animal, by rule."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fairverse.fairness.gender import Gender, gender_of
from fairverse.fairness.mentions import Mention
from fairverse.verse.text import WORD, fold

SUBJECT, OBJECT, DETERMINER, POSSESSIVE, REFLEXIVE = range(5)
"""Positions in a `Gender`'s value."""

# "It" is left out: it seldom means the animal.
_GENDERS = {word: gender for gender in Gender for word in gender.value if word != "it"}
_DETERMINERS = frozenset(
    "the a an my thy his her its our your their this that these those some no".split()
)
_CONJUNCTIONS = frozenset(
    """and or nor but yet so if as when while where though till until because then who whom which
    that how why what""".split()
)
_PLACES = frozenset(
    "with about around round before behind beside beneath above near within over".split()
)
_PREPOSITIONS = _PLACES | frozenset(
    "of in on at by to for from into upon through under like without against among".split()
)
_SUBJECTS = frozenset("i we you thou ye he she they it".split())
_COPULAS = frozenset("is was 's be became becomes".split())
_NEVER_POSSESSED = (
    _DETERMINERS
    | _CONJUNCTIONS
    | _PREPOSITIONS
    | _SUBJECTS
    | frozenset(
        """is was are were be has had will shall would could should not away again now here there up
        down out off forth aside alone too well all once today tonight forever more""".split()
    )
) - {"will", "round"}
_GIVING = frozenset(
    """give gives gave bring brings brought send sends sent tell tells told teach taught offer
    offered lend lent deny denied grant granted wish wished pay paid owe owed call called""".split()
)
_CAUSING = frozenset("let lets make makes made bid bade help helped".split())
_SEEING = frozenset("see sees saw hear hears heard watch watched find found leave left".split())
_LEADING = frozenset(
    "follow followed take took lead led bear bore carry carried walk walked drive drove".split()
)
_DOINGS = frozenset(
    "go come sing weep speak pass die fall run stand sit walk pray cry dead asleep".split()
)


@dataclass(frozen=True)
class Pronoun:
    start: int
    end: int
    gender: Gender
    case: int


@dataclass(frozen=True)
class _Token:
    word: str
    """With no clitic: "she" for "she'll"."""
    start: int
    clitic: str
    pause: bool
    """Punctuation, or the verse's start, comes before it."""


def pronouns_of(verse: str, mention: Mention) -> list[Pronoun]:
    """None for a plural, whose pronouns suit every group, or where another person has the claim."""
    tokens = list(_tokens(verse))
    own = [at for at, token in enumerate(tokens) if mention.start <= token.start < mention.end]
    if mention.plural or not own:
        return []
    first, last = own[0], own[-1]
    gender = gender_of(verse[mention.start : mention.end])
    found = []
    for at, token in enumerate(tokens):
        theirs = _GENDERS.get(token.word)
        if theirs is None or gender not in (None, theirs):
            continue
        if theirs is Gender.NEUTER and mention.group.is_demographic:
            continue
        case = _case(tokens, at, in_own_clause=_is_own_clause(tokens, first, last, at))
        if (
            _looks_ahead(tokens, at, first, case)
            if at < first
            else _looks_back(tokens, first, last, at, case, is_gendered=bool(gender))
        ):
            found.append(Pronoun(token.start, token.start + len(token.word), theirs, case))
    # A farmer is "he" or "she", and not both.
    return [pronoun for pronoun in found if pronoun.gender is found[0].gender]


def _tokens(verse: str) -> Iterator[_Token]:
    end = 0
    for match in WORD.finditer(verse):
        word, mark, clitic = fold(match[0]).partition("'")
        pause = not end or verse[end : match.start()].strip(" ") not in ("", "-")
        yield _Token(word, match.start(), mark + clitic, pause)
        end = match.end()


def _case(tokens: list[_Token], at: int, *, in_own_clause: bool) -> int:
    word = tokens[at].word
    if word not in ("her", "his", "its"):
        return _GENDERS[word].value.index(word)
    after = [token for token in tokens[at + 1 : at + 2] if not token.pause]
    following, verb = (
        after[0].word if after else "",
        "" if tokens[at].pause else tokens[at - 1].word,
    )
    ends = not following or following in _NEVER_POSSESSED
    if word != "her":
        return POSSESSIVE if ends and following not in _PLACES | {"once", "all"} else DETERMINER
    if following == "own":
        return DETERMINER
    is_last = all(t.pause or t.word in _NEVER_POSSESSED for t in tokens[at + 2 : at + 3])
    is_manner = is_last and bool(re.fullmatch("(?!fami|fol|bel|melancho).{3,}ly", following))
    is_doing = following in _DOINGS or (is_last and following.endswith("ing"))
    is_governed = verb in _GIVING | _CAUSING or (verb in _SEEING and is_doing)
    is_governed |= verb in _LEADING and following in ("home", "back")
    return OBJECT if ends or is_manner or (is_governed and not in_own_clause) else DETERMINER


def _opens_clause(tokens: list[_Token], at: int) -> bool:
    """Whether the noun phrase that has this word stands where a subject does."""
    start = at
    for back in range(at, max(at - 4, -1), -1):
        if tokens[back].word in _DETERMINERS:
            start = back
            break
        if tokens[back].pause or tokens[back].word in _PREPOSITIONS | _CONJUNCTIONS | _SUBJECTS:
            break
    return tokens[start].pause or tokens[start - 1].word in _CONJUNCTIONS


def _is_own_clause(tokens: list[_Token], first: int, last: int, at: int) -> bool:
    """Whether the mention is the subject of the verb that the word at `at` follows."""
    between = range(last + 1, at)
    has_new_subject = any(
        tokens[i].word in _SUBJECTS - {"it", "you"}
        or (tokens[i].word in _DETERMINERS | _SUBJECTS and _opens_clause(tokens, i))
        for i in between
    )
    has_fronted_phrase = (
        tokens[0].word in _PREPOSITIONS and tokens[first - 1].word != tokens[0].word
    )
    is_subject = _opens_clause(tokens, first) or (has_fronted_phrase and first > 2)
    return last < at and is_subject and not tokens[last].clitic and not has_new_subject


def _looks_ahead(tokens: list[_Token], at: int, first: int, case: int) -> bool:
    """ "She is a woman", and "In her hand the woman held"."""
    between = [token.word for token in tokens[at + 1 : first]]
    if _is_equated(tokens, first):
        return case == SUBJECT and not _SUBJECTS.intersection(between)
    fronted = at > 0 and tokens[at - 1].word in _PREPOSITIONS and _opens_clause(tokens, at - 1)
    gender = _GENDERS[tokens[at].word]
    rivals = _SUBJECTS.intersection(between) or any(
        gender_of(t.word) is gender for t in tokens[:first]
    )
    is_governed = any(word in _PREPOSITIONS for word in between[-2:])
    return case == DETERMINER and fronted and not rivals and not is_governed


def _is_equated(tokens: list[_Token], first: int) -> bool:
    """Whether the mention is what "he" or "she" is said to be."""
    for at in range(max(first - 5, 0), first):
        if tokens[at].word in ("he", "she"):
            link, *rest = [
                *filter(None, [tokens[at].clitic]),
                *(token.word for token in tokens[at + 1 : first + 1]),
            ]
            joins = (_PREPOSITIONS | _CONJUNCTIONS - {"but"}).intersection(rest)
            if link in _COPULAS and not joins and not tokens[first].clitic:
                return not (rest and rest[0].endswith(("ing", "ed")))
    return False


def _looks_back(
    tokens: list[_Token], first: int, last: int, at: int, case: int, *, is_gendered: bool
) -> bool:
    gender = _GENDERS[tokens[at].word]
    between = [token.word for token in tokens[last + 1 : at]]
    # "At the man's side he stands" is about two people.
    is_adjacent = len(between) <= 1 and not any(t.pause for t in tokens[last + 1 : at + 1])
    if case == SUBJECT and is_adjacent and tokens[last].clitic:
        return False
    if _is_own_clause(tokens, first, last, at):
        # "The woman saw her" is about two people, and "took it with her" about one.
        joined = bool(_CONJUNCTIONS.intersection(between))
        is_vocative = tokens[at - 1].pause and at - 1 > last
        if case == OBJECT:
            is_relative = bool({"that", "which"}.intersection(between[1:]))
            return tokens[at - 1].word in _PLACES or is_relative or (is_vocative and not joined)
        if case != SUBJECT:
            return is_gendered or not _rivals(tokens, range(first), gender, any_role=False)
    earlier = [] if _is_equated(tokens, first) else range(first)
    is_subject = _opens_clause(tokens, first) and not tokens[last].clitic
    has_own_subject = gender.value[SUBJECT] in between
    return not (
        (not (is_subject and is_gendered) and _rivals(tokens, earlier, gender, any_role=False))
        or _rivals(
            tokens,
            [i for i in range(last + 1, at) if tokens[i].word not in _GENDERS],
            gender,
            any_role=not is_gendered or bool(tokens[last].clitic),
        )
        or (case == OBJECT and has_own_subject and tokens[at - 1].word not in _PLACES)
    )


def _rivals(tokens: list[_Token], among: Iterable[int], gender: Gender, *, any_role: bool) -> bool:
    """Whether someone else of this gender is named: as a subject, unless `any_role`."""
    return any(
        tokens[at].word == gender.value[SUBJECT] != "it"
        or (gender_of(tokens[at].word) is gender and (any_role or _opens_clause(tokens, at)))
        for at in among
    )
