"""What a writer asks of a suggestion, and what makes two verses too alike to offer both."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from fairverse.errors import InvalidArgument
from fairverse.serving import limits
from fairverse.verse.prosody import Ending, Metre, Rhyme, ending, scan
from fairverse.verse.sentiment import Label
from fairverse.verse.text import fingerprint, words

MAX_SYLLABLES = 100
_SMALL_WORDS = frozenset("the a an and of to in that with my his her thy their our is".split())


@dataclass(frozen=True, kw_only=True)
class Constraints:
    poets: tuple[str, ...] = ()
    rhyme_with: str = ""
    syllables: int = 0
    metre: Metre | None = None
    mood: Label | None = None
    exclude: tuple[str, ...] = ()

    def check(self) -> None:
        limits.check_texts("poets", self.poets, required=False)
        limits.check_texts("exclude", self.exclude, required=False)
        if self.rhyme_with:
            limits.check_text("rhyme_with", self.rhyme_with)
            if not self.ending.full:
                raise InvalidArgument("rhyme_with does not end in an English word")
        if not 0 <= self.syllables <= MAX_SYLLABLES:
            raise InvalidArgument(
                f"syllables is {self.syllables}; it must be from 1 to {MAX_SYLLABLES}"
            )

    @cached_property
    def ending(self) -> Ending:
        return ending(self.rhyme_with)

    @cached_property
    def excluded(self) -> frozenset[str]:
        return frozenset(map(fingerprint, self.exclude))

    def allows(self, text: str, label: Label, rhyme: Rhyme) -> bool:
        """For a verse that the search did not see, such as a rewrite. It must rhyme as `rhyme` says."""
        scanned = scan(text) if self.syllables or self.metre else None
        return (
            self.mood in (None, label)
            and fingerprint(text) not in self.excluded
            and (not self.rhyme_with or self.ending.rhyme(ending(text)) is rhyme)
            and (scanned is None or self.syllables in (0, scanned.syllables))
            and (scanned is None or self.metre in (None, scanned.metre))
        )


class Distinct:
    """Admits a verse unless most of its words are those of one that is already in."""

    def __init__(self, poem: Iterable[str] = ()) -> None:
        """With the poem's own lines already in, no suggestion echoes one."""
        self._admitted: list[tuple[set[str], set[str]]] = []
        for line in poem:
            self.admit(line)

    def admit(self, text: str) -> bool:
        every = set(words(text))
        main = every - _SMALL_WORDS
        for other_every, other_main in self._admitted:
            if every.isdisjoint(other_every):
                continue
            if _overlap(every, other_every) >= 0.6 or _overlap(main, other_main) >= 0.6:
                return False
        self._admitted.append((every, main))
        return True


def _overlap(first: set[str], second: set[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
