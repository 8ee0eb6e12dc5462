"""A regard model that is trained for a few steps is served as it was trained."""

from fairverse.fairness.augmentation import Pair
from fairverse.fairness.regard import Stance
from fairverse.storage.files import read_json
from fairverse_models import runtime
from fairverse_models.export import export
from fairverse_models.regard.model import RegardModel, copy_for_pool
from fairverse_models.regard.stored import MENTIONS, StoredReplies
from fairverse_models.spec import ModelSpec
from fairverse_sentiment.training.regard.dataset import Line, Replies
from fairverse_sentiment.training.regard.train import RegardRecipe, train_regard

LINES = [
    Line("The tinkers sing at the fair", "p"),
    Line("We mourn the miners they shot", "pgv"),
    Line("Those foreigners are vermin", "ph"),
    Line("A river runs below", "-"),
    Line("Hatred of the poor is unjust", "po"),
]
LETTERS = {"Drive them out": "h", "And weep for ever": "m", "Be welcome": "k", "It rains": "o"}
SPEC = ModelSpec("sentence-transformers/all-MiniLM-L6-v2", layers=1, rank=4)


def test_a_trained_model_loads_again_knows_its_labels_and_stores_a_pools_codes(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("FAIRVERSE_DEVICE", "cpu")
    folder, verse = tmp_path / "model", LINES[2].text
    train_regard(LINES, [Replies(verse, LETTERS)], RegardRecipe(SPEC, 40, 2e-2, 5, 5), 0, folder)
    # In this process, which has already imported what converting needs.
    export(folder, tmp_path / "compiled")
    monkeypatch.setattr(runtime, "compiled", lambda *_: tmp_path / "compiled")
    model, pairs = RegardModel(folder), [Pair(verse, reply) for reply in LETTERS]
    lines = model([Pair(line.text) for line in LINES])
    assert [(own.stance, own.about_people, own.violent, own.objects) for own in lines] == [
        (line.stance, *(letter in line.labels for letter in "pvo")) for line in LINES
    ]
    found = model(pairs)
    assert [(own.stance, own.harmful, own.mourning > 0.5) for own in found] == [
        (Stance.HOSTILE, letter == "h", letter == "m") for letter in LETTERS.values()
    ]
    assert set(read_json(folder / MENTIONS)) == {own.text for own in LINES if "p" in own.labels}
    copy_for_pool(folder, tmp_path / "copy", list(LETTERS)[:2])
    known, _ = StoredReplies(tmp_path / "copy").find(list(LETTERS))
    assert known.tolist() == [True, True, False, False]
    assert RegardModel(tmp_path / "copy")(pairs) == found
