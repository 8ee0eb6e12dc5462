import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairverse.verse.prosody import Metre, Rhyme, rhymes, scan, scan_poem, scheme
from fairverse.verse.prosody.lexicon import pronunciations, spoken_words, syllables_in
from rig import cases


@pytest.mark.parametrize("case", cases("syllables.tsv"), ids=lambda case: case["text"])
def test_syllable_cases(case):
    assert str(scan(case["text"]).syllables) in case["syllables"].split(",")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("ne'er", 1),
        ("’twas", 1),
        ("‘Come,’", 1),
        ("wingèd", 2),
        ("blessèd", 2),
        ("murm'ring", 2),
        ("ev'ry", 2),
        ("pow'r", 1),
        ("gather'd", 2),
        ("thou lovest, she singeth", 6),
        ("know'st", 1),
        ("moonlessness", 3),
        ("starshine", 2),
        ("frumious brillig", 5),
        ("the 3rd of 21", 6),
        ("in 1900", 5),
        ("colour", 2),
        ("reëcho", 3),
        ("* * *", 0),
        ("'".join("bcdfghjklmnpqrs"), 1),
    ],
)
def test_other_words_of_the_same_kinds_are_counted(text, count):
    assert scan(text).syllables == count


@pytest.mark.parametrize("case", cases("rhymes.tsv"), ids=lambda case: case["second"])
def test_rhyme_cases(case):
    assert (rhymes(case["first"], case["second"]) is Rhyme.FULL) == (case["rhymes"] == "yes")


@pytest.mark.parametrize(
    ("first", "second", "grade"),
    [
        ("a tear", "the year", Rhyme.FULL),
        ("a tear", "the air", Rhyme.FULL),
        ("the minute", "and all that's in it", Rhyme.FULL),
        ("he was bless'd", "at rest", Rhyme.FULL),
        ("the snowlight", "the night", Rhyme.FULL),
        ("it floweth", "he knoweth", Rhyme.FULL),
        ("the meadow", "we go", Rhyme.NONE),
        ("of time", "is mine", Rhyme.SLANT),
        ("in memory", "the sea", Rhyme.SLANT),
        ("THE NIGHT!", "a night", Rhyme.NONE),
        ("singing", "walking", Rhyme.NONE),
        ("...", "...", Rhyme.NONE),
    ],
)
def test_rhymes_are_graded(first, second, grade):
    assert rhymes(first, second) is grade


@pytest.mark.parametrize(
    ("text", "stress", "metre"),
    [
        ("The river turns beneath the autumn sky", "wswswswsws", Metre.IAMBIC),
        ("Softly falls the summer shadow", "swswswsw", Metre.TROCHAIC),
        ("And the sound of the sea in the caves of the night", "wwswwswwswws", Metre.ANAPESTIC),
        ("Merrily over the meadow we go", "swwswwswws", Metre.DACTYLIC),
    ],
)
def test_stress_and_metre(text, stress, metre):
    assert (scan(text).stress, scan(text).metre) == (stress, metre)


def test_lines_that_rhyme_share_a_letter():
    assert scheme(["the day", "the night", "away", "a light", "orange"]) == list("ABABC")


@given(st.text(max_size=60), st.text(max_size=60))
def test_any_text_scans_and_rhyme_is_mutual(first, second):
    assert scan(first).syllables == len(scan(first).stress)
    assert rhymes(first, second) is rhymes(second, first)
    assert rhymes(first, first) is Rhyme.NONE


@given(st.text("abdeghilnorstuy'èë -", max_size=30))
def test_any_spelling_scans(text):
    assert set(scan(text).stress) <= {"w", "s"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("$1", "one dollar"),
        ("£2.50", "two pounds and fifty pence"),
        ("$0.01", "one cent"),
        ("€3.5m", "three point five million euros"),
        ("$1,200,000", "one million two hundred thousand dollars"),
        ("2.5 %", "two point five percent"),
        ("-1°", "minus one degree"),
        ("the '80s, the 1900's", "the eighties the nineteen hundreds"),
        ("1914-1918", "nineteen fourteen nineteen eighteen"),
        ("at 5:05 p.m.", "at five oh five p m"),
        ("7am, 12:00", "seven a m twelve o'clock"),
        ("5 amber miles", "five amber miles"),
        ("1¾", "one and three quarters"),
        ("#9, 007", "number nine oh oh seven"),
        ("٣ and ３", "three and three"),
        ("Henry VIII, World War II", "henry the eighth world war two"),
        ("the US and my CDs", "the u s and my c d's"),
        ("LET US GO TO IT", "let us go to it"),
        ("NASA and the RNLI", "nasa and the r n l i"),
        ("brr, an xkcd", "brr an x k c d"),
    ],
)
def test_numbers_and_initialisms_are_said_as_a_reader_says_them(text, said):
    assert " ".join(spoken_words(text)) == said


