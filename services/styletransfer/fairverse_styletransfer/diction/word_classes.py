"""What parts of speech a word can be: closed classes by list, and open ones by LemmInflect."""

import re
from functools import lru_cache
from pathlib import Path

from lemminflect import getAllInflections, getAllLemmas


def _listed(text: str) -> frozenset[str]:
    return frozenset(re.sub("#.*", "", text).split())


MODALS = _listed("will shall can may must would should could might cannot ought durst")
NEGATED = {
    "don't": "do", "didn't": "did", "aren't": "are", "weren't": "were", "haven't": "have",
    "hadn't": "had", "won't": "will", "shan't": "shall", "can't": "can", "cannot": "can",
    "wouldn't": "would", "couldn't": "could", "shouldn't": "should", "mustn't": "must",
    "sha'n't": "shall", "needn't": "need", "mightn't": "might",
}  # fmt: skip
AFTER_YOU = MODALS | {*NEGATED} | _listed("are were have had do did")
"""The auxiliaries that agree with "you"."""
AFTER_THOU = _listed(
    """art wert wast hast hadst dost didst wilt shalt canst mayst mayest wouldst couldst shouldst
    mightst can'st may'st would'st could'st should'st might'st did'st had'st"""
)
AFTER_HE = _listed("is was has does hath doth isn't wasn't hasn't doesn't")
AUXILIARIES = AFTER_YOU | AFTER_THOU - {"art"} | AFTER_HE | {"am"}
SUBJECTS = _listed("i he she we they thou ye")
OBJECTS = _listed(
    """me him her us them thee it you myself thyself himself herself itself yourself ourselves
    themselves"""
)
ONE = _listed("a an this each every one another")
MANY = _listed("these those many few both two three four five six seven ten hundred thousand")
POSSESSIVES = _listed("my thy his her its our your their whose thine")
DETERMINERS = ONE | MANY | POSSESSIVES | _listed("the th' some no any such yon yon' yonder ev'ry")
QUESTIONS = _listed("what why how where when whence whither wherefore whom which")
RELATIVES = _listed("who that which whoever whoso whoe'er")
COORDINATORS = _listed("and an' or but nor yet")
SUBORDINATORS = QUESTIONS | _listed(
    """if though although tho tho' while whilst because unless lest whether whenever wherever whatever
    however whene'er where'er whate'er howe'er wherein whereon that who"""
)
EITHER = _listed("for as than till until since before after ere like but save except")
"""Each is a preposition or a conjunction."""
PREPOSITIONS = _listed(
    """of in on at by to from with without within into onto unto upon over o'er under beneath 'neath
    above below behind beside besides between betwixt 'twixt among amongst amid amidst 'mid 'mong
    against 'gainst through thro throughout toward towards across along around round about beyond
    near past off o' i' thro'"""
)
ADVERBS = _listed(
    """not never ne'er ever e'er still too also alone only once now then thus so oft often always
    alway already again just but even e'en soon here there yet first last long well almost quite
    sometimes seldom scarce perhaps perchance indeed surely ne'ermore nevermore forever rather
    straightway neither twice thrice best most fain hence therefore yourself thyself"""
)
PARTICLES = _listed("up down out away back forth off on in by home aside apart together along")
INTERJECTIONS = _listed("o oh ah lo alas nay yea yes")
CLOSED = frozenset().union(
    AUXILIARIES, SUBJECTS, OBJECTS, DETERMINERS, RELATIVES, COORDINATORS, SUBORDINATORS, EITHER,
    PREPOSITIONS, INTERJECTIONS, ADVERBS - {"long", "last", "best", "first"},
    _listed("all up down out away forth more less mine yours none"),
)  # fmt: skip

FINITE = frozenset({"VB", "VBZ", "VBD"})
_USUALLY_VERBS = _listed(Path(__file__).with_name("usually_verbs.txt").read_text(encoding="utf-8"))
_OFTEN_VERBS = _listed(
    """love rest sleep dawn dance smile sigh sail dream fear hope care doubt work promise change
    matter praise blame curse rule guide guard bloom end long like last mind heed thank"""
)
# What the dictionary lacks.
_NOUNS = _listed("act bar chime dam jest log pan retreat shallow top")
_UNLISTED = {
    "spake": ("VBD", "speak"), "sate": ("VBD", "sit"), "wist": ("VBD", "know"),
    "wrought": ("VBD", "work"), "bade": ("VBD", "bid"), "dared": ("VBD", "dare"),
    "sung": ("VBD", "sing"), "rung": ("VBD", "ring"), "sprung": ("VBD", "spring"),
    "sunk": ("VBD", "sink"), "begun": ("VBD", "begin"), "writ": ("VBD", "write"),
    "dares": ("VBZ", "dare"), "thanks": ("NNS", "thank"), "people": ("NNS", "person"),
}  # fmt: skip


