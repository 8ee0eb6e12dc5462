"""Converts a verse between archaic and modern diction, and labels STMS's training data."""

from fairverse.verse.rewrite import Rewrite
from fairverse.verse.text import ELIDED_WORD
from fairverse_styletransfer.diction.agreement import agrees
from fairverse_styletransfer.diction.archaic import make_archaic
from fairverse_styletransfer.diction.line import Line
from fairverse_styletransfer.diction.modern import make_modern

__all__ = ["ELIDED_WORD", "agrees", "change_diction", "diction_of", "paraphrase"]


def change_diction(verse: str, diction: str) -> Rewrite:
    line = Line(verse)
    (make_modern if diction == "modern" else make_archaic)(line)
    return line.rewrite()


def paraphrase(verse: str) -> str:
    """In modern words and modern order: "said he" is "he said", and "know not" is "do not know"."""
    return change_diction(verse, "modern").text


def diction_of(verse: str) -> str:
    return "modern" if paraphrase(verse) == verse else "archaic"
