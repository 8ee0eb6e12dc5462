"""Cleans one printed line, and tells headings, dates and notices from verse."""

import re

from fairverse.verse.text import WORD

_LINE_NUMBER = re.compile(r"\s{2,}\d{1,4}$")
_FOOTNOTE_MARK = re.compile(r"\[(?:\d{1,3}[a-z]?|[A-Za-z*])\]|\{\d{1,3}[a-z]?\}|(?<=\D)\(\d{1,2}\)")
_TYPOGRAPHY = re.compile(r"[_*†‡~=]|</?(?:i|b|sc)>|(?<=\w)\+(?!\w)|(?<!\w)\+(?=\w)")
_SPLIT_CONTRACTION = re.compile(r"(?<=\w) (?=(?:['’](?:s|m|d|ll|re|ve)|n['’]t)\b)")
_SPLIT_TIS = re.compile(r"(?<!\w)(['’][Tt]) (?=(?:is|was|were|will|would)\b)")
_SPEAKER = re.compile(
    r"^(?:_[A-Z][\w.' ]{0,24}(?:\._|_\.|:_|_:)|[A-Z][A-Z' ]{2,24}(?: \([^)]*\))?[.:])\s+(?=\W*[A-Z])"
)
_LABEL = re.compile(r"^\s*((?:\d\w\w? |[A-Z][a-z]+ )?[A-Z][a-z]*)\.(?: \([^)]*\)\.)? +(?=\W*[A-Z])")
_NOT_NAMES = frozenset({"Dr", "Mr", "Mrs", "Ms", "Mt", "No", "St", "Yes"})
_ASIDE = re.compile(r"\[[^\]]*\]|\[.*$|^[^\[]*\]|^<.*>$|\(_[^)]*_\.?\)")
_OPENING_CAPITALS = re.compile(r"^[^a-z]*[A-Z]{2}['’]?[A-Z]*(?=[^\w'’]+.*[a-z])")

_NUMERAL = r"(?:[IVXLC]+|[ivxlc]+(?=\.)|\d{1,3})"
_SECTION = re.compile(rf"^\W*{_NUMERAL}\W*$")
_NUMBERED = re.compile(rf"^{_NUMERAL}[.)]\s+(?=\W*[A-Z])")
_PAGE_NUMBER = re.compile(r"(?:\s{2,}|\.{2,}\s*|, )(?:\d{1,4}|[ivx]+)\.?$")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_SUBJECT = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|[Hh]e|[Ss]he|[Tt]hey|[Ii]t) [a-z]")
_DIRECTION = re.compile(r"^\W*(?:(?:Re-?)?[Ee]nter(?= [A-Z]{2})|Exit\b|Exeunt\b|SCENE\b|ACT\b)")
_NOT_VERSE = re.compile(
    r"gutenberg|e-?text|https?:|www\.|@|copyright|transcriber|act of congress|^\s*page \d+|[|=]{2}",
    re.I,
)
_MINOR_WORDS = frozenset(
    {"a", "an", "and", "as", "at", "by", "de", "for", "from", "in", "of", "on", "or", "the", "to"}
    | {"upon", "with"}
)


def clean(line: str) -> str:
    """The verse in a line, less line numbers, footnote marks, italics and the speaker's name."""
    text = _FOOTNOTE_MARK.sub("", _LINE_NUMBER.sub("", line.strip().removeprefix("> ")))
    text = _SPEAKER.sub("", _NUMBERED.sub("", text))
    text = " ".join(_TYPOGRAPHY.sub("", _ASIDE.sub("", text)).split())
    return _SPLIT_TIS.sub(r"\1", _SPLIT_CONTRACTION.sub("", text))


def label(line: str) -> str | None:
    """The "Prec." in "Prec. I hear footsteps", which may be a speaker's name."""
    match = _LABEL.match(line)
    return match[1] if match and match[1] not in _NOT_NAMES else None


def without_label(line: str) -> str:
    return _LABEL.sub(lambda match: " " * indent(match[0]), line)


def lower_opening(verse: str) -> str:
    """Undoes the capitals that printers give the first words of a poem."""

    def lowered(capitals: re.Match[str]) -> str:
        text = re.sub(r"\b[io]\b", lambda word: word[0].upper(), capitals[0].lower())
        return re.sub(r"\w", lambda letter: letter[0].upper(), text, count=1)

    return _OPENING_CAPITALS.sub(lowered, verse)


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def starts_lower(line: str) -> bool:
    return next((char.islower() for char in line if char.isalnum()), False)


def is_section(line: str) -> bool:
    """A numeral or a row of stars, which divides a poem and does not start another."""
    return bool(_SECTION.match(line)) or not WORD.search(line)


def is_capitals(line: str) -> bool:
    return re.sub(r"\([^)]*\)", "", line).isupper()


def is_title_case(line: str) -> bool:
    found = WORD.findall(line)
    return (
        bool(found)
        and not starts_lower(line)
        and not any(word[0].islower() and word not in _MINOR_WORDS for word in found)
    )


def is_numbered(line: str) -> bool:
    return bool(_NUMBERED.match(line.strip()))


def has_page_number(line: str) -> bool:
    return bool(_PAGE_NUMBER.search(line))


def is_date(line: str) -> bool:
    """A place and date under a poem, as against a verse that names a year."""
    lower = [word for word in WORD.findall(line) if word.islower()]
    return bool(_YEAR.search(line)) and len(lower) <= 2 and not _SUBJECT.search(line)


def is_direction(line: str) -> bool:
    return bool(_DIRECTION.match(line))


def is_notice(line: str) -> bool:
    return bool(_NOT_VERSE.search(line))
