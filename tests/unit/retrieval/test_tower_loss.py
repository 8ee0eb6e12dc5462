import pytest
import torch

from fairverse_retrieval.training.towers import next_verse_loss


def test_the_loss_counts_the_batch_and_each_weighted_negative():
    vectors = torch.ones(4, 1)
    others = [(vectors, torch.tensor([1.0] * 4)), (vectors, torch.tensor([0.5] * 4))]
    assert next_verse_loss(vectors, vectors).exp() == pytest.approx(4, rel=1e-4)
    assert next_verse_loss(vectors, vectors, others).exp() == pytest.approx(5.5, rel=1e-4)
