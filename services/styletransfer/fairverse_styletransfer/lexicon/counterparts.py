"""Words that can take each other's place in another sentiment: "wept", "sang" and "spoke"."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from fairverse.storage.files import read_json, write_json
from fairverse.verse.sentiment import Label
from fairverse_styletransfer.drg.delete import FUNCTION_WORDS, Salience

Family = Mapping[Label, Sequence[str]]
"""Words of one form and one field of meaning, by their sentiment."""

COUNTERPARTS = "counterparts.json"
# Counts alone make as strong a marker of "whirled" as of "buried".
_LISTED_SALIENCE = 2.0


class Counterparts:
    def __init__(self, families: Sequence[Family] = ()) -> None:
        self._families = families
        self._by_word: dict[tuple[Label, str], list[Family]] = defaultdict(list)
        for family in families:
            for style, own in family.items():
                for word in own:
                    self._by_word[style, word].append(family)

    def __bool__(self) -> bool:
        return bool(self._families)

    def of(self, word: str, source: Label, target: Label) -> list[str]:
        """What may stand for a word of the `source` sentiment, in a verse of the `target` one."""
        families = self._by_word.get((source, word), [])
        return list({new: None for family in families for new in family[target] if new != word})

    def lists(self, word: str, style: Label) -> bool:
        return (style, word) in self._by_word

    def sharpened(self, salience: Salience, style: Label) -> Salience:
        """Salience doubled for listed words, without the n-grams that hold a function word."""
        return {
            gram: value * (_LISTED_SALIENCE if self.lists(gram, style) else 1)
            for gram, value in salience.items()
            if FUNCTION_WORDS.isdisjoint(gram.removeprefix("no ").removeprefix("not ").split())
        }

    def are_kin(self, old: str, new: str) -> bool:
        """Whether `new` is a listed counterpart of `old`, in any other sentiment."""
        return any(
            new in self.of(old, source, target)
            for source in (Label.NEGATIVE, Label.POSITIVE)
            for target in Label
            if target is not source
        )

    def save(self, folder: Path) -> None:
        families = [{style: " ".join(own) for style, own in f.items()} for f in self._families]
        write_json(folder / COUNTERPARTS, {"families": families})

    @classmethod
    def load(cls, folder: Path) -> "Counterparts":
        """A model that was trained without them knows no word."""
        path = folder / COUNTERPARTS
        families = read_json(path)["families"] if path.exists() else []
        return cls([{Label(style): own.split() for style, own in f.items()} for f in families])
