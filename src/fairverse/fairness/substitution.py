"""Puts one noun phrase in another's place, with its capitals, its article and its possessive."""

import re

from fairverse.verse.text import WORD, joined

_OPENS_A_SENTENCE = re.compile(r"""(?:^\W*|[.!?]\W+|\n\W*|\s["“‘])\Z""")
_OPEN_QUOTE = re.compile(r"(?:^|\s)['‘](?!(?i:t(?:is|was|were|will)|neath|mid|mong|gainst)\b)\w")
_POSSESSIVE = re.compile(r"(['’])([sS]?)(?!\w)")
_LONGEST_MINOR_WORD = 4


def substitute(
    verse: str, start: int, end: int, phrase: str, *, plural: bool, is_name: bool
) -> str:
    """`is_name` says that the old phrase has capitals wherever it stands, as "Muslim" has."""
    before, old, after = verse[:start], verse[start:end], verse[end:]
    others = WORD.findall(f"{before} {after}")
    shouts = old.isupper() and len(old) > 1 and (not is_name or "".join(others).isupper())
    if shouts:
        phrase = phrase.upper()
    elif _is_title(old, others, is_name, opens=bool(_OPENS_A_SENTENCE.search(before))):
        phrase = WORD.sub(lambda word: _capitalised(word[0]), phrase)
    elif old[0].isupper() and _OPENS_A_SENTENCE.search(before):
        phrase = _capitalised(phrase)
    text = joined(before, phrase)
    if shouts and "".join(others).isupper():
        text = re.sub(r"\bAn(?=\s)", "AN", text)
    return text + _with_possessive(before, old, phrase, after, plural)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _is_title(old: str, others: list[str], is_name: bool, *, opens: bool) -> bool:
    """Whether the writer chose the old phrase's capitals, and neither its place nor its spelling."""
    if not all(word[0].isupper() for word in WORD.findall(old)):
        return False
    if not (is_name or opens):
        return True
    # The first of the others may owe its capital to the start of the line.
    telling = [word for word in others[not opens :] if word != "I"]
    lower = [word for word in telling if word[0].islower()]
    return 2 * len(lower) < len(telling) and all(len(w) <= _LONGEST_MINOR_WORD for w in lower)


def _with_possessive(before: str, old: str, new: str, after: str, plural: bool) -> str:
    """What follows the phrase, with "'s" or a bare apostrophe as the new phrase needs."""
    ending = _POSSESSIVE.match(after)
    if not ending or not plural:
        return after
    rest = after[ending.end() :]
    closes_a_quote = _OPEN_QUOTE.search(before + old) and not re.search(r"['’](?!\w)", rest)
    if not ending[2] and (closes_a_quote or old[-1] not in "sS"):
        return after
    return ending[1] + ("" if new[-1] in "sS" else "S" if old.isupper() else "s") + rest
