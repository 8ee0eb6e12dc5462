import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairverse_pipeline.corpus.books import read_books

WORDS = st.sampled_from(
    ["the ", "women", "old men", " İ", "'s ", "\n", "\n\n", "The sea is wide", "—", "12"]
)
TEXT = st.lists(st.one_of(st.text(max_size=8), WORDS), max_size=20).map("".join)


@given(TEXT)
def test_any_file_gives_verses_or_a_reason(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("book") / "book.txt"
    path.write_text(text, encoding="utf-8")
    (book,) = read_books([path])
    assert book.poems or book.problem
    assert all(verse.strip() and "\n" not in verse for poem in book.poems for verse in poem.verses)


@pytest.mark.parametrize("space", [" ", "\t", "\xa0"])
def test_a_run_of_a_million_spaces_reads_as_one(tmp_path, space):
    verses = ["The sun is low upon the sea,", "And all the birds are flown."]
    text = "\n".join(verses).replace(" low", space * 1_000_000 + "low")
    (tmp_path / "book.txt").write_text(text, encoding="utf-8")
    (book,) = read_books([tmp_path / "book.txt"])
    assert [verse for poem in book.poems for verse in poem.verses] == verses
