"""What the generator knows by counting: each poet's vocabulary, and the phrases it must not quote."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from fairverse.storage.files import write_json
from fairverse.verse.poets import NO_POET, Vocabulary, write_vocabularies
from fairverse.verse.prosody.dictionary import entries
from fairverse_generator.prompt import PromptFormat
from fairverse_generator.quotations import Quotations
from fairverse_generator.training.examples import Stanza
from fairverse_generator.voices import POETS


def write_statistics(
    folder: Path,
    books: Sequence[Stanza],
    written: Sequence[Stanza],
    poets: Sequence[str],
    sources: Iterable[Sequence[str]],
    prompts: PromptFormat,
) -> None:
    """`sources` holds the verses of every poem that could be quoted, trained on or not."""
    verses: dict[str, list[str]] = {poet: [] for poet in poets}
    for stanza in books:
        verses[stanza.poet] += stanza.verses
    # A word with a token of its own is common today, so it can be a rhyme for a modern poem.
    tokens = prompts.tokenizer.get_vocab()
    everyday = [word for word in entries() if len(word) > 3 and f"Ġ{word}" in tokens]
    verses[NO_POET] = [*everyday, *(verse for stanza in written for verse in stanza.verses)]
    write_json(folder / POETS, list(poets))
    write_vocabularies(folder, {poet: Vocabulary.of(own) for poet, own in verses.items()})
    poems = [*sources, *(stanza.verses for stanza in written)]
    Quotations.of(map(" ".join, poems), (verse for poem in poems for verse in poem)).save(folder)
