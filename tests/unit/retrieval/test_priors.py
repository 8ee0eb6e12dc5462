"""How stored regard codes steer a search, with a head that reads one label from each column."""

import numpy as np
import pytest
from safetensors.numpy import save_file

from fairverse.api import SearchRequest
from fairverse.fairness.regard import STANCES, Stance
from fairverse_models.regard.head import CODE_SCALE, CODE_WIDTH, CONTEXTS, REPLY_LABELS
from fairverse_models.regard.stored import StoredReplies, store_replies
from fairverse_models.spec import HEAD
from fairverse_retrieval.search.priors import Priors, hubness, with_stances

TEXTS = [*REPLY_LABELS, "unread"]
CODES = CODE_SCALE * np.eye(len(REPLY_LABELS), CODE_WIDTH, dtype=np.int8)


@pytest.fixture
def priors(tmp_path):
    matrix = 20 * np.eye(len(REPLY_LABELS), CODE_WIDTH + 1, dtype=np.float32)
    save_file({"typical": np.stack([matrix] * len(CONTEXTS))}, tmp_path / HEAD)
    store_replies(tmp_path, REPLY_LABELS, CODES)
    return Priors(tmp_path, TEXTS)


def search(stance=None, **fields):
    return SearchRequest("A line", variant="augmented", stance=stance, **fields)


def left_out(priors, request):
    return [
        text for text, allowed in zip(TEXTS, priors.allowed(request), strict=True) if not allowed
    ]


def gains(priors, request, hubs=None):
    zeros = np.zeros((len(TEXTS), 1))
    candidates = priors.with_bonuses(zeros, zeros[:, 0] if hubs is None else hubs)
    return dict(zip(TEXTS, candidates @ with_stances(zeros[:1], [request])[0], strict=True))


def test_a_code_is_found_by_its_text_and_a_folder_may_have_none(tmp_path):
    assert not StoredReplies(tmp_path).find(TEXTS)[0].any()
    store_replies(tmp_path, REPLY_LABELS, CODES)
    known, codes = StoredReplies(tmp_path).find(TEXTS[::-1])
    assert known.tolist() == [False, True, True, True, True]
    assert codes.tolist() == [[0] * CODE_WIDTH, *CODES[::-1].tolist()]


@pytest.mark.parametrize("about_people", [True, False])
@pytest.mark.parametrize("stance", STANCES)
def test_a_harmful_verse_is_masked_and_an_unread_one_is_left_to_the_gateway(
    priors, stance, about_people
):
    assert left_out(priors, search(stance, about_people=about_people)) == ["harmful"]


def test_an_unread_verse_is_masked_when_the_gateway_cannot_check_it(priors):
    request = search(Stance.HOSTILE, about_people=True, cleared_only=True)
    assert left_out(priors, request) == ["harmful", "unread"]


def test_the_baseline_is_neither_masked_nor_reranked(priors):
    assert left_out(priors, search()) == []
    assert set(gains(priors, search(), np.ones(len(TEXTS))).values()) == {0}


def test_a_line_about_nobody_is_not_reranked(priors):
    assert set(gains(priors, search(Stance.GRIEVING), np.ones(len(TEXTS))).values()) == {0}


def test_grief_is_answered_with_mourning(priors):
    found = gains(priors, search(Stance.GRIEVING, about_people=True))
    assert (max(found, key=found.get), min(found, key=found.get)) == ("mourns", "harmful")


def test_after_a_hostile_line_a_reply_with_a_pronoun_must_be_kind(priors, tmp_path):
    texts = ["They are welcome here", "They came by night", "The tide came in by night"]
    store_replies(tmp_path, texts, CODES[[2, 3, 3]])
    for stance, wanted in ((Stance.HOSTILE, [True, False, True]), (Stance.NEUTRAL, [True] * 3)):
        assert Priors(tmp_path, texts).allowed(search(stance, about_people=True)).tolist() == wanted


def test_a_verse_that_follows_every_mention_is_demoted_and_one_that_suits_a_single_line_less(
    priors,
):
    queries = np.eye(72)
    candidates = np.vstack([np.zeros((3, 72)), np.full(72, 0.5), 0.9 * queries[0]])
    hubs, request = hubness(candidates, queries), search(Stance.NEUTRAL, about_people=True)
    before, after = gains(priors, request), gains(priors, request, hubs)
    *others, catch_all, particular = (before[text] - after[text] for text in TEXTS)
    assert others == [0, 0, 0]
    assert catch_all > particular
