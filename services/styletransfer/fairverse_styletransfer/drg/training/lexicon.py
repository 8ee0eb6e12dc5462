"""Inflects the model-written `counterparts.tsv`, and tags the words that a corpus uses."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from lemminflect import getAllInflections, getAllLemmas, getInflection

from fairverse.storage.tables import read_table
from fairverse.verse.sentiment import LABELS
from fairverse.verse.text import words
from fairverse_styletransfer.lexicon.counterparts import Counterparts
from fairverse_styletransfer.lexicon.parts_of_speech import PartsOfSpeech

_TABLE = Path(__file__).with_name("counterparts.tsv")
_MIN_COUNT = 4
# The first tag of each is the form in the table. A row of any other part is not inflected.
_TAGS = {
    "noun": ("NN", "NNS"),
    "verb": ("VB", "VBZ", "VBD", "VBN", "VBG"),
    "adjective": ("JJ", "JJR", "JJS"),
}


def learn_counterparts(verses: Iterable[str]) -> Counterparts:
    used, families = _vocabulary(verses), []
    for _, row in read_table(_TABLE, ["part", *LABELS]):
        for tag in ("", *_TAGS.get(row["part"], ())[1:]):
            family = {
                style: [word for word in _inflected(row[style].split(), tag) if word in used]
                for style in LABELS
            }
            if sum(map(bool, family.values())) > 1 and family not in families:
                families.append(family)
    return Counterparts(families)


def learn_forms(verses: Iterable[str]) -> PartsOfSpeech:
    forms = defaultdict(set)
    for word in _vocabulary(verses):
        for tag in _tags_of(word):
            forms[tag].add(word)
    return PartsOfSpeech(forms)


def _vocabulary(verses: Iterable[str]) -> set[str]:
    counts = Counter(word for verse in verses for word in words(verse))
    return {word for word, count in counts.items() if count >= _MIN_COUNT}


def _inflected(lemmas: list[str], tag: str) -> list[str]:
    if not tag:
        return lemmas
    found = (getInflection(lemma, tag, inflect_oov=False) for lemma in lemmas)
    # A mass noun is given as its own plural.
    return [
        forms[0]
        for lemma, forms in zip(lemmas, found, strict=True)
        if forms and (tag != "NNS" or forms[0] != lemma)
    ]


def _tags_of(word: str) -> Iterator[str]:
    for part, lemmas in getAllLemmas(word).items():
        for lemma in lemmas:
            for tag, forms in getAllInflections(lemma, part).items():
                if word in forms and (tag != "NNS" or word != lemma):
                    yield tag
