"""The words that rhyme with a word, ranked by how the poets use them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from fairverse.api import RhymeWord
from fairverse.errors import InvalidArgument
from fairverse.fairness.slurs import slurs_in
from fairverse.storage.files import read_jsonl
from fairverse.verse.poets import NO_POET, VOCABULARIES, Vocabulary, find_poet, read_vocabularies
from fairverse.verse.prosody import Rhyme, ending
from fairverse.verse.prosody.lexicon import is_known, syllables_in


class RhymeDictionary:
    def __init__(self, vocabularies: Mapping[str, Vocabulary]) -> None:
        self.poets = sorted(vocabularies.keys() - {NO_POET})
        self._end_words = {poet: own.end_words for poet, own in vocabularies.items()}
        self.uses: Counter[str] = Counter()
        """How often each word ends a verse, by any poet."""
        for counts in self._end_words.values():
            self.uses.update(counts)
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        for word in self.uses:
            if word.isalpha() and len(word) > 1 and is_known(word) and not slurs_in(word):
                end = ending(word)
                for sound in (*end.full, *end.slant):
                    self._by_sound[sound].append(word)

    @classmethod
    def read(cls, bundle: Path) -> "RhymeDictionary":
        """A bundle of format 1 or 2 stores no vocabularies, so those of its pool stand in."""
        if (bundle / "generator" / VOCABULARIES).exists():
            return cls(read_vocabularies(bundle / "generator"))
        verses = defaultdict(list)
        for row in read_jsonl(bundle / "retrieval" / "pool.jsonl.xz"):
            verses[row["poet"]].append(row["text"].rpartition(" ")[2])
        return cls({poet: Vocabulary.of(own) for poet, own in verses.items()})

    def find(
        self, word: str, k: int | None = None, poets: Sequence[str] = (), syllables: int = 0
    ) -> list[RhymeWord]:
        """Full rhymes before slant ones; within each, the words of `poets`, then the commonest."""
        own = [self._end_words[find_poet(name, self.poets)] for name in poets]
        end = ending(word)
        if not end.full:
            raise InvalidArgument("word does not end in an English word")
        alike = {w for sound in (*end.full, *end.slant) for w in self._by_sound.get(sound, ())}
        found = (RhymeWord(w, end.rhyme(ending(w)), syllables_in(w)) for w in alike)
        return sorted(
            (r for r in found if r.rhyme is not Rhyme.NONE and syllables in (0, r.syllables)),
            key=lambda r: (
                r.rhyme is Rhyme.SLANT,
                -sum(counts[r.word] for counts in own),
                -self.uses[r.word],
                r.word,
            ),
        )[:k]