def past_spellings(stem: str) -> tuple[str, ...]:
    """What a word may be that is written as this stem and "'d"."""
    return f"{stem}ed", f"{stem}d", f"{stem[:-1]}ied", f"{stem}{stem[-1:]}ed"


@lru_cache(maxsize=50_000)
def _readings(word: str) -> dict[str, tuple[str, ...]]:
    """The lemmas that the word is a form of, by Penn Treebank tag."""
    if word.endswith("'d"):
        stem = word[:-2]
        found = next((own for own in map(_readings, past_spellings(stem)) if "VBD" in own), {})
        return {} if stem in CLOSED else found
    readings: dict[str, tuple[str, ...]] = {}
    for part, lemmas in getAllLemmas(word).items():
        for lemma in lemmas:
            forms = getAllInflections(lemma, part)
            # A participle that is spelt as the past tense is not listed.
            for tag, spellings in ({"VBN": forms.get("VBD", ())} | forms).items():
                if word in spellings and not (tag == "NNS" and word == lemma):
                    readings[tag] = (*readings.get(tag, ()), lemma)
    # The dictionary gives a mass noun no plural, but verse has "sands" and "calms".
    if "VBZ" in readings and (word[:-1] in _NOUNS or "NOUN" in getAllLemmas(word[:-1])):
        readings.setdefault("NNS", (word[:-1],))
    if word in _NOUNS:
        readings["NN"] = (word,)
    # It has only "leapt" and "built", where verse has "leaped" and "builded" too.
    if not readings and word.endswith("ed") and "VERB" in getAllLemmas(word[:-2]):
        readings = {"VBD": (word[:-2],), "VBN": (word[:-2],)}
    if word in _UNLISTED:
        tag, stem = _UNLISTED[word]
        readings[tag] = (stem,)
    return readings


@lru_cache(maxsize=50_000)
def tags(word: str) -> frozenset[str]:
    """Empty for a word of a closed class, and for one that the dictionary lacks."""
    return frozenset() if word in CLOSED else frozenset(_readings(word)) - {"VBP"}


def lemma(word: str, tag: str) -> str:
    found = _readings(word).get(tag, (word,))
    return max(found, key=lambda own: (own in _USUALLY_VERBS, word.startswith(own[:-1])))


def is_verb_stem(word: str) -> bool:
    return "VB" in _readings(word)


def is_only_verb(word: str) -> bool:
    return bool(found := tags(word)) and all(tag.startswith("VB") for tag in found)


def is_usually_verb(word: str) -> bool:
    """True of "sings" and "fall", which can be nouns, and false of "waves" and "light"."""
    finite = tags(word) & FINITE
    return bool(finite) and (
        is_only_verb(word) or any(lemma(word, tag) in _USUALLY_VERBS for tag in finite)
    )


def is_often_verb(word: str) -> bool:
    """Also true of "loves" and "dream", which only a pronoun or an object shows to be verbs."""
    return is_usually_verb(word) or bool(verb_lemmas(word) & _OFTEN_VERBS and tags(word) & FINITE)


def verb_lemmas(word: str) -> set[str]:
    return {lemma(word, tag) for tag in _readings(word) if tag.startswith("VB")}


def is_adjective(word: str) -> bool:
    """And no noun."""
    return bool(tags(word) & {"JJ", "JJR", "JJS"}) and "NN" not in tags(word)


def is_participle(word: str) -> bool:
    """True of "left", which is a past tense too, and false of "come"."""
    return tags(word) & {"VB", "VBN"} == {"VBN"}


def is_adverb(word: str) -> bool:
    return word in ADVERBS or (word.endswith("ly") and tags(word) <= {"RB"})


def is_determiner(word: str) -> bool:
    return word in DETERMINERS or (word.endswith("'s") and word[:-2] not in CLOSED | {"let"})


def is_nominal(word: str) -> bool:
    """A noun or an adjective, or a word that is unknown and so most likely one."""
    found = tags(word)
    is_unknown = bool(word) and not found and word not in CLOSED and not is_adverb(word)
    return is_unknown or any(tag[:2] in ("NN", "JJ") for tag in found)


def opens_object(word: str) -> bool:
    return word in OBJECTS or word == "all" or is_determiner(word)


def needs_a_noun(word: str) -> bool:
    return is_determiner(word) or word in PREPOSITIONS
