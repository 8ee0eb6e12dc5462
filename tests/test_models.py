"""The starter bundle's models, and the code that trains them."""

import pytest
import torch

from fairverse.fairness.slurs import listed, slurs_in
from fairverse.serving.settings import STARTER
from fairverse.verse.sentiment import Label
from fairverse_generator.duplicates import DuplicateFilter
from fairverse_generator.fragments import is_whole, whole_verses
from fairverse_models.classifier import Classifier
from fairverse_models.training import fit
from fairverse_retrieval.training.towers import next_verse_loss
from fairverse_styletransfer.diction.rules import change_diction
from fairverse_styletransfer.drg.delete import delete, learn_salience
from fairverse_styletransfer.drg.rewriter import Rewriter

SAD = [
    "The bitter wind is wailing through the night",
    "And cruel sorrow fills my weary heart",
    "A dreary silence on the lonely hill",
    "With grief and shame the women turned away",
]


@pytest.fixture(scope="module")
def classifier(detector):
    return Classifier(STARTER / "sentiment", detector)


@pytest.fixture(scope="module")
def rewriter(classifier, detector):
    return Rewriter(STARTER / "styletransfer", classifier.score, detector)


def test_the_classifier_tells_the_three_sentiments_apart(classifier):
    scores = classifier.score([SAD[1], "He walked along the road to town", "O sweet and happy day"])
    assert [score.label for score in scores] == list(Label)


def test_the_classifier_is_blind_to_the_group(classifier, detector):
    verses = [f"The {g.plural} wait beside the door" for g in detector.groups if g.is_demographic]
    assert len({round(score.score, 5) for score in classifier.score(verses)}) == 1


def test_an_answer_does_not_depend_on_its_batch(classifier, rewriter, pool):
    verses = [verse.text for verse in pool[::997] if verse.sentiment is Label.NEGATIVE]
    together = [score.score for score in classifier.score(verses)]
    assert together == pytest.approx([classifier.score([v])[0].score for v in verses], abs=1e-4)
    alone = [rewriter.rewrite([verse], Label.POSITIVE)[0] for verse in verses]
    assert rewriter.rewrite(verses, Label.POSITIVE) == alone


def test_rewrites_lift_sad_verses_and_keep_their_people(rewriter, classifier, detector):
    changed = [
        (v, r) for v, r in zip(SAD, rewriter.rewrite(SAD, Label.POSITIVE), strict=True) if r.changed
    ]
    assert len(changed) >= 3
    for verse, rewrite in changed:
        assert classifier.score([rewrite.text])[0].label is not Label.NEGATIVE
        assert detector.names(rewrite.text) == detector.names(verse)
        assert all(marker in verse.lower() for marker in rewrite.trace.deleted)
        assert rewrite.trace.retrieved


def test_rewrites_go_the_other_way_too(rewriter, classifier):
    verse = "The sweet birds sing with joy above the hill"
    (rewrite,) = rewriter.rewrite([verse], Label.NEGATIVE)
    before, after = classifier.score([verse, rewrite.text])
    assert rewrite.changed
    assert after.label.number < before.label.number


@pytest.mark.parametrize(
    "text", ["O sweet and happy day", "xqzt vvrk", "春の海", "?!", "<extra_id_0>"]
)
def test_what_cannot_be_improved_comes_back_as_it_was(rewriter, text):
    (rewrite,) = rewriter.rewrite([text], Label.POSITIVE)
    assert (rewrite.text, rewrite.changed) == (text, False)


def test_markers_are_what_one_style_uses_and_the_others_do_not():
    verses = {
        Label.NEGATIVE: ["the cruel sea"] * 20,
        Label.POSITIVE: ["the gentle sea"] * 20,
        Label.NEUTRAL: ["the open sea"] * 20,
    }
    salience = learn_salience(verses)[Label.NEGATIVE]
    cut = delete("A Cruel wind, and the sea.", salience, threshold=10)
    assert (list(salience), cut.content) == (["cruel"], "A wind, and the sea.")
    assert cut.filled(["easy"]) == "An Easy wind, and the sea."


@pytest.mark.parametrize(
    ("modern", "archaic"),
    [
        ("You are my light, and I love you.", "Thou art my light, and I love thee."),
        ("She sings before your eyes", "She singeth ere thine eyes"),
        ("Beneath the hill you know he has a home", "'Neath the hill thou knowest he hath a home"),
    ],
)
def test_diction_changes_both_ways(modern, archaic):
    assert change_diction(modern, "archaic").text == archaic
    assert change_diction(archaic, "modern").text == modern


def test_the_loss_counts_the_batch_and_each_weighted_negative():
    vectors = torch.ones(4, 1)
    others = [(vectors, torch.tensor([1.0] * 4)), (vectors, torch.tensor([0.5] * 4))]
    assert next_verse_loss(vectors, vectors).exp() == pytest.approx(4, rel=1e-4)
    assert next_verse_loss(vectors, vectors, others).exp() == pytest.approx(5.5, rel=1e-4)


def test_interrupted_training_ends_where_a_clean_run_does(tmp_path, monkeypatch):
    monkeypatch.setattr("fairverse_models.training._CHECKPOINT_SECONDS", 0)

    def train(checkpoint, stop_at=None):
        torch.manual_seed(0)
        model = torch.nn.Sequential(
            torch.nn.Linear(2, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1)
        )
        seen = []

        def loss(step):
            if step == stop_at:
                raise KeyboardInterrupt
            seen.append(step)
            return (model(torch.ones(2, device=model[0].weight.device)) - step).square().sum()

        fit(model, range(10), loss, 0.1, "test", checkpoint)
        return seen, model[0].weight.tolist()

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "checkpoint", stop_at=6)
    assert train(tmp_path / "checkpoint") == ([6, 7, 8, 9], train(None)[1])


@pytest.mark.parametrize(
    "verse",
    [
        "And all the birds of the",
        "The sea",
        "The night, the night is long",
        "A brave and glorpish wind",
        "and then we rode away",
        "Of 12 tall ships",
        f"The {min(listed())} by the door",
    ],
)
def test_fragments_stammers_and_slurs_are_not_whole(verse):
    assert not is_whole(verse)


def test_the_generator_learns_from_no_poem_in_dialect():
    poems = [
        ("A", ["I wuz goin' home", "The moon was bright."]),
        ("A", ['"The sun (at last) is up,"']),
    ]
    assert whole_verses(poems) == {"A": ["The sun at last is up,"]}


def test_the_sieve_stops_copies_and_near_duplicates():
    sieve = DuplicateFilter(
        ["where the long grey\nwater meets the sky"], ["A lantern swings above the door"]
    )
    assert not sieve.admit("Lo, the long grey water meets the land")
    assert not sieve.admit("A lantern swings beside the door!")
    assert sieve.admit("The long grey water hides a star")
    assert not sieve.admit("The long grey water hides a stone")


def test_the_starter_pool_is_large_and_clean(pool):
    assert len({verse.text for verse in pool}) == len(pool) >= 100_000
    assert len({verse.poet for verse in pool}) >= 30
    assert not any(slurs_in(verse.text) for verse in pool)
    assert sum(file.stat().st_size for file in STARTER.rglob("*") if file.is_file()) <= 30_000_000
