"""Finds the poems in a text, and the stanzas and verses in each."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from fairverse.serving.limits import MAX_TEXT_CHARS
from fairverse.verse.prosody import scheme
from fairverse.verse.text import WORD
from fairverse_pipeline.corpus import lines as line
from fairverse_pipeline.corpus.blocks import Block, Kind, classify, share, split_blocks, unwrap
from fairverse_pipeline.corpus.sequences import Stanza as Stanza
from fairverse_pipeline.corpus.sequences import Stanzas as Stanzas
from fairverse_pipeline.corpus.sequences import as_poems

_APPARATUS = re.compile(
    r"\W*(?:[IVX]+\. )?(?:(?:table of )?contents|(?:foot)?notes?|(?:alphabetical )?index|glossary|vocabulary"
    r"|bibliography|errata|preface|memoir|(?:list of )?illustrations|dramatis person\w+"
    r"|biographical (?:sketch|note)|transcriber.s notes?)(?:\W*$| (?:of|to|on) )",
    re.I,
)
_LISTING = re.compile(r"contents|index|glossary|vocabulary|illustrations|dramatis", re.I)
# No page is this wide, and the rules for a line take time quadratic in a run of spaces.
_WIDE_GAP = re.compile(r"([^\S\n]{120})[^\S\n]+")


def find_poems(text: str, *, is_book: bool) -> list[Stanzas]:
    """The poems of a text. `is_book` applies stricter rules, against front matter and quotations."""
    blocks = list(split_blocks(_without_speakers(_WIDE_GAP.sub(r"\1", html.unescape(text)))))
    kinds = [classify(block, is_book=is_book) for block in blocks]
    stanza_gap = _stanza_gap(blocks, kinds)
    if stanza_gap and _is_double_spaced(blocks):
        return find_poems(re.sub(r"\n\s*?\n", "\n", text), is_book=is_book)
    parts = _parts(blocks, kinds, stanza_gap or 1, is_book)
    found = (poem for part in parts for poem in as_poems(_sections(part, is_book)))
    return [stanzas for stanzas in found if sum(map(len, stanzas)) >= (4 if is_book else 2)]


def _without_speakers(text: str) -> str:
    """Removes speakers' names: the labels that open five lines or more."""
    lines = text.split("\n")
    labels = [line.label(raw) for raw in lines]
    names = {name for name, count in Counter(labels).items() if name and count >= 5}
    return "\n".join(
        line.without_label(raw) if name in names else raw
        for raw, name in zip(lines, labels, strict=True)
    )


def _stanza_gap(blocks: list[Block], kinds: list[Kind]) -> int | None:
    """The blank lines that usually stand between two stanzas; a wider gap starts a poem."""
    gaps = Counter(
        block.gap
        for block, pair in zip(blocks[1:], pairwise(kinds), strict=True)
        if pair == (Kind.STANZA, Kind.STANZA)
    )
    return min(gaps.most_common(1)[0][0], 2) if gaps else None


def _is_double_spaced(blocks: list[Block]) -> bool:
    return all(len(block.lines) == 1 and len(block.lines[0]) < 120 for block in blocks)


Part = list[tuple[Block, Kind]]


def _parts(
    blocks: list[Block], kinds: list[Kind], stanza_gap: int, is_book: bool
) -> Iterator[Part]:
    """What stands between one title and the next, less contents, indexes and notes."""
    speakers = _speakers(blocks)
    # A user who sets the first title right on top of its poem sets the others so too.
    titles_touch = not is_book and bool(blocks) and _is_attached_title(blocks[0].lines)
    part: Part = []
    skipping = False
    # Where no gap is wider than one line, a title has no wider gap above it.
    title_gap = min(max((block.gap for block in blocks[1:]), default=1), 2) if is_book else 1
    for position, (block, kind) in enumerate(zip(blocks, kinds, strict=True)):
        first = block.lines[0].strip()
        wide = block.gap > stanza_gap
        follows = blocks[position + 1 : position + 2]
        if kind is Kind.STANZA and len(block.lines) == 1 and follows and _is_title(block, wide):
            kind = Kind.HEADING
        opens = first not in speakers and _opens_with_title(block, kind, wide, is_book)
        opens |= titles_touch and _is_attached_title(block.lines)
        if (kind is Kind.HEADING and first not in speakers) or opens or wide:
            continues = kind is Kind.SECTION and block.gap <= stanza_gap + 1
            if not continues and not (first in speakers and block.gap <= stanza_gap + 1):
                yield part
                part = []
        # Outside a book, "Notes on a Marriage" is a poem's title.
        apparatus = _APPARATUS.match(first) and (
            is_book or len(first.split()) == 1 or "contents" in first.lower()
        )
        if apparatus and (kind is Kind.HEADING or line.is_title_case(first)):
            skipping = bool(_LISTING.search(first)) or is_book
        elif (
            skipping
            and block.gap >= title_gap
            and _ends_apparatus(blocks, kinds, position, is_book)
        ):
            skipping = False
        if not skipping:
            part.append((block, kind))
    yield part


