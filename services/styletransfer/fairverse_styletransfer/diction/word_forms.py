"""The archaic or modern form of a word that agrees with no other, where its neighbours allow it."""

from fairverse.verse.prosody.dictionary import look_up
from fairverse_styletransfer.diction import word_classes as wc
from fairverse_styletransfer.diction.adverbs import next_word
from fairverse_styletransfer.diction.line import Line
from fairverse_styletransfer.diction.word_classes import tags

_BOTH_WAYS = {
    "over": "o'er", "never": "ne'er", "ever": "e'er", "before": "ere", "often": "oft",
    "beneath": "'neath", "between": "betwixt", "morning": "morn", "evening": "eve",
    "nothing": "naught", "anything": "aught", "perhaps": "perchance", "yes": "yea", "it's": "'tis",
    "whatever": "whate'er", "wherever": "where'er", "whenever": "whene'er", "among": "'mong",
    "however": "howe'er", "whoever": "whoe'er", "against": "'gainst", "amid": "'mid", "spoke": "spake",
    "taken": "ta'en", "valley": "vale", "blessed": "blest", "dreary": "drear", "heaven": "heav'n",
    "power": "pow'r", "flower": "flow'r", "flowers": "flow'rs", "every": "ev'ry",
}  # fmt: skip
_TO_MODERN = {old: new for new, old in _BOTH_WAYS.items()} | {
    "thou": "you", "thee": "you", "ye": "you", "thy": "your", "thyself": "yourself",
    "thou'rt": "you're", "thou'lt": "you'll", "thou'st": "you've", "thou'dst": "you'd",
    "ye're": "you're", "ye'll": "you'll", "ye've": "you've", "ye'd": "you'd",
    "'tis": "it is", "'twas": "it was", "'twere": "it were", "'twill": "it will",
    "'twould": "it would", "'twixt": "between", "e'en": "even", "nought": "nothing",
    "ofttimes": "often", "methinks": "I think", "methought": "I thought", "wherefore": "why",
    "whence": "from where", "hither": "here", "thither": "there", "whither": "where", "yon": "that",
    "nigh": "near", "amidst": "amid", "amongst": "among", "thence": "from there",
    "whereon": "on which", "twain": "two", "wherein": "in which", "fain": "gladly",
    "durst": "dared", "mayhap": "perhaps", "alway": "always", "brethren": "brothers",
    "beheld": "saw", "clad": "dressed", "ope": "open", "anon": "soon", "nay": "no", "unto": "to",
    "'rt": "are", "whilst": "while", "quoth": "said", "tis": "it is", "twas": "it was",
}  # fmt: skip
_AFTER_MINE = frozenset("own eye eyes ear ears arm arms".split())
_AFTER_A_PRONOUN = frozenset("alike anew awhile aright evermore enough outright".split())
_VOWELS = tuple("aeiouh")
_TIMES = frozenset(
    """long now then dawn day daybreak morning noon evening night nightfall midnight sunrise sunset
    dark spring summer autumn winter death tomorrow""".split()
)
_HAVE_OR_BE = frozenset(
    """have has had hast hath hadst having be been being is are was were art wert am i've we've
    they've you've""".split()
)


def archaic_word(line: Line, at: int) -> str:
    word, after = line[at], line.after(at)
    if word == "my" and after in _AFTER_MINE:
        return "mine"
    if word in _BOTH_WAYS:
        return _BOTH_WAYS[word] if _has_the_old_sense(line, at) else word
    if not word.endswith("ed") or word.endswith("ied") or len(word) <= 5:
        return word
    if "VBD" not in tags(word) or line.is_name(at):
        return word
    # "Turned" sounds as "turn" does with a D or a T; "wicked" and "wanted" have a syllable more.
    sounds = {phones[:-1] for phones in look_up(word)[:1]} & {*look_up(word[:-2])}
    return f"{word[:-2]}'d" if sounds else word


def _has_the_old_sense(line: Line, at: int) -> bool:
    before, after = line.before(at), line.after(at)
    match line[at]:
        case "before":
            # "Ere" is said of time only, and is no adverb.
            return bool(after) and (_opens_a_clause(line, at + 1) or _names_a_time(line, at + 1))
        case "morning" | "evening" | "valley":
            is_head = not wc.is_nominal(after) or wc.is_usually_verb(after)
            return is_head and not line.is_hyphenated(at) and before not in ("good", "this")
        case "between" | "beneath" | "among" | "against":
            return bool(after) and after not in wc.COORDINATORS
        case "spoke":
            return not wc.is_determiner(before) and not _follows_have_or_be(line, at)
        case "it's":
            return after not in ("been", "got")
    return True


