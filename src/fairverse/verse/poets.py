"""The poets of a bundle: finding one by name, and counting the words that each uses."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.storage.files import read_jsonl, write_jsonl
from fairverse.verse.text import WORD, plain, words

VOCABULARIES = "vocabularies.jsonl.xz"
NO_POET = ""
"""Whose vocabulary holds everyday words that no poet of the bundle need have used."""


def find_poet(name: str, poets: Sequence[str]) -> str:
    """Any letter case will do, and so will part of a name that only one poet has."""
    asked = words(name)
    matches = [poet for poet in poets if words(poet) == asked] or [
        poet for poet in poets if asked and set(asked) <= set(words(poet))
    ]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InvalidArgument(f'poet "{name[:60]}" could be {" or ".join(matches)}')
    spellings = {s.lower(): poet for poet in poets for s in (poet, poet.split()[-1])}
    close = get_close_matches(name.lower(), spellings, n=1)
    hint = f'did you mean "{spellings[close[0]]}"?' if close else "`fairverse poets` lists them"
    raise InvalidArgument(f'poet "{name[:60]}" is not in this bundle; {hint}')


@dataclass(frozen=True)
class Vocabulary:
    words: Counter[str]
    """How often each word is used, in lower case."""
    end_words: Counter[str]
    """How often each ends a verse. Names are left out."""

    @classmethod
    def of(cls, verses: Iterable[str]) -> "Vocabulary":
        found = [own for verse in verses if (own := WORD.findall(plain(verse)))]
        return cls(
            Counter(word.lower() for own in found for word in own),
            Counter(own[-1] for own in found if own[-1].islower()),
        )


def write_vocabularies(folder: Path, vocabularies: Mapping[str, Vocabulary]) -> None:
    rows = (
        {"poet": poet, **{name: dict(sorted(counts.items())) for name, counts in vars(own).items()}}
        for poet, own in vocabularies.items()
    )
    write_jsonl(folder / VOCABULARIES, rows)


def read_vocabularies(folder: Path) -> dict[str, Vocabulary]:
    return {
        row["poet"]: Vocabulary(Counter(row["words"]), Counter(row["end_words"]))
        for row in read_jsonl(folder / VOCABULARIES)
    }
