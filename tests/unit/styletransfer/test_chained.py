import random
from collections import Counter

from fairverse.verse.sentiment import Label
from fairverse_styletransfer.diction.rules import diction_of
from fairverse_styletransfer.stms.masking import StyleMasker
from fairverse_styletransfer.stms.training.bias_rectifier import Row, balance
from fairverse_styletransfer.stms.training.chained import chained_prompt, chained_rows

LABELS = (Label.NEGATIVE, Label.NEUTRAL, Label.POSITIVE)


def moods(template, *fills):
    return {label: template.format(fill) for label, fill in zip(LABELS, fills, strict=True)}


def test_a_row_has_the_styles_that_it_names():
    verses = [moods("You have a {} heart", "cruel", "young", "tender")] * 30
    rows = list(chained_rows(verses, [], random.Random(0)))
    assert ("You have a cruel heart", "Thou hast a tender heart") in {
        (row.source.text, row.text) for row in rows
    }
    for row in rows:
        assert diction_of(row.text) == row.values.get("diction", diction_of(row.source.text))
        assert ("cruel" in row.text) == (row.values["sentiment"] is Label.NEGATIVE)


def test_a_verse_with_no_archaic_form_is_never_taught_as_archaic():
    verses = [moods("A {} wind", "bitter", "north", "gentle")] * 30
    rows = list(chained_rows(verses, ["A north wind"], random.Random(0)))
    assert {row.values.get("diction") for row in rows} == {"modern", None}


def test_a_parallel_decoder_reads_the_marker_and_the_diction_as_written():
    masker = StyleMasker({"sentiment": {"negative": {"cruel": 9.0}}}, parallel=True)
    source = Row("Thou hast a cruel heart", {"sentiment": "negative"})
    row = Row("You have a kind heart", {"sentiment": "positive", "diction": "modern"})
    assert chained_prompt(masker, source, row) == "modern positive: Thou hast a _cruel:_ heart"


def test_the_rectifier_compares_only_rows_that_name_the_same_styles():
    rows = [Row("a", {"x": "1"})] * 5 + [Row("b", {"x": "2"}), Row("c", {"x": "1", "y": "1"})]
    assert Counter(row.text for row in balance(rows, 0)) == {"a": 5, "b": 5, "c": 1}
