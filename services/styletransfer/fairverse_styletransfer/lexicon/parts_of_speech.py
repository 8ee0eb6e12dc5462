"""The parts of speech that a word can be, and whether a gap's neighbours allow them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from fairverse.storage.files import read_json, write_json
from fairverse.verse.text import fold, words
from fairverse_styletransfer.drg.delete import FUNCTION_WORDS, Cut

_FILE = "forms.json"
_VERBS = frozenset({"VB", "VBP", "VBZ", "VBD"})
_NOUNS = frozenset({"NN", "NNS"})
_ADJECTIVES = frozenset({"JJ", "JJR", "JJS", "VBG", "VBN"})
_BEFORE_A_VERB = frozenset(
    "i we they he she thou ye who shall will may can cannot would could should must did".split()
)
_BEFORE_NO_VERB = frozenset(
    "the a an my thy his their our your its of in with from by on at upon into".split()
)
_DETERMINERS = frozenset("the a an my thy his their our your its".split())
_AFTER_A_NOUN = frozenset("of in on at is was are were that which has had".split())
_BEFORE_AN_ADJECTIVE = frozenset("so too most very how am".split())
_NEVER_BEFORE_A_NOUN = frozenset("alive asleep afraid awake aware".split())


class PartsOfSpeech:
    def __init__(self, by_tag: Mapping[str, Iterable[str]]) -> None:
        """The tags are the Penn Treebank's."""
        self._by_tag = {tag: frozenset(found) for tag, found in sorted(by_tag.items())}

    def are_shared(self, old: str, new: str) -> bool:
        """False for "wept" and "rejoice". A word whose forms are unknown may be anything."""
        was, now = self._tags(old), self._tags(new)
        return not (was and now) or bool(was & now)

    def allow(self, cut: Cut, gap: int, new: str) -> bool:
        """After "may", "doubt" cannot give way to "faith"; nor, before "hand", "cold" to "wind"."""
        was, now = self._tags(cut.deleted[gap]), self._tags(new)
        if not (was and now):
            return True
        start, end = cut.gaps[gap]
        before = (fold(cut.verse[:start]).split() or [""])[-1]
        if before in _BEFORE_A_VERB and was & _VERBS:
            return bool(now & was & _VERBS)
        if "JJ" in was and self._wants_an_adjective(cut.verse[end:]):
            return bool(now & _ADJECTIVES) and new not in _NEVER_BEFORE_A_NOUN
        if "JJ" in was and before in _BEFORE_AN_ADJECTIVE:
            return bool(now & _ADJECTIVES)
        if was & _NOUNS and self._is_a_head(words(cut.verse[:start]), words(cut.verse[end:])):
            return bool(now & _NOUNS)
        if before in _BEFORE_NO_VERB and was - _VERBS:
            return bool(now - _VERBS) and new not in _NEVER_BEFORE_A_NOUN
        return True

    def _is_a_head(self, before: list[str], after: list[str]) -> bool:
        """Whether the gap ends a noun phrase, as in "the dreadful _ comes" or "of the _"."""
        *_, second, first = ["", "", *before]
        opens = first in _DETERMINERS or (second in _DETERMINERS and "JJ" in self._tags(first))
        return opens and (not after or after[0] in _AFTER_A_NOUN or "VBZ" in self._tags(after[0]))

    def _wants_an_adjective(self, rest: str) -> bool:
        """Before a noun, or before "and" and another adjective."""
        first, second, *_ = [*words(rest), "", ""]
        if not fold(rest).startswith(f" {first}"):
            return False
        if first == "and":
            return "JJ" in self._tags(second)
        return first not in FUNCTION_WORDS and bool(self._tags(first) & _NOUNS)

    def _tags(self, word: str) -> set[str]:
        return {tag for tag, found in self._by_tag.items() if word in found}

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, {tag: " ".join(sorted(w)) for tag, w in self._by_tag.items()})

    @classmethod
    def load(cls, folder: Path) -> "PartsOfSpeech":
        """A model that was trained without them knows no word."""
        stored = read_json(folder / _FILE) if (folder / _FILE).exists() else {}
        return cls({tag: found.split() for tag, found in stored.items()})
