"""Splits a text at blank lines, and classifies each block: stanza, heading, prose or list."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import median

from fairverse_pipeline.corpus import lines as line

_NOTE = re.compile(r"\s*(?:\[|\{\d|\*\s?\w|NOTE\b|Note[.:]|N\. ?B\.)")
_SENTENCES = re.compile(r"[a-z][.!?] +[A-Z]")
# No printer wraps a line shorter than this, and prose fills its lines to at least this.
_FULL_LINE = 56


class Kind(Enum):
    STANZA = auto()
    HEADING = auto()
    SECTION = auto()
    NOTE = auto()
    PROSE = auto()
    LIST = auto()


@dataclass(frozen=True)
class Block:
    lines: list[str]
    gap: int
    """The number of blank lines above it."""


def split_blocks(text: str) -> Iterator[Block]:
    held: list[str] = []
    gap = 9
    for raw in [*text.expandtabs(4).split("\n"), ""]:
        if raw.strip():
            held.append(raw.rstrip())
        elif held:
            yield Block(held, gap)
            held, gap = [], 1
        else:
            gap += 1


def share(lines: Sequence[str], test: Callable[[str], bool]) -> float:
    return sum(map(test, lines)) / len(lines) if lines else 0.0


def unwrap(lines: Sequence[str], *, is_book: bool) -> list[str]:
    """Rejoins each verse that the printer wrapped onto a further, deeper line."""
    joined: list[str] = []
    above = ""
    for raw in lines:
        if joined and _continues(raw, above, line.indent(joined[-1]), is_book):
            glue = "" if re.search(r"\w-$", above) else " "
            joined[-1] += glue + raw.strip()
        else:
            joined.append(raw)
        above = raw
    return joined


def _continues(raw: str, above: str, margin: int, is_book: bool) -> bool:
    deeper = line.indent(raw) - margin
    if deeper < 1:
        tail = line.starts_lower(raw) and len(raw.split()) <= 3 and above[-1].isalpha()
        return is_book and tail and not line.starts_lower(above) and len(above) >= 45
    width = len(above) + 1 + len(raw.split()[0])
    if line.starts_lower(raw):
        return width >= _FULL_LINE or (is_book and raw.lstrip()[0].isalpha())
    # A capital may be a name or "I" that did not fit, or the start of an indented verse.
    short = len(raw.split()) < 3
    unfinished = above[-1].isalpha() or (above[-1] == "," and short)
    return deeper >= 4 and width >= 70 and unfinished and (short or deeper <= 6)


def classify(block: Block, *, is_book: bool) -> Kind:
    """The kind of a block. Only in a book is a verse expected to start with a capital."""
    lines = block.lines
    if all(map(line.is_section, lines)):
        return Kind.SECTION
    if _NOTE.match(lines[0]) and not re.match(r"\s*\[[^\]]*\]\s*$", lines[0] if lines[1:] else ""):
        return Kind.NOTE
    if any(map(line.is_notice, lines)):
        return Kind.NOTE
    joined = unwrap(lines, is_book=is_book)
    if all(line.is_capitals(raw) or line.is_date(raw) or line.is_section(raw) for raw in joined):
        return Kind.HEADING if len(joined) < 6 else Kind.LIST
    if len(joined) <= 3 and all(map(line.is_title_case, joined)):
        return Kind.HEADING
    if _is_prose(lines, joined, is_book):
        return Kind.PROSE
    if len(joined) > 1 and _is_list(joined, is_book):
        return Kind.LIST
    return Kind.STANZA


def _is_prose(lines: list[str], joined: list[str], is_book: bool) -> bool:
    if any(len(raw) > 200 and _SENTENCES.search(raw) for raw in lines):
        return True
    if len(joined) < 2:
        return False
    filled = median(map(len, lines[:-1])) >= (_FULL_LINE if is_book else 64)
    run_on = share(joined[1:], line.starts_lower)
    widths = [len(raw) for raw in lines[:-1]]
    if is_book:
        # Prose that is thick with names starts few lines in lower case, but fills them all.
        justified = min(widths) >= 60 and len({line.indent(raw) for raw in lines}) == 1
        return run_on >= (0.1 if justified else 0.25 if filled else 0.5)
    justified = len(widths) > 1 and max(widths) - min(widths) <= 14
    return filled and justified and run_on >= 0.5 and any(_SENTENCES.search(raw) for raw in lines)


def _is_list(lines: list[str], is_book: bool) -> bool:
    """Whether lines are contents or an index. Outside a book, only page numbers show that."""
    if not is_book:
        return share(lines, line.has_page_number) > 0.6

    def is_entry(raw: str) -> bool:
        return line.has_page_number(raw) or line.is_title_case(raw) or line.is_numbered(raw)

    initials = [raw.strip(" \"'“‘")[:3].lower() for raw in lines]
    alphabetical = len(set(initials)) >= 8 and initials == sorted(initials)
    return alphabetical or share(lines, is_entry) > 0.6