def _speakers(blocks: list[Block]) -> set[str]:
    """In a play, a heading that keeps coming back is a name and not a title."""
    counts = Counter(block.lines[0].strip() for block in blocks if block.gap == 1)
    return {text for text, count in counts.items() if count >= 4 and line.is_capitals(text)}


def _is_title(block: Block, wide: bool) -> bool:
    text = block.lines[0].strip()
    return (wide and len(text) < 70 and text[-1] not in ",;") or text.startswith("#")


def _opens_with_title(block: Block, kind: Kind, wide: bool, is_book: bool) -> bool:
    first = block.lines[0].strip()
    if kind is not Kind.STANZA or line.is_section(first) or first[-1] in ",;:!?\"'”":
        return False
    return line.is_capitals(first) and (wide or not is_book)


def _ends_apparatus(blocks: list[Block], kinds: list[Kind], position: int, is_book: bool) -> bool:
    """Verse resumes at a title that real stanzas follow, before any prose does."""
    if (
        kinds[position] not in (Kind.HEADING, Kind.STANZA)
        or len(blocks[position].lines[0].strip()) < 3
    ):
        return False
    ahead = zip(blocks[position : position + 4], kinds[position : position + 4], strict=True)
    for block, kind in ahead:
        if kind in (Kind.PROSE, Kind.LIST, Kind.NOTE):
            return False
        if kind is Kind.STANZA and len(block.lines) > 1:
            titled = kinds[position] is Kind.HEADING
            stopped = share(block.lines, lambda raw: not raw[-1].isalnum()) >= 0.3
            if not is_book:
                return titled or stopped
            is_verse = stopped or (titled and _rhymes(block.lines))
            return is_verse and share(block.lines, line.starts_lower) < 0.25
    return False


def _rhymes(lines: list[str]) -> bool:
    """Whether half of the lines rhyme with another, which a list of titles does not."""
    counts = Counter(scheme(lines))
    return 2 * sum(count for count in counts.values() if count > 1) >= len(lines)


def is_apparatus(title: str) -> bool:
    """Whether a heading is plainly that of contents, a preface or notes."""
    return bool(_APPARATUS.match(title)) and (
        len(title.split()) == 1 or bool(_LISTING.search(title))
    )


def _sections(part: Part, is_book: bool) -> list[Stanzas]:
    """The stanzas under one title, divided at each numeral."""
    sections: list[Stanzas] = [[]]
    prose = 0
    in_note = False
    for block, kind in part:
        if kind is Kind.PROSE:
            prose += len(block.lines)
        if line.is_section(block.lines[0]):
            sections.append([])
        has_begun = any(sections)
        # Verse under a footnote is its quotation or a variant reading.
        in_note = in_note or (is_book and kind is Kind.NOTE and has_begun and _is_footnote(block))
        if kind is Kind.STANZA and not in_note:
            sections[-1].extend(stanzas_of(block, opening=not has_begun, is_book=is_book))
    lengths = [len(stanza) for section in sections for stanza in section]
    is_essay = is_book and prose > max(sum(lengths), 12) * 2
    is_scraps = is_book and sum(lengths) < 1.5 * len(lengths) and prose > 0
    return [] if is_essay or is_scraps else sections


def _is_footnote(block: Block) -> bool:
    return bool(re.match(r"\s*\[(?:\d+|[A-Z]|Footnote[^\]]*)\]", block.lines[0]))


def stanzas_of(block: Block, *, opening: bool, is_book: bool) -> Iterator[Stanza]:
    """The block's verses. A line that is not verse ends the stanza, so no pair spans it."""
    stanza: Stanza = []
    lines = unwrap(block.lines, is_book=is_book)
    for position, raw in enumerate(lines):
        text = line.clean(raw)
        is_title = opening and position == 0 and _is_attached_title(lines)
        if not is_title and _is_verse(raw, text, is_book):
            stanza.append(text if stanza else line.lower_opening(text))
        elif stanza:
            yield stanza
            stanza = []
    if len(stanza) > 1 or (stanza and not (is_book and _is_aside(lines))):
        yield stanza


def _is_attached_title(lines: list[str]) -> bool:
    text = line.clean(lines[0])
    stands_out = len(lines) > 1 and share(lines[1:], line.is_title_case) < 0.3
    return stands_out and line.is_title_case(text) and text[-1].isalnum()


def _is_verse(raw: str, text: str, is_book: bool) -> bool:
    if not WORD.search(text) or len(text) > MAX_TEXT_CHARS or text.startswith("#"):
        return False
    if line.is_section(text) or line.is_date(text) or line.is_direction(text):
        return False
    is_credit = text.startswith(("--", "—", "by ", "By ")) and line.is_title_case(
        text.removeprefix("by ")
    )
    is_speaker = line.is_title_case(text) and bool(re.fullmatch(r"\s*_[^_]+_[.:]?", raw))
    shouts = line.is_capitals(text) and (is_book or text[-1] not in ",;!?")
    return not (is_credit or is_speaker or shouts)


def _is_aside(lines: list[str]) -> bool:
    """A lone line in italics or brackets, or one that names a player, is a stage direction."""
    text = " ".join(raw.strip() for raw in lines)
    return text[0] in "_(" or bool(re.search(r"\b[A-Z]{3,}\b|\d", text))
