"""Converts a verse between archaic and modern diction, and labels STMS's training data."""

import re
from itertools import pairwise

from fairverse.verse.rewrite import Rewrite, Trace
from fairverse.verse.text import fold, words
from fairverse_styletransfer.diction.word_forms import AFTER_THOU, VERBS, to_archaic, to_modern
from fairverse_styletransfer.drg.delete import Cut

ELIDED_WORD = re.compile(r"['’]?[^\W\d_]+(?:['’][^\W\d_]+)*")

_AFTER_IT = {"is": "'tis", "was": "'twas", "were": "'twere", "will": "'twill"}
_IT = re.compile(rf"(?:^|(?<=[,;:] )|(?<=\band )|(?<=\bbut ))it ({'|'.join(_AFTER_IT)})\b", re.I)
_PAST = "said cried spake spoke came went stood sat saw heard sang thought answered replied quoth"
_INVERTED = re.compile(rf"\b({'|'.join(_PAST.split())}) (he|she|I|they|we)\b", re.I)
_NOT_AFTER = re.compile(rf"\b({'|'.join(sorted(VERBS))}|fear|care|ask|heed)(s?) not\b", re.I)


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
    """Subject-verb agreement: false for "thou have", "thou is" and "thou sing"."""
    modern = {*AFTER_THOU, *VERBS, "is", "was", "has", "hath", "does", "doth"} - {"must"}
    return not any(first == "thou" and second in modern for first, second in pairwise(words(verse)))


def diction_of(verse: str) -> str:
    return "modern" if paraphrase(verse) == verse else "archaic"


def change_diction(verse: str, diction: str) -> Rewrite:
    tokens = list(ELIDED_WORD.finditer(verse))
    found = ["", *(fold(token[0]) for token in tokens), ""]
    convert = to_modern if diction == "modern" else to_archaic
    edits = {}
    for at, token in enumerate(tokens, 1):
        closes = not re.match(r" +\w", verse[token.end() :])
        new = convert(found[at - 1], found[at], "" if closes else found[at + 1])
        if new != found[at]:
            edits[token.span()] = new
    if convert is to_archaic:
        for phrase in _IT.finditer(verse):
            edits.pop(phrase.span(1), None)
            edits[phrase.span()] = _AFTER_IT[fold(phrase[1])]
    cut = Cut(verse, tuple(sorted(edits)))
    fills = [edits[gap] for gap in cut.gaps]
    return Rewrite(
        cut.filled(fills), bool(edits), Trace(cut.content, tuple(cut.deleted), tuple(fills))
    )
