"""The archaic or modern form of one word, given the words before and after it."""

import re

from fairverse.verse.prosody.dictionary import look_up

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
AFTER_THOU = {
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
_FROM_THOU = {old: new for new, old in AFTER_THOU.items()} | {"wast": "were"}
_AFTER_MINE = frozenset("own eye eyes ear ears arm arms".split())
_PRONOUNS = frozenset("i you he she it we they who that there what where how why".split())
_BEFORE_SUBJECT = frozenset(
    "and but or if when while where that as for though till until how why what o oh so now yet".split()
)
VERBS = frozenset(
    """know love see hear come go say think seek sing speak walk sleep weep give take make keep
    bring hold lie stand look feel call leave live dream seem need want shine tell find""".split()
)


def to_modern(before: str, word: str, after: str) -> str:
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
    stems.sort(key=lambda stem: stem not in VERBS)
    return next((stem for stem in stems if look_up(stem)), None)


def to_archaic(before: str, word: str, after: str) -> str:
    if word == "you":
        has_verb = before in AFTER_THOU or after in AFTER_THOU or after in VERBS
        opens_clause = after and (not before or before in _BEFORE_SUBJECT)
        return "thou" if has_verb or opens_clause else "thee"
    if word in AFTER_THOU and "you" in (before, after):
        return AFTER_THOU[word]
    if before == "you" and word in VERBS:
        return f"{word.removesuffix('e')}est"
    if word.endswith("s") and word[:-1] in VERBS and before in ("he", "she", "it", "who", "that"):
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
