"""A verb's archaic forms from its modern ones, and back."""

import re
from functools import lru_cache

from lemminflect import getInflection

from fairverse.verse.prosody.dictionary import look_up
from fairverse_styletransfer.diction.word_classes import (
    CLOSED,
    NEGATED,
    is_often_verb,
    is_verb_stem,
    lemma,
    tags,
)

_WITH_THOU = {
    "are": "art", "were": "wert", "was": "wast", "have": "hast", "had": "hadst", "do": "dost", "did": "didst",
    "will": "wilt", "shall": "shalt", "can": "canst", "may": "mayst", "would": "wouldst",
    "could": "couldst", "should": "shouldst", "might": "mightst", "ought": "oughtest",
    "said": "saidst", "laid": "laidst", "paid": "paidst",
}  # fmt: skip
_SAME_WITH_THOU = frozenset({"must", "be", "durst", "wist"})
_WITH_YOU = {old: new for new, old in _WITH_THOU.items()} | {
    "wilst": "will", "bidst": "bid", "beest": "are", "be'st": "are", "doest": "do", "mayest": "may",
    "wouldest": "would", "couldest": "could", "shouldest": "should", "mightest": "might",
}  # fmt: skip
_PREFIX = re.compile("(?:o'er|over|under|fore|out|be|un|up|en|re|dis|mis)(?=...)")
_WITH_HE = {"has": "hath", "does": "doth", "says": "saith"}
_FROM_HE = {old: new for new, old in _WITH_HE.items()} | {"doeth": "does"}


def with_thou(verb: str, *, inverted: bool = False) -> str:
    """ "Set" gives "settest", "knew" "knewest", and "walked" "didst walk"."""
    if verb in NEGATED:
        return f"{with_thou(NEGATED[verb])} not"
    if verb in _WITH_THOU or verb in _SAME_WITH_THOU:
        return _WITH_THOU.get(verb, verb)
    stem = lemma(verb, "VBD")
    if "VB" not in tags(verb) and verb.endswith(("ed", "'d")) and len(stem) < len(verb):
        return f"{verb}st" if inverted else f"didst {stem}"
    return _suffixed(verb, "st")


def with_he(verb: str) -> str:
    """ "Sets" gives "setteth"."""
    return _WITH_HE.get(verb) or _suffixed(lemma(verb, "VBZ"), "th")


def _suffixed(stem: str, ending: str) -> str:
    if stem.endswith("e"):
        return stem + ending
    if re.search("[^aeiou]y$", stem):
        return f"{stem[:-1]}ie{ending}"
    # A consonant is doubled just where the participle doubles it: "begin", but not "open".
    if is_verb_stem(stem) and (participles := getInflection(stem, "VBG", inflect_oov=False)):
        return f"{participles[0].removesuffix('ing')}e{ending}"
    doubles = re.search("(?:^|[^aeiou])[aeiou][bdgmnpt]$", stem)
    return f"{stem}{stem[-1] if doubles else ''}e{ending}"


@lru_cache(maxsize=50_000)
def from_thou(word: str, *, is_verb: bool = False) -> str | None:
    """The form that goes with "you", if the word can be one that goes with "thou".

    With `is_verb`, its stem need not be a verb that the dictionary knows.
    """
    if known := _WITH_YOU.get(word) or _WITH_YOU.get(word.replace("'", "")):
        return known
    if word in CLOSED or tags(word) - {"JJS", "RBS"}:
        return None
    if match := re.fullmatch("(.{2,})[e']d[e']?st", word):
        for past in (f"{match[1]}ed", f"{match[1]}{match[1][-1]}ed"):
            if "VBD" in tags(past):
                return past
    match = re.fullmatch("(.{2,}?)(?:est|'st|(?<=[dtwkl])st)", word)
    return _stem(match[1], past=True, is_verb=is_verb and not tags(word)) if match else None


@lru_cache(maxsize=50_000)
def from_he(word: str) -> str | None:
    """ "Setteth" gives "sets", and "teeth" nothing."""
    if word in _FROM_HE:
        return _FROM_HE[word]
    match = re.fullmatch("(.{2,})eth", word)
    if not match or tags(word):
        return None
    stem = _stem(match[1], past=False, is_verb=not look_up(word) and not word.endswith("tieth"))
    if stem is None:
        return None
    if re.search("[^aeiou]y$", stem):
        return f"{stem[:-1]}ies"
    return stem + ("es" if re.search("(?:[sxz]|[sc]h|[^o]o)$", stem) else "s")


def _stem(base: str, *, past: bool, is_verb: bool) -> str | None:
    """The verb before a suffix, which may have dropped an e, doubled a letter or made y into i."""
    spellings = [base, f"{base}e", re.sub("i$", "y", base), re.sub(r"(.)\1$", r"\1", base)]
    spellings.append(re.sub("y$", "ie", base))
    # "Hopeth" is not from "hop", which would double its p.
    if _suffixed(base, "") != f"{base}e" or base.endswith(("th", "i")):
        spellings.insert(0, f"{base}e")
    found = [own for own in spellings if is_verb_stem(own) or (past and "VBD" in tags(own))]
    if found or not is_verb:
        return min(found, key=lambda own: not is_often_verb(own), default=None)
    prefix = _PREFIX.match(base)
    if prefix and (stem := _stem(base[prefix.end() :], past=past, is_verb=False)):
        return prefix[0] + stem
    return next((own for own in spellings if len(own) > 3 and tags(own)), None)
