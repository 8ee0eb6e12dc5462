import pytest

from fairverse_models.denial import find_denial


@pytest.mark.parametrize(
    ("verse", "affirmed", "rest"),
    [
        ("The farmers are not wicked", "they are wicked", "The farmers are"),
        ("He isn’t a brute; he sings", "they are a brute", "He is; he sings"),
        ("Thou art never false nor vile.", "they are false nor vile", "Thou art."),
        ("We WERE NOT sad but tired", "they are sad", "We WERE but tired"),
    ],
)
def test_a_denied_predicate_is_parted_from_the_rest_of_its_verse(verse, affirmed, rest):
    assert find_denial(verse) == (affirmed, rest)


@pytest.mark.parametrize(
    "verse",
    [
        "The farmers are wicked",
        "They are not cruel, are they?",
        "It is not",
        "This knot is tight",
        "",
    ],
)
def test_a_statement_a_question_or_a_bare_not_denies_no_predicate(verse):
    assert find_denial(verse) is None
