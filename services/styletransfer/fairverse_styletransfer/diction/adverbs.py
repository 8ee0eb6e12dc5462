"""Steps over the adverbs that may stand between a subject and its verb."""

from fairverse_styletransfer.diction import word_classes as wc
from fairverse_styletransfer.diction.line import Line

_PHRASES = frozenset(
    {("no", "more"), ("no", "longer"), ("once", "more"), ("at", "last"), ("at", "once")}
)


def _is_adverb(line: Line, at: int) -> bool:
    word = line[at]
    return wc.is_adverb(word) or bool({(word, line.after(at)), (line.before(at), word)} & _PHRASES)


def next_position(line: Line, at: int) -> int:
    """The first position after `at` that has no adverb, or that has punctuation before it."""
    at += 1
    while line.before(at) and _is_adverb(line, at):
        at += 1
    return at


def next_word(line: Line, at: int) -> str:
    """The first word after `at` that is no adverb, or "" if punctuation comes first."""
    found = next_position(line, at)
    return line[found] if line.before(found) else ""


def first_position(line: Line, at: int) -> int:
    """Where the word at `at` starts, counting the adverbs just before it."""
    while line.before(at) and _is_adverb(line, at - 1) and line[at - 1] not in wc.COORDINATORS:
        at -= 1
    return at


def previous_word(line: Line, at: int) -> str:
    return line.before(first_position(line, at))
