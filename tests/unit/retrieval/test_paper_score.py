"""The paper's towers score by dot product, and those stored before that by cosine."""

import math
from dataclasses import asdict

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from sentencepiece import SentencePieceTrainer

from fairverse.storage.files import write_json
from fairverse_retrieval.towers.model import PAPER_TOWERS, unit
from fairverse_retrieval.towers.paper import PaperTowers
from fairverse_retrieval.towers.paper_model import SHAPE, DualEncoder, Pieces, Shape
from fairverse_retrieval.training.loss import next_verse_loss

VERSES = ["the sea at dawn", "and salt by night"]
SMALL = Shape(40, 1, 2, 8, 4)


@pytest.fixture
def encoded(tmp_path, monkeypatch):
    """Stores towers in `tmp_path`, and gives their h_x and h_y for `VERSES`."""
    monkeypatch.setenv("FAIRVERSE_DEVICE", "cpu")
    with (tmp_path / PAPER_TOWERS).open("wb") as stream:
        SentencePieceTrainer.train(
            sentence_iterator=iter(VERSES),
            model_writer=stream,
            vocab_size=SMALL.pieces,
            hard_vocab_limit=False,
            minloglevel=2,
        )
    torch.manual_seed(0)
    model, ids = DualEncoder(SMALL).eval(), Pieces(tmp_path)(VERSES)
    save_file(model.state_dict(), tmp_path / "baseline.safetensors")
    return [vectors.detach().numpy() for vectors in model(ids, ids)]


def served_scores(folder, poems):
    towers = PaperTowers(folder, ["baseline"])
    return towers.queries("baseline", poems) @ towers.candidates("baseline", VERSES, []).T


def test_new_towers_are_served_by_dot_product(tmp_path, encoded):
    write_json(tmp_path / SHAPE, asdict(SMALL))
    x, y = encoded
    assert not np.allclose(np.linalg.norm(y, axis=1), 1)
    queries = np.stack([x[0], (x[0] + 0.4 * x[1]) / 1.4])
    assert served_scores(tmp_path, [VERSES[:1], VERSES]) == pytest.approx(queries @ y.T, abs=1e-5)


def test_towers_stored_with_no_score_are_served_by_cosine(tmp_path, encoded):
    write_json(tmp_path / SHAPE, {k: v for k, v in asdict(SMALL).items() if k != "score"})
    x, y = map(unit, encoded)
    queries = unit(np.stack([x[0], x[0] + 0.4 * x[1]]))
    assert served_scores(tmp_path, [VERSES[:1], VERSES]) == pytest.approx(queries @ y.T, abs=1e-5)


def test_the_loss_at_scale_one_is_the_papers_equation_4():
    loss = next_verse_loss(2 * torch.eye(2), torch.eye(2), scale=1.0)
    assert float(loss) == pytest.approx(-(2 - math.log(math.exp(2) + math.exp(0))))
