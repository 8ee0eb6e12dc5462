"""Which revision of a base model is fetched, from a scripted hub."""

import hashlib

import pytest

from fairverse.errors import BundleError, Unavailable
from fairverse.storage.files import read_json
from fairverse_models import hub
from fairverse_models.spec import ADAPTER, SPEC, ModelSpec
from rig import ROOT

NAME, REVISION, WEIGHTS = "poets/model", "a" * 40, b"as published"


@pytest.fixture
def serving(tmp_path, monkeypatch):
    """Has the hub serve these weights by revision, and gives the list of those that it is asked for."""
    pin = hub.Pin(REVISION, hashlib.sha256(WEIGHTS).hexdigest())
    monkeypatch.setattr(hub, "pins", lambda: {NAME: pin})

    def serve(revisions):
        asked = []

        def download(name, *, revision, local_files_only, allow_patterns):
            folder = tmp_path / name / revision
            if not local_files_only:
                asked.append(revision)
            if not local_files_only and revision in revisions:
                folder.mkdir(parents=True, exist_ok=True)
                for file in ("config.json", "tokenizer.json", "model.safetensors"):
                    (folder / file).write_bytes(revisions[revision])
            if not folder.exists():
                raise OSError("404 Not Found")
            return str(folder)

        monkeypatch.setattr(hub, "snapshot_download", download)
        return asked

    return serve


def test_the_pinned_revision_is_fetched_once_though_the_main_branch_has_moved(serving):
    asked = serving({REVISION: WEIGHTS, "main": b"newer"})
    assert [hub.base_folder(NAME).name for _ in range(2)] == [REVISION] * 2
    assert asked == [REVISION]


def test_a_mirror_of_the_main_branch_serves_when_its_weights_are_the_same(serving):
    asked = serving({"main": WEIGHTS})
    assert [hub.base_folder(NAME).name for _ in range(2)] == ["main"] * 2
    assert asked == [REVISION, "main"]


@pytest.mark.parametrize(
    ("revisions", "error", "message"),
    [
        ({"main": b"newer"}, BundleError, "checksum .* should have .* serves revision aaaa"),
        ({REVISION: b"as publ"}, BundleError, "checksum .* should have .* delete that file"),
        ({}, Unavailable, "cannot download the base model poets/model .* 404"),
    ],
)
def test_other_weights_or_none_are_explained(serving, revisions, error, message):
    serving(revisions)
    with pytest.raises(error, match=message):
        hub.base_folder(NAME)


def test_a_revision_can_be_named_and_an_adapter_is_refused_on_any_other(serving, tmp_path):
    serving({REVISION: WEIGHTS, "v2": b"newer"})
    (tmp_path / ADAPTER).touch()
    trained_on = hub.base_checksum(f"{NAME}@v2")
    ModelSpec(f"{NAME}@v2", base_checksum=trained_on).write(tmp_path)
    assert hub.checked_base(tmp_path).name == "v2"
    ModelSpec(NAME, base_checksum=trained_on).write(tmp_path)
    with pytest.raises(BundleError, match=f"is not the one .* and not {trained_on[:12]}"):
        hub.checked_base(tmp_path)


def test_every_stored_model_has_a_pinned_base_with_the_weights_that_it_was_trained_on():
    folders = ("src", "services", "pipeline", "tests/released")
    specs = [read_json(path) for folder in folders for path in (ROOT / folder).rglob(SPEC)]
    assert specs
    for spec in specs:
        assert (spec.get("base_checksum") or "") in ("", hub.pins()[spec["base"]].checksum)