def _opens_a_clause(line: Line, at: int) -> bool:
    if line[at] in ("you", "it"):
        verb = next_word(line, at)
        return verb in wc.AUXILIARIES or wc.is_often_verb(verb)
    return line[at] in wc.SUBJECTS


def _names_a_time(line: Line, at: int) -> bool:
    noun = at + (line[at] == "the")
    is_head = not wc.is_nominal(line.after(noun)) or wc.is_usually_verb(line.after(noun))
    return line[noun] in _TIMES and is_head


def _follows_have_or_be(line: Line, at: int) -> bool:
    near = line.words[max(at - 4, 0) : at]
    return bool(_HAVE_OR_BE.intersection(near)) and (
        line.before(at) not in wc.SUBJECTS or line.before(at - 1) in _HAVE_OR_BE
    )


def modern_word(line: Line, at: int) -> str:
    word, before, after = line[at], line.before(at), line.after(at)
    match word:
        case "thine":
            return "your" if _is_owned(line, at) else "yours"
        case "mine":
            is_elided = after.startswith(_VOWELS) and not wc.is_determiner(before)
            return "my" if is_elided and _is_owned(line, at) else word
        case "yon" | "yon'":
            return "those" if _opens_a_plural(line, at) else "that"
        case "whence" | "thence" if before == "from":
            return _TO_MODERN[word].removeprefix("from ")
        case "beheld" if _follows_have_or_be(line, at) or after == "by":
            return "seen"
        case "spake" if _follows_have_or_be(line, at):
            return "spoken"
        case "fain" if after == "to" or before in _HAVE_OR_BE:
            return "glad"
        case "'twere" if before not in ("as", "if", "though"):
            return "it would be"
        case "eve" if line.is_name(at) or after == "of" or before in ("christmas", "year's"):
            return word
        case "nigh" | "anon" if before in ("well", "and"):
            return word
        case "nay" if before in wc.OBJECTS:
            return word
        case "ye" if before in wc.PREPOSITIONS and tags(after) & {"NN", "NNS", "RB"} == {"NN"}:
            return "the"
        case "unto" if before == "like":
            return word
        case "clad" | "eve" | "nigh" if line.is_hyphenated(at):
            return word
    return _TO_MODERN.get(word) or (
        _unelided(word, line.is_name(at) or at == 0) if word.endswith("'d") else word
    )


def _unelided(word: str, is_name: bool) -> str:
    """ "Lov'd" is "loved", and "he'd" stays."""
    stem = word[:-2]
    if stem in wc.CLOSED:
        return word
    spellings = wc.past_spellings(stem)
    known = (own for own in spellings if "VBD" in tags(own))
    is_verb = bool(look_up(spellings[0])) or not (
        is_name or tags(stem) & {"NN", "NNS"} or stem.endswith(("one", "body", "thing"))
    )
    return next(known, spellings[0] if is_verb else word)


def _is_owned(line: Line, at: int) -> bool:
    """Whether a noun phrase follows this "thine" or "mine"."""
    word = line.after(at)
    if word in ("own", "only", "every") or tags(word) & {"VBG", "VBN"}:
        return word == "own" or wc.is_nominal(line.after(at + 1)) or "NN" in tags(word)
    is_verb = word.endswith("eth") or (wc.is_usually_verb(word) and "VBD" in tags(word))
    is_open = wc.is_nominal(word) or (
        "VB" in tags(word) and word.startswith(_VOWELS) and not line.after(at + 1)
    )
    is_noun = is_open and not is_verb and word not in _AFTER_A_PRONOUN
    return is_noun and (word.startswith(_VOWELS) or not wc.is_usually_verb(word))


def _opens_a_plural(line: Line, at: int) -> bool:
    while wc.is_nominal(line.after(at)) or tags(line.after(at)) & {"VBG", "VBN"}:
        at += 1
        if line[at].endswith("'s"):
            break
        if "NNS" in tags(line[at]):
            follows_noun = tags(line[at - 1]) & {"NN", "JJ"} == {"NN"}
            return not (follows_noun and wc.is_usually_verb(line[at]))
    return False