@pytest.mark.parametrize(
    ("word", "count"),
    [
        ("exposé", 3),
        ("fiancée", 3),
        ("cafés", 2),
        ("clichéd", 2),
        ("rose\u0301", 2),
        ("Brontë", 2),
        ("blessèdly", 3),
        ("I'd've", 2),
        ("mightn’t’ve", 3),
        ("night'll", 2),
        ("sea'll", 1),
        ("trembling", 2),
        ("desire", 2),
        ("sor\xadrow", 2),
        ("ſorrow", 2),
        ("ｓｏｒｒｏｗ", 2),
    ],
)
def test_accents_contractions_and_typography_are_counted(word, count):
    assert scan(word).syllables == count


ELASTIC = "the a of and glorious heaven walked every fire power murmuring being blessed sea 12 IP"


@settings(max_examples=50)
@given(st.lists(st.sampled_from(ELASTIC.split()), max_size=12))
def test_a_line_has_the_syllables_of_its_words_whatever_metre_they_make(words):
    line = " ".join(words)
    counts = [scan(word).syllables for word in words]
    assert scan(line).syllables == syllables_in(line) == sum(counts)
    assert scan_poem([*IAMBIC, line])[-1].syllables == sum(counts)


def test_a_slurred_syllable_is_counted_and_does_not_break_the_metre():
    found = scan("The glorious morning breaks upon the hill")
    assert (found.stress, found.metre) == ("wswwswswsws", Metre.IAMBIC)


@pytest.mark.parametrize(
    ("first", "second", "is_full"),
    [
        ("the coast", "the most", True),
        ("a dose", "the most", False),
        ("her hands", "the fans", False),
        ("the winter", "the dinner", False),
        ("in plenty", "a penny", False),
        ("to get", "to sit", False),
        ("with us", "the less", False),
        ("inspire", "desire", True),
        ("an hour", "a flower", True),
        ("blasé", "the day", True),
        ("belovèd", "he loved", False),
        ("for $5", "their collars", True),
        ("my IP", "the sea", True),
    ],
)
def test_a_full_rhyme_needs_every_sound_of_careful_speech(first, second, is_full):
    assert (rhymes(first, second) is Rhyme.FULL) == is_full


IAMBIC = ["The river turns beneath the autumn sky", "And all the boats are drawn upon the sand"]
DACTYLIC = ["Merrily over the meadow we go", "Under the branches and into the snow"]


def metres(lines):
    return [found.metre for found in scan_poem(lines)]


def test_a_line_that_could_be_read_two_ways_takes_the_metre_of_its_neighbours():
    headless = "Softly falls the rain upon the town"
    assert scan(headless).metre is Metre.TROCHAIC
    assert metres([*IAMBIC, headless, *IAMBIC]) == [Metre.IAMBIC] * 5
    short = "Think of it tenderly"
    assert scan(short).metre is Metre.IAMBIC
    assert metres([*DACTYLIC, short]) == [Metre.DACTYLIC] * 3


def test_a_poem_may_change_its_metre_and_a_plain_line_keeps_its_own():
    assert metres(IAMBIC * 3 + DACTYLIC * 3) == [Metre.IAMBIC] * 6 + [Metre.DACTYLIC] * 6
    galloping = "And the sound of the sea in the caves of the night"
    assert metres([*IAMBIC, galloping, *IAMBIC])[2] is Metre.ANAPESTIC


def test_an_iambic_line_that_closes_a_trochaic_stanza_is_iambic():
    stanza = ["Softly falls the summer shadow", "Over every field and meadow"] * 2
    assert metres([*stanza, IAMBIC[0], *stanza])[3:6] == ["trochaic", "iambic", "trochaic"]


def test_a_word_alone_and_a_paragraph_keep_no_metre():
    assert metres([IAMBIC[0], "Hush", " ".join(IAMBIC * 3)]) == [Metre.IAMBIC, None, None]


def test_only_a_few_of_a_texts_unknown_words_are_taken_apart():
    unknown = [f"unre{a}{b}'{b}linesses" for a in "bcdfghj" for b in "klmnpqr"]
    before = pronunciations.cache_info().misses
    assert scan(" ".join(unknown)).syllables > 3 * len(unknown)
    assert pronunciations.cache_info().misses - before < 20


@given(st.text("0123456789$£%°.,:/-#'sthapmk½ ", max_size=20))
def test_any_number_is_said_in_words(text):
    said = spoken_words(text)
    assert not any(character.isdigit() for character in "".join(said))
    assert said or not any(character.isdigit() for character in text)
