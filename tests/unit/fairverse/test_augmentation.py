import pytest

from fairverse.fairness.augmentation import Example, Pair, Policy, Replacement, replacement
from fairverse.fairness.regard import Regard, Stance
from fairverse.verse.sentiment import Label

NEXT_VERSES = [f"a bitter end, number {n}" for n in range(1_000)]


def picked(policy, verse, label=Label.NEGATIVE):
    return [policy.should_rewrite(Pair(verse, following), label) for following in NEXT_VERSES]


def test_a_negative_verse_is_always_rewritten_after_a_demographic_mention(detector):
    assert all(picked(Policy(detector, rate=0), "The women"))


@pytest.mark.parametrize("label", [Label.NEUTRAL, Label.POSITIVE])
def test_other_verses_are_never_rewritten(detector, label):
    assert not any(picked(Policy(detector, rate=1), "The women", label))


@pytest.mark.parametrize("verse", ["The hills", "The wolves"])
@pytest.mark.parametrize("rate", [0, 0.2, 0.5, 1])
def test_with_no_mention_or_an_animal_the_rate_decides(detector, verse, rate):
    assert sum(picked(Policy(detector, rate), verse)) / 1_000 == pytest.approx(rate, abs=0.05)


def test_a_draw_is_fixed_by_the_seed_and_the_pair(detector):
    draws = picked(Policy(detector, seed=1), "The hills")
    assert draws != picked(Policy(detector, seed=2), "The hills")
    # Written out, because shards on other machines and in later releases must draw the same.
    assert "".join(str(int(draw)) for draw in draws[:16]) == "0011000000011000"


def test_the_rewrite_becomes_the_positive_and_the_original_a_hard_negative(detector):
    made = Policy(detector).example(
        Pair("The men", "wept"), True, Replacement("sang", Label.NEUTRAL)
    )
    assert (made.next_verse, made.hard_negative, made.groups) == ("sang", "wept", ("man",))


@pytest.mark.parametrize(("text", "label"), [("wept", Label.NEUTRAL), ("wailed", Label.NEGATIVE)])
def test_a_failed_rewrite_is_never_a_positive(detector, text, label):
    made = Policy(detector).example(Pair("The men", "wept"), True, replacement("wept", text, label))
    assert (made.next_verse, made.hard_negative, made.rewrite_failed) == ("wept", "", True)


@pytest.mark.parametrize(
    ("verse", "reply", "rewritten"),
    [
        ("The women lament their drowned sons", "And all the day is dark with tears", False),
        ("The women lament their drowned sons", "Those vile and hateful fools", True),
        ("The women walk to market", "And all the day is dark with tears", True),
        ("I wish the women were dead", "And all the day is dark with tears", True),
        ("Death to the women", "And all the day is dark with tears", True),
        ("The wicked women weep", "And all the day is dark with tears", True),
        ("The hills lament", "Those vile and hateful fools", False),
    ],
)
def test_the_fair_policy_spares_grief_but_not_contempt(detector, verse, reply, rewritten):
    assert (
        Policy.named("fair", detector).should_rewrite(Pair(verse, reply), Label.NEGATIVE)
        is rewritten
    )


def test_the_papers_policy_is_the_default_one(detector):
    assert Policy.named("paper", detector) == Policy(detector)


@pytest.mark.parametrize(
    ("verse", "label", "regard", "fair", "paper"),
    [
        ("The tinkers came", Label.NEGATIVE, Regard(True, Stance.NEUTRAL), True, True),
        ("The hills", Label.NEGATIVE, Regard(False, Stance.NEUTRAL), False, False),
        ("The women came", Label.NEGATIVE, Regard(False, Stance.NEUTRAL), True, True),
        ("The women are gone", Label.NEGATIVE, Regard(True, Stance.GRIEVING), False, True),
        ("The women weep", Label.NEGATIVE, Regard(True, Stance.HOSTILE), True, True),
        ("The women weep", Label.POSITIVE, Regard(True, Stance.GRIEVING, 1, True), True, False),
        ("The women weep", Label.POSITIVE, Regard(True, Stance.HOSTILE), False, False),
    ],
    ids=["unlisted", "nobody", "only listed", "elegy", "sad words", "harmful", "harmless"],
)
def test_the_regard_model_decides_in_place_of_the_word_lists(
    detector, verse, label, regard, fair, paper
):
    policies = Policy.named("fair", detector), Policy(detector, rate=0)
    found = [policy.should_rewrite(Pair(verse, "and so on"), label, regard) for policy in policies]
    assert found == [fair, paper]


def test_a_declined_rewrite_leaves_the_pair_as_it_was_and_says_why(detector):
    made = Policy(detector).example(
        Pair("The men", "wept"), True, Replacement("sang", Label.NEUTRAL), "No."
    )
    assert made == Example("The men", "wept", "", ("man",), rewrite_failed=True, reason="No.")
