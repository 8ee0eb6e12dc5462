from dataclasses import replace
from unittest.mock import Mock

from fairverse.verse.constraints import Constraints
from fairverse.verse.prosody import Metre
from fairverse.verse.sentiment import Label
from fairverse_retrieval.pool import PoolVerse
from fairverse_retrieval.search import postings
from fairverse_retrieval.search.filters import Filters


def test_a_pool_that_stored_another_count_is_filtered_by_the_count_that_scan_gives():
    filters = Filters([PoolVerse("The glorious sun", "Anonymous", Label.POSITIVE, 4, None, 0.5)])
    allowed = [filters.tiers(Constraints(syllables=count))[0][1].any() for count in (4, 5)]
    assert allowed == [False, True]


def test_a_pool_is_pronounced_again_only_when_it_or_the_rules_change(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRVERSE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(postings, "_CACHED_ROWS", 1)
    monkeypatch.setattr(postings, "_PACKAGE", tmp_path)
    (rules := tmp_path / "verse/prosody/lexicon.py").parent.mkdir(parents=True)
    rules.write_text("old")
    monkeypatch.setattr(postings, "spoken_words", said := Mock(wraps=postings.spoken_words))
    pool = [
        PoolVerse(text, "Anonymous", Label.NEUTRAL, 4, Metre.IAMBIC, 0.5)
        for text in ("The stars are bright", "A fading light", "The open sea")
    ]
    wanted = Constraints(
        rhyme_with="night",
        syllables=4,
        metre=Metre.IAMBIC,
        mood=Label.NEUTRAL,
        exclude=("a fading LIGHT!",),
    )

    def rhyming():
        said.reset_mock()
        return Filters(pool).tiers(wanted, openings=True)[0][1].tolist(), said.call_count

    assert [rhyming(), rhyming()] == [([True, False, False], 3), ([True, False, False], 0)]
    pool[2] = replace(pool[2], text="The eagle's flight")
    assert rhyming() == ([True, False, True], 3)
    rules.write_text("new")
    assert rhyming() == ([True, False, True], 3)
