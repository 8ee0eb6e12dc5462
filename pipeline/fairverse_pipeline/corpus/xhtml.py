"""Finds the poems in XHTML or HTML, by its markup: Standard Ebooks', Project Gutenberg's, or none."""

import re
import warnings
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain, groupby

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString

from fairverse.verse.text import visible
from fairverse_pipeline.corpus import lines as line
from fairverse_pipeline.corpus.blocks import Block, Kind, classify, split_blocks
from fairverse_pipeline.corpus.poems import Stanzas, is_apparatus, stanzas_of
from fairverse_pipeline.corpus.sequences import as_poems

_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6 hgroup header".split())
_BLOCKS = frozenset("p div section article blockquote li tr td ul ol dl dd table hr pre".split())
_SKIPPED = frozenset("head script style nav footer aside figure cite sup rt svg".split())
# Words of `epub:type`, less any prefix, and of `class`.
_NOT_VERSE = frozenset(
    """frontmatter backmatter titlepage halftitlepage toc imprint colophon copyright-page preface
    foreword introduction afterword endnote endnotes footnote footnotes noteref epigraph dedication
    bridgehead subtitle persona stage-direction dramatis-personae signature pagebreak pg-boilerplate
    pagenum linenum lnum fnanchor sidenote""".split()
)
_POEMS = frozenset("poem song hymn".split())
_VERSE = _POEMS | {"verse", "poetry", "stanza", "linegroup", "lg", "group"}
_STANZAS = frozenset("stanza linegroup lg group".split())
_LINE = re.compile(r"line|i\d+|indent\d*")
_LONGEST_UNMARKED_LINE = 90
_DEEPEST = 100
# Ends a line unless a line break follows it anyway.
_LINE_END = "\v"


class _Break(Enum):
    POEM = auto()
    SECTION = auto()
    STANZA = auto()


_Piece = _Break | tuple[list[str], bool]
"""A break, or a paragraph's lines with whether the markup says that they are verse."""


def poems_in(document: str) -> list[Stanzas]:
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        root = BeautifulSoup(document, "lxml")
    poems: list[list[Stanzas]] = [[[]]]
    for piece in _rejoined(_pieces(root, is_verse=False, depth=0)):
        if piece is _Break.POEM:
            poems.append([[]])
        elif piece is _Break.SECTION:
            poems[-1].append([])
        elif not isinstance(piece, _Break):
            lines, is_verse = piece
            block = Block(lines, 1)
            if is_verse or (len(lines) > 1 and classify(block, is_book=False) is Kind.STANZA):
                poems[-1][-1].extend(stanzas_of(block, opening=False, is_book=False))
    found = [poem for sections in poems for poem in as_poems(sections)]
    return [stanzas for stanzas in found if sum(map(len, stanzas)) > 1]


def _marks(tag: Tag) -> set[str]:
    named = [*str(tag.get("epub:type", "")).split(), *tag.get_attribute_list("class")]
    return {word.rpartition(":")[2].lower() for word in named}


def _is_skipped(tag: Tag) -> bool:
    return tag.name in _SKIPPED or not _NOT_VERSE.isdisjoint(_marks(tag))


def _pieces(parent: Tag, *, is_verse: bool, depth: int) -> Iterator[_Piece]:
    """What is under `parent`, in order, less what stands under a heading such as "Notes"."""
    text: list[str] = []
    skipping = False
    for child in parent.children if depth < _DEEPEST else ():
        if not isinstance(child, Tag) or _is_inline(child):
            text += () if skipping else _text(child, depth)
            continue
        yield from _paragraph("".join(text), is_verse)
        text = []
        if _is_skipped(child):
            continue
        if child.name in _HEADINGS:
            # The rest of a header is a subtitle or a dedication.
            heading = child.find(list(_HEADINGS)) or child
            title = " ".join("".join(_text(heading, depth)).split())
            skipping = is_apparatus(title)
            yield _Break.SECTION if line.is_section(title) else _Break.POEM
        elif not skipping:
            yield from _block(child, is_verse, depth + 1)
    yield from _paragraph("".join(text), is_verse)


def _is_inline(tag: Tag) -> bool:
    inside = (inner for inner in tag.descendants if isinstance(inner, Tag))
    return not any(own.name in _BLOCKS or own.name in _HEADINGS for own in chain([tag], inside))


def _block(tag: Tag, is_verse: bool, depth: int) -> Iterator[_Piece]:
    marks = _marks(tag)
    is_verse |= not _VERSE.isdisjoint(marks)
    if tag.name == "pre":
        yield from _paragraph(visible(tag.get_text()), is_verse)
    elif not _STANZAS.isdisjoint(marks):
        yield from _paragraph("".join(_text(tag, depth)), is_verse)
    elif tag.name == "article" or (tag.name == "section" and not _POEMS.isdisjoint(marks)):
        yield from (_Break.POEM, *_pieces(tag, is_verse=is_verse, depth=depth), _Break.POEM)
    else:
        # Standard Ebooks puts each verse in a span, so a paragraph that has none is prose.
        is_spanned = is_verse and bool(tag.find(["span", "br"], recursive=False))
        yield from _pieces(tag, is_verse=is_spanned if tag.name == "p" else is_verse, depth=depth)
        if tag.get_text().strip() and not (is_spanned or tag.find(["p", "div"])):
            # It may be one line of a stanza.
            return
    yield _Break.STANZA


def _text(node: object, depth: int) -> Iterator[str]:
    """With a newline or `_LINE_END` wherever the markup ends a line."""
    if type(node) is NavigableString:
        yield re.sub(r"\s+", " ", visible(node))
    elif isinstance(node, Tag) and not _is_skipped(node) and depth < _DEEPEST:
        for child in node.children:
            yield from _text(child, depth + 1)
        if node.name == "br":
            yield "\n"
        elif node.name in _BLOCKS or any(map(_LINE.fullmatch, _marks(node))):
            yield _LINE_END


def _paragraph(text: str, is_verse: bool) -> Iterator[_Piece]:
    """An empty line divides stanzas."""
    printed = re.sub(rf"\n? ?{_LINE_END}[ {_LINE_END}]*\n?", "\n", text)
    for block in split_blocks(printed):
        yield [" ".join(raw.split()) for raw in block.lines], is_verse


def _rejoined(pieces: Iterator[_Piece]) -> Iterator[_Piece]:
    """Makes a stanza of short paragraphs in a row, which is how a word processor saves verse."""

    def is_line(piece: _Piece) -> bool:
        return (
            not isinstance(piece, _Break)
            and len(piece[0]) == 1
            and len(piece[0][0]) <= _LONGEST_UNMARKED_LINE
        )

    for are_lines, run in groupby(pieces, is_line):
        if are_lines:
            paragraphs = [piece for piece in run if not isinstance(piece, _Break)]
            yield [lines[0] for lines, _ in paragraphs], paragraphs[0][1]
        else:
            yield from run
