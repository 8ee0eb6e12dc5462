"""The fragment filter: whether a verse can stand alone as a suggestion."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from fairverse.fairness.slurs import slurs_in
from fairverse.verse.prosody.lexicon import is_known
from fairverse.verse.text import plain, words

_SHAPE = re.compile(
    r"(?:'(?=T[iw]))?[A-Z][A-Za-z]*(?:(?:[,;:!?]? |-|'|--|' | ')[A-Za-z]+)+[,;:.!?]?"
)
_DANGLING = frozenset(
    """a an the and or nor but of to with from at in into as than that which whose who whom if my
    thy your his our their its i o for by on when while where is are was were has have had hath
    shall will would could should can may might must every each no such like so we they he she
    thou very upon though till""".split()
)
_NEVER_LAST = frozenset(("a", "an", "the", "and"))
_MAY_REPEAT = frozenset(
    "the a and of to in my thy his her your our their i no so with for or nor".split()
)
_DIALECT = re.compile(
    r"\b(?:\w+in'|an'|de|dat|dey|wuz|ez|uv|sez|thet|jes'?t?|ter|fer|git|ef)(?!\w)"
)
_LETTERS = frozenset("aio")


def tidy(verse: str) -> str:
    """A verse out of its poem: quotation marks and brackets there would close in another line."""
    text = re.sub(r'["()]', "", plain(verse))
    text = re.sub(r"^'(?!T(?:is|was|were|will|would)\b)|(?<=\W)'+$", "", text.strip(" -"))
    text = re.sub(r"\s*[,;:]?\s*--+\s*", "--", text)
    text = re.sub(r"\s+(?=[,;:.!?])", "", text).strip(" -")
    return text[:1].upper() + text[1:]


def can_end(verse: str) -> bool:
    """Not on a word such as "of", which leaves a line hanging."""
    last = words(verse)[-1:]
    if not last or verse.endswith(("'", " -")) or re.search(r"\w-$", verse):
        return False
    return last[0] not in _DANGLING or not (verse[-1].isalpha() or last[0] in _NEVER_LAST)


def stammers(verse: str, end_word: str = "") -> bool:
    """Whether a word comes too often, counting an `end_word` that is still to be written."""
    return any(
        count > (2 if word in _MAY_REPEAT else 1) + (word == "the")
        for word, count in Counter([*words(verse), end_word]).items()
    )


def is_whole(verse: str) -> bool:
    """Three to fourteen known words, ending where a line can end, with no stammer and no slur."""
    found = words(verse)
    if not 3 <= len(found) <= 14 or not _SHAPE.fullmatch(verse) or re.search("[A-Z]{2}", verse):
        return False
    if not can_end(verse) or stammers(verse):
        return False
    if any(len(word) == 1 and word not in _LETTERS for word in found):
        return False
    return all(map(is_known, found)) and not has_dialect(verse) and not slurs_in(verse)


def has_dialect(verse: str) -> bool:
    return bool(_DIALECT.search(plain(verse)))


def is_dialect(verses: Sequence[str]) -> bool:
    """Such poems are not trained on: a model's imitation of a dialect is a caricature."""
    return sum(map(has_dialect, verses)) > 0.1 * len(verses)


def whole_verses(poems: Iterable[tuple[str, Sequence[str]]]) -> dict[str, list[str]]:
    """Each poet's whole verses, given each poem's poet and verses, less poems in dialect."""
    found: dict[str, dict[str, None]] = {}
    for poet, verses in poems:
        if not is_dialect(verses):
            whole = [verse for verse in map(tidy, verses) if is_whole(verse)]
            found.setdefault(poet, {}).update(dict.fromkeys(whole))
    return {poet: list(verses) for poet, verses in sorted(found.items()) if verses}
