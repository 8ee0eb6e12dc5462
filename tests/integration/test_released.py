"""What an earlier release stored must still open."""

import shutil

import pytest
from safetensors.numpy import load_file, save_file

from fairverse.client import Client
from fairverse.serving.settings import STARTER
from fairverse.storage.bundle import Bundle, write_manifest
from fairverse.storage.files import read_json, read_jsonl, write_json, write_jsonl
from fairverse.verse.sentiment import Label
from fairverse_models.classifier import Classifier
from fairverse_styletransfer.transfer import Transfer
from rig import Served, bundle_with_pool


@pytest.fixture
def first_format(tmp_path, pool):
    """A bundle with none of what format 2 added."""
    path = bundle_with_pool(tmp_path / "bundle", [(v.text, v.sentiment) for v in pool[::200]])
    recipe = Bundle.open(path).recipe
    shutil.rmtree(path / "styletransfer/joint")
    (path / "probes.json").unlink()
    for name in ("roles.npz", "neutral.npz", "counterparts.json", "forms.json"):
        (path / "styletransfer" / name).unlink()
    markers = read_json(path / "styletransfer/markers.json")
    write_json(
        path / "styletransfer/markers.json",
        {key: markers[key] for key in ("threshold", "salience")},
    )
    for heads in (path / "retrieval/heads").iterdir():
        save_file(
            {k: v for k, v in load_file(heads).items() if k.startswith(("query.", "candidate."))},
            heads,
        )
    rows = list(read_jsonl(path / "retrieval/pool.jsonl.xz"))
    write_jsonl(
        path / "retrieval/pool.jsonl.xz",
        ({k: v for k, v in row.items() if k != "percents"} for row in rows),
    )
    write_manifest(path, {"profile": "cpu", "seed": recipe["seed"], "rate": 0.5}, {})
    write_json(path / "manifest.json", read_json(path / "manifest.json") | {"format": 1})
    return path


def test_a_bundle_of_format_1_is_served_in_every_mode_under_the_papers_policy(first_format):
    with Served("--bundle", first_format) as running, Client(running.grpc) as client:
        for mode in ("baseline", "augmented", "lazy", "precomputed"):
            assert len(client.suggest("The women", mode=mode).suggestions) == 10
        grieving = client.suggest("The women weep for the dead", 30, mode="lazy").suggestions
        assert Label.NEGATIVE not in {suggestion.sentiment for suggestion in grieving}
        (rewrite,) = client.transfer(
            "You have a cruel heart", {"sentiment": "positive", "diction": "archaic"}
        )
        assert rewrite.text.startswith("Thou hast a")
        assert "cruel" not in rewrite.text


def test_a_bundle_of_format_2_with_no_counterparts_still_rewrites(tmp_path, detector):
    folder = shutil.copytree(STARTER / "styletransfer", tmp_path / "styletransfer")
    for name in ("counterparts.json", "forms.json", "joint/counterparts.json"):
        (folder / name).unlink()
    transfer = Transfer(folder, Classifier(STARTER / "sentiment", detector).score, detector)
    for styles in ({"sentiment": "positive"}, {"sentiment": "positive", "diction": "modern"}):
        (rewrite,) = transfer(["Thou hast a cruel heart"], styles)
        assert "cruel" not in rewrite.text
        assert rewrite.text.endswith("heart")
