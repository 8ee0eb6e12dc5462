"""A verse as a row of words with the punctuation between them, and edits to those words."""

import re

from fairverse.verse.rewrite import Rewrite, Trace
from fairverse.verse.text import ELIDED_WORD, fold
from fairverse_styletransfer.drg.delete import Cut, Span

# At either end of any other word, an apostrophe is a quotation mark or a possessive.
_OPENS_ELIDED = re.compile(
    "'(?:t(?:is|was|were|will|would|wixt|ween)?|neath|mid(?:st)?|mong(?:st)?|gainst|em|rt)"
)
_ENDS_ELIDED = re.compile("(?:o|i|an|th|tho|thro|yon|.{2,}in)'")


def _span(verse: str, match: re.Match[str]) -> Span:
    start, end = match.span()
    is_quoted = match[0][0] in "'’" and not _OPENS_ELIDED.fullmatch(fold(match[0]))
    is_clipped = bool(_ENDS_ELIDED.fullmatch(fold(verse[start : end + 1])))
    return start + is_quoted, end + (is_clipped and verse[end + 1 : end + 2] == " ")


class Line:
    """Words are addressed by position, and a position outside the line has the word ""."""

    def __init__(self, verse: str) -> None:
        self._verse = verse
        self._spans = [_span(verse, match) for match in ELIDED_WORD.finditer(verse)]
        self.words = [fold(verse[start:end]) for start, end in self._spans]
        self._marks = [piece.strip(" \t\xa0_") for piece in Cut(verse, tuple(self._spans)).pieces]
        self._is_titled = not any(verse[start].islower() for start, _ in self._spans)
        self._edits: dict[int, tuple[int, str]] = {}
        self._edited: set[int] = set()

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def mark(self, at: int) -> str:
        """The punctuation before the word."""
        return self._marks[at] if 0 <= at < len(self._marks) else ""

    def before(self, at: int) -> str:
        """The word before, or "" if punctuation comes between."""
        return self[at - 1] if self.mark(at) in ("", "-") else ""

    def after(self, at: int) -> str:
        return self[at + 1] if self.mark(at + 1) in ("", "-") else ""

    def is_hyphenated(self, at: int) -> bool:
        return any(self.mark(edge) == "-" and 0 < edge < len(self) for edge in (at, at + 1))

    def opens_sentence(self, at: int) -> bool:
        return at == 0 or bool(re.search(r"[.!?;:\n]", self.mark(at)))

    def is_name(self, at: int) -> bool:
        """It has a capital that neither its place nor the rest of the line explains."""
        if not 0 < at < len(self) or self._is_titled or re.search("[.!?:\n\"“‘']", self.mark(at)):
            return False
        start, end = self._spans[at]
        return self._verse[start].isupper() and not self._verse[start:end].isupper()

    def is_question(self, at: int) -> bool:
        """Whether the sentence that has this word ends in a question mark."""
        end = re.search('[.!?;:"“]', "".join(self._marks[at + 1 :]))
        return end is not None and end[0] == "?"

    def edit(self, first: int, new: str, last: int | None = None) -> None:
        """Puts `new` for the words from `first` to `last`. The first edit of a word stands."""
        covered = range(first, (first if last is None else last) + 1)
        if self._edited.isdisjoint(covered):
            self._edited.update(covered)
            self._edits[first] = (covered[-1], new)

    def rewrite(self) -> Rewrite:
        edits = {
            (self._spans[first][0], self._spans[last][1]): new
            for first, (last, new) in sorted(self._edits.items())
            if fold(new) != " ".join(self.words[first : last + 1])
        }
        cut, fills = Cut(self._verse, tuple(edits)), tuple(edits.values())
        trace = Trace(cut.content, tuple(cut.deleted), fills)
        return Rewrite(cut.filled(fills), bool(edits), trace)
