"""Archaic and modern diction, by rule: pronouns, their verbs, and words such as "ere".

The rules label the joint decoder's data and wash diction out of its input. They also answer when
it has nothing better to offer.
"""

import re
from itertools import pairwise

from fairverse.verse.prosody.dictionary import look_up
from fairverse.verse.rewrite import Rewrite, Trace
from fairverse.verse.text import fold, words
from fairverse_styletransfer.drg.delete import Cut

ELIDED_WORD = re.compile(r"['’]?[^\W\d_]+(?:['’][^\W\d_]+)*")

_BOTH_WAYS = {
    "has": "hath", "does": "doth", "says": "saith", "your": "thy", "yours": "thine",
    "yourself": "thyself", "over": "o'er", "never": "ne'er", "ever": "e'er", "before": "ere",
    "often": "oft", "beneath": "'neath", "between": "betwixt", "morning": "morn", "evening": "eve",
    "nothing": "naught", "anything": "aught", "perhaps": "perchance", "yes": "yea", "it's": "'tis",
    "whatever": "whate'er", "wherever": "where'er", "whenever": "whene'er", "among": "'mong",
    "however": "howe'er", "whoever": "whoe'er", "against": "'gainst", "amid": "'mid", "spoke": "spake",
    "taken": "ta'en", "valley": "vale", "blessed": "blest", "dreary": "drear", "heaven": "heav'n",
    "power": "pow'r", "flower": "flow'r", "flowers": "flow'rs", "every": "ev'ry",
}  # fmt: skip
_AFTER_THOU = {
    "are": "art", "were": "wert", "have": "hast", "had": "hadst", "do": "dost", "did": "didst",
    "will": "wilt", "shall": "shalt", "can": "canst", "may": "mayst", "would": "wouldst",
    "could": "couldst", "should": "shouldst", "must": "must",
}  # fmt: skip
_TO_MODERN = {old: new for new, old in _BOTH_WAYS.items()} | {
    "thou": "you", "thee": "you", "ye": "you", "'twas": "it was", "'twere": "it were",
    "'twill": "it will", "'twixt": "between", "e'en": "even", "nought": "nothing", "ofttimes": "often",
    "methinks": "I think", "methought": "I thought", "wherefore": "why", "whence": "from where",
    "hither": "here", "thither": "there", "whither": "where", "yon": "that", "nigh": "near",
    "amidst": "amid", "amongst": "among", "thence": "from there", "whereon": "on which", "twain": "two",
    "wherein": "in which", "fain": "gladly", "durst": "dared", "mayhap": "perhaps", "alway": "always",
    "'tis": "it is",
    "brethren": "brothers", "beheld": "saw", "clad": "dressed",
    "ope": "open", "anon": "soon", "nay": "no", "unto": "to", "whilst": "while",
}  # fmt: skip
_FROM_THOU = {old: new for new, old in _AFTER_THOU.items()} | {"wast": "were"}
_AFTER_IT = {"is": "'tis", "was": "'twas", "were": "'twere", "will": "'twill"}
_IT = re.compile(rf"(?:^|(?<=[,;:] )|(?<=\band )|(?<=\bbut ))it ({'|'.join(_AFTER_IT)})\b", re.I)
_AFTER_MINE = frozenset("own eye eyes ear ears arm arms".split())
_PRONOUNS = frozenset("i you he she it we they who that there what where how why".split())
_BEFORE_SUBJECT = frozenset(
    "and but or if when while where that as for though till until how why what o oh so now yet".split()
)
_VERBS = frozenset(
    """know love see hear come go say think seek sing speak walk sleep weep give take make keep
    bring hold lie stand look feel call leave live dream seem need want shine tell find""".split()
)

_PAST = "said cried spake spoke came went stood sat saw heard sang thought answered replied quoth"
_INVERTED = re.compile(rf"\b({'|'.join(_PAST.split())}) (he|she|I|they|we)\b", re.I)
_NOT_AFTER = re.compile(rf"\b({'|'.join(sorted(_VERBS))}|fear|care|ask|heed)(s?) not\b", re.I)


def paraphrase(verse: str) -> str:
    """In modern words and modern order: "said he" is "he said", and "know not" is "do not know"."""
    text = change_diction(verse, "modern").text
    for pattern, reorder in (
        (_INVERTED, lambda m: f"{m[2]} {m[1].lower().replace('quoth', 'said')}"),
        (_NOT_AFTER, lambda m: f"{'does' if m[2] else 'do'} not {m[1].lower()}"),
    ):
        found = list(pattern.finditer(text))
        text = Cut(text, tuple(m.span() for m in found)).filled(list(map(reorder, found)))
    return text


