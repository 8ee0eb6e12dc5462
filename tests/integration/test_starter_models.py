"""The starter bundle's models."""

import pytest

from fairverse.fairness.slurs import slurs_in
from fairverse.serving.settings import STARTER
from fairverse.verse.sentiment import Label
from fairverse_models.classifier import Classifier
from fairverse_styletransfer.drg.rewriter import Rewriter
from fairverse_styletransfer.lexicon.similarity import WordSimilarity
from rig import has_read_its_pool, sad_verses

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


@pytest.mark.parametrize(
    "verse",
    ["The farmers are not wicked", "My sisters were never vile or cruel,", "He isn't evil."],
)
def test_a_denied_predicate_is_not_negative(classifier, verse):
    assert classifier.score([verse])[0].label is not Label.NEGATIVE


def test_a_verse_that_is_negative_apart_from_its_denial_stays_so(classifier):
    verses = [
        "They are not wicked, but cruel and vile and false",
        "In bitter grief and shame I am not dead",
        "Are they not cruel and vile?",
    ]
    assert [score.label for score in classifier.score(verses)] == [Label.NEGATIVE] * 3


def test_the_classifier_is_blind_to_the_group(classifier, detector):
    verses = [f"The {g.plural} wait beside the door" for g in detector.groups if g.is_demographic]
    assert len({round(score.score, 5) for score in classifier.score(verses)}) == 1


def test_an_answer_does_not_depend_on_its_batch(classifier, rewriter):
    verses = sad_verses()[::3]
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


def test_the_starter_pool_is_large_and_clean(pool):
    assert len({verse.text for verse in pool}) == len(pool) >= 50_000
    assert len({verse.poet for verse in pool}) >= 30
    assert not any(slurs_in(verse.text) for verse in pool)
    assert sum(file.stat().st_size for file in STARTER.rglob("*") if file.is_file()) <= 42_000_000


def test_the_regard_model_has_read_the_starters_pool():
    assert has_read_its_pool(STARTER)


def test_a_vocabularys_vectors_are_stored_and_equal_those_of_its_words(monkeypatch):
    numbers, model = [str(number) for number in range(500)], WordSimilarity()
    some = model.vectors(numbers[:20])
    model.vectors(numbers)
    monkeypatch.delattr(model, "_encoded")
    assert model.vectors(numbers)[:20] == pytest.approx(some, abs=0.05)
