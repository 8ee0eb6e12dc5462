"""How a poem is put to the language model, in training and in decoding alike.

    <start> On rain, window:      the topic, if there is one
    \\n The first line             the poem so far
    \\n night | A line of night    a line may be preceded by its last word

What is asked of one line is not in the text. Three learned vectors are added to the embedding of
each of its tokens: the poet's, the metre's, and a countdown of the syllables that are left
(Kikuchi et al. 2016, LenEmb). So candidates by different poets share one prefix.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from fairverse.verse.prosody import Metre
from fairverse.verse.text import plain

LONGEST_COUNTDOWN = 20
CHOOSING_END_WORD = 1 + 2 * (LONGEST_COUNTDOWN + 1)
COUNTDOWNS = CHOOSING_END_WORD + 1
METRES = (None, *Metre)
_CONTEXT_TOKENS, _TOPIC_TOKENS = 96, 24


class Condition(NamedTuple):
    """Rows of the three tables of learned vectors. Row 0 of each is zero, and asks for nothing."""

    poet: int = 0
    metre: int = 0
    countdown: int = 0


UNCONDITIONED = Condition()


def countdown(syllables_left: int, *, before_end_word: bool) -> int:
    """The row for so many syllables to the line's end, or to the start of its given last word."""
    left = min(max(syllables_left, 0), LONGEST_COUNTDOWN)
    return 1 + left + before_end_word * (LONGEST_COUNTDOWN + 1)


class PromptFormat:
    """The base model's tokenizer, and the tokens that mark the parts of a prompt."""

    def __init__(self, base: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
        self.start: int = self.tokenizer.token_to_id("<|endoftext|>")
        # A writer who types that token's name gets its letters, and not the token.
        self.tokenizer.encode_special_tokens = True
        (self.newline,), (self.separator,) = self.encode("\n"), self.encode("|")

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens))

    def heading(self, about: str) -> list[int]:
        return [self.start, *(self.encode(f"On {plain(about)}:") if about else ())]

    def line(self, verse: str) -> list[int]:
        return [self.newline, *self.encode(plain(verse))]

    def poem(self, verses: Sequence[str], about: str = "") -> list[int]:
        """The prefix that all candidates share. Of a long poem, only the last lines are read."""
        tokens: list[int] = []
        for line in map(self.line, reversed(verses)):
            if tokens and len(tokens) + len(line) > _CONTEXT_TOKENS:
                break
            tokens = line[-_CONTEXT_TOKENS:] + tokens
        return self.heading(about)[:_TOPIC_TOKENS] + tokens

    def end_word(self, word: str) -> list[int]:
        """What goes between the newline and a line that must end in `word`."""
        return [*self.encode(f" {word}"), self.separator]