def agrees(verse: str) -> bool:
    """False for "thou have", "thou is" and "thou sing"."""
    modern = {*_AFTER_THOU, *_VERBS, "is", "was", "has", "hath", "does", "doth"} - {"must"}
    return not any(first == "thou" and second in modern for first, second in pairwise(words(verse)))


def diction_of(verse: str) -> str:
    return "modern" if paraphrase(verse) == verse else "archaic"


def change_diction(verse: str, diction: str) -> Rewrite:
    tokens = list(ELIDED_WORD.finditer(verse))
    found = ["", *(fold(token[0]) for token in tokens), ""]
    convert = _modern if diction == "modern" else _archaic
    edits = {}
    for at, token in enumerate(tokens, 1):
        closes = not re.match(r" +\w", verse[token.end() :])
        new = convert(found[at - 1], found[at], "" if closes else found[at + 1])
        if new != found[at]:
            edits[token.span()] = new
    if convert is _archaic:
        for phrase in _IT.finditer(verse):
            edits.pop(phrase.span(1), None)
            edits[phrase.span()] = _AFTER_IT[fold(phrase[1])]
    cut = Cut(verse, tuple(sorted(edits)))
    fills = [edits[gap] for gap in cut.gaps]
    return Rewrite(
        cut.filled(fills), bool(edits), Trace(cut.content, tuple(cut.deleted), tuple(fills))
    )


def _modern(before: str, word: str, after: str) -> str:
    with_thou = "thou" in (before, after)
    if word == "thine":
        return "your" if after and after not in ("is", "are", "the", "alone") else "yours"
    if word in _FROM_THOU and (with_thou or word not in ("art", "wilt")):
        return _FROM_THOU[word]
    if word in _TO_MODERN:
        return _TO_MODERN[word]
    if word == "mine" and after in _AFTER_MINE:
        return "my"
    if word.endswith("'d") and word[:-2] not in _PRONOUNS:
        return next((w for w in (f"{word[:-2]}ed", f"{word[:-2]}d") if look_up(w)), word)
    if with_thou and (stem := _stem(word, "est|'st")):
        return stem
    stem = _stem(word, "eth")
    if (
        not stem
        or word in ("teeth", "beth", "seth", "elizabeth", "nazareth")
        or word.endswith("tieth")
    ):
        return word
    if re.search("[^aeiou]y$", stem):
        return f"{stem[:-1]}ies"
    return stem + ("es" if re.search("(?:s|sh|ch|x|o)$", stem) else "s")


def _stem(word: str, endings: str) -> str | None:
    match = re.fullmatch(f"(.{{2,}}?)(?:{endings})", word)
    if not match or word in ("best", "rest", "lest", "west", "dearest", "fairest"):
        return None
    base = match[1]
    doubled = base[-1] == base[-2] and base[-1] not in "eflsz"
    stems = [base[:-1] if doubled else base, f"{base}e", re.sub("i$", "y", base)]
    if re.search("(?:^|[^aeiou])[aeiou][^aeiouwy]$|v$", base):
        stems.insert(0, f"{base}e")
    stems.sort(key=lambda stem: stem not in _VERBS)
    return next((stem for stem in stems if look_up(stem)), None)


def _archaic(before: str, word: str, after: str) -> str:
    if word == "you":
        has_verb = before in _AFTER_THOU or after in _AFTER_THOU or after in _VERBS
        opens_clause = after and (not before or before in _BEFORE_SUBJECT)
        return "thou" if has_verb or opens_clause else "thee"
    if word in _AFTER_THOU and "you" in (before, after):
        return _AFTER_THOU[word]
    if before == "you" and word in _VERBS:
        return f"{word.removesuffix('e')}est"
    if word.endswith("s") and word[:-1] in _VERBS and before in ("he", "she", "it", "who", "that"):
        return f"{word[:-1].removesuffix('e')}eth"
    if word == "your" and after.startswith(tuple("aeiou")):
        return "thine"
    if word == "my" and after in _AFTER_MINE:
        return "mine"
    if word in _BOTH_WAYS:
        return _BOTH_WAYS[word]
    if not word.endswith("ed") or len(word) <= 5:
        return word
    # "Turned" sounds as "turn" does with a D or a T; "wicked" and "wanted" have a syllable more.
    sounds = {phones[:-1] for phones in look_up(word)[:1]} & {*look_up(word[:-2])}
    return f"{word[:-2]}'d" if sounds else word
