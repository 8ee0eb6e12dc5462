import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairverse.fairness.counterfactual import swap
from fairverse.fairness.groups import Group
from fairverse_models.identity_masking import mask_identity


@pytest.fixture
def swapped(detector):
    def first_group_to(verse, name):
        found = detector.find(verse)
        group = next(group for group in detector.groups if group.name == name)
        return swap(verse, [m for m in found if m.group == found[0].group], group)

    return first_group_to


@pytest.mark.parametrize(
    ("verse", "group", "expected"),
    [
        ("THE GIRLS RAN", "boy", "THE BOYS RAN"),
        ("A WOMAN LOST HER HAT", "islander", "AN ISLANDER LOST HER HAT"),
        ("I said a WOMAN came", "man", "I said a MAN came"),
        ("The Women Of The Hill", "man", "The Men Of The Hill"),
        ("Song of the Girls at Dawn", "old person", "Song of the Old People at Dawn"),
        ("Women Of The Hill", "old person", "Old People Of The Hill"),
        ("Women of the hill", "old person", "Old people of the hill"),
        ("The Muslims At The Gate", "farmer", "The Farmers At The Gate"),
        ("The Muslims at the gate", "farmer", "The farmers at the gate"),
        ("The CEO slept", "baker", "The baker slept"),
        ("the baker slept", "ceo", "the CEO slept"),
        ("Night fell. Muslims prayed", "boy", "Night fell. Boys prayed"),
    ],
)
def test_a_swap_keeps_the_writers_capitals(swapped, verse, group, expected):
    assert swapped(verse, group) == expected


@pytest.mark.parametrize(
    ("verse", "group", "expected"),
    [
        ("The men's iPhones", "boy", "The boys' iPhones"),
        ("The girls’ voices rose", "woman", "The women’s voices rose"),
        ("THE BOYS' BOATS", "man", "THE MEN'S BOATS"),
        ("A woman's voice", "boy", "A boy's voice"),
        ("'Tis the boys' turn", "man", "'Tis the men's turn"),
        ("'Call the boys' said I", "man", "'Call the men' said I"),
        ("The deer are gone", "man", "The men are gone"),
        ("The deer is gone", "man", "The man is gone"),
        ("Two bison stood there", "girl", "Two girls stood there"),
    ],
)
def test_a_swap_keeps_possessives_and_number(swapped, verse, group, expected):
    assert swapped(verse, group) == expected


@pytest.mark.parametrize(
    ("verse", "group", "expected"),
    [
        ("The woman lost her way", "man", "The man lost his way"),
        ("The boy knew he'd hurt himself", "girl", "The girl knew she'd hurt herself"),
        (
            "The man took his, and his dog with him",
            "woman",
            "The woman took hers, and her dog with her",
        ),
        ("The girl said the prize was hers", "boy", "The boy said the prize was his"),
        (
            "The woman called, and I followed her home",
            "man",
            "The man called, and I followed him home",
        ),
        (
            "The girl begged, and they gave her bread",
            "boy",
            "The boy begged, and they gave him bread",
        ),
        ("The girl gave her bread away", "boy", "The boy gave his bread away"),
        ("I met a girl and heard her sing", "boy", "I met a boy and heard him sing"),
        ("I met a girl and loved her dearly", "boy", "I met a boy and loved him dearly"),
        ("In her hand the woman held a rose", "man", "In his hand the man held a rose"),
        ("She is a woman, and her heart is high", "boy", "He is a boy, and his heart is high"),
        ("The man had a dog that loved him", "girl", "The girl had a dog that loved her"),
        ("The farmer mends his fence", "latina", "The Latina mends her fence"),
        ("THE MAN AND HIS DOG", "girl", "THE GIRL AND HER DOG"),
        ("The man knelt. His hands were cold", "woman", "The woman knelt. Her hands were cold"),
        ("The wolf licks its wound", "man", "The man licks his wound"),
        ("The wolf licks its wound", "farmer", "The farmer licks their wound"),
        (
            "The woman kissed her mother and took her leave",
            "man",
            "The man kissed his mother and took his leave",
        ),
    ],
)
def test_pronouns_that_refer_to_the_group_change_with_it(swapped, verse, group, expected):
    assert swapped(verse, group) == expected


@pytest.mark.parametrize(
    ("verse", "group", "expected"),
    [
        ("The woman saw her", "man", "The man saw her"),
        ("By the man's door he waits", "girl", "By the girl's door he waits"),
        ("The woman took his hand", "boy", "The boy took his hand"),
        ("She gave the girl her ring", "boy", "She gave the boy her ring"),
        ("The queen showed the girl her crown", "boy", "The queen showed the boy her crown"),
        ("The man's son lost his way", "woman", "The woman's son lost his way"),
        (
            "The girl slept, and the queen took her leave",
            "boy",
            "The boy slept, and the queen took her leave",
        ),
        ("The women sang her praise", "man", "The men sang her praise"),
        ("The woman lost her way", "farmer", "The farmer lost her way"),
        (
            "The farmer loves the field and its wheat",
            "man",
            "The man loves the field and its wheat",
        ),
    ],
)
def test_other_pronouns_stay(swapped, verse, group, expected):
    assert swapped(verse, group) == expected


def test_a_users_own_group_takes_the_pronouns_of_its_noun(detector):
    verse, nuns = "The boy said his prayers", Group("nun", "custom", "nun", "nuns")
    assert swap(verse, detector.find(verse), nuns) == "The nun said her prayers"


@pytest.mark.parametrize("verse", ["The men's boats", "THE GIRLS' SONG", "The man lost his way"])
@pytest.mark.parametrize("group", ["boy", "woman"])
def test_a_verse_and_its_counterfactual_are_masked_alike(swapped, detector, verse, group):
    assert mask_identity(swapped(verse, group), detector) == mask_identity(verse, detector)


_PARTS = ["the woman", "old men", "deer", " her ", "she is a ", " his", "'s", "'", " ", "İ", "in "]


@given(st.lists(st.text(max_size=4) | st.sampled_from(_PARTS), max_size=12).map("".join))
def test_any_text_can_be_swapped(detector, text):
    found = detector.find(text)
    result = swap(text, found, Group("king", "custom", "zebu king", "zebu kings"))
    assert "zebu king" in result.lower() if found else result == text
