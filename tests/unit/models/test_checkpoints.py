import pytest
import torch

from fairverse_models.training import fit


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
