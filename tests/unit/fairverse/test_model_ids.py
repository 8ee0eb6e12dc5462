from dataclasses import replace
from pathlib import Path

import pytest

from fairverse.errors import BundleError
from fairverse.storage import bundle as bundles
from fairverse.storage.bundle import SHIPPED_REGARD, Bundle, write_manifest
from released import FILES as RELEASED_FILES

SERVICES = {"sentiment", "styletransfer", "retrieval", "generator"}
FILES = [*(f"{service}/model" for service in SERVICES), "groups.tsv", "rewrites.jsonl.xz"]
BUNDLE = Bundle(Path(), dict.fromkeys(FILES, "0"), {}, {})


def changed(other):
    return {name for name in SERVICES if other.model_id(name) != BUNDLE.model_id(name)}


@pytest.mark.parametrize(
    ("file", "services"),
    [
        ("groups.tsv", SERVICES),
        ("sentiment/model", {"sentiment", "styletransfer"}),
        ("generator/model", {"generator"}),
        ("regard/replies.npy", {"sentiment", "retrieval"}),
        ("probes.json", set()),
    ],
)
def test_a_file_changes_the_ids_of_the_models_that_read_it(file, services):
    assert changed(replace(BUNDLE, checksums={**BUNDLE.checksums, file: "1"})) == services


def test_an_added_style_changes_the_rewriters_id():
    added = replace(BUNDLE, recipe={"added_styles": {"voice": ["plain", "grand"]}})
    assert changed(added) == {"styletransfer"}


def test_another_release_changes_a_models_id_but_not_the_bundles(monkeypatch):
    before = BUNDLE.model_id("sentiment")
    monkeypatch.setattr(bundles, "_release", lambda: ["99"])
    assert BUNDLE.model_id("sentiment") != before
    assert replace(BUNDLE).id == "ce64646fa89dc91f"


def test_a_bundle_needs_no_generator_but_its_variants_must_be_names(tmp_path):
    for name in set(FILES) - {"generator/model"}:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    write_manifest(tmp_path, {}, {})
    opened = Bundle.open(tmp_path)
    assert (opened.can_write, opened.variants) == (False, ("baseline", "augmented"))
    write_manifest(tmp_path, {"variants": "baseline"}, {})
    with pytest.raises(BundleError, match="variants"):
        Bundle.open(tmp_path)


def test_a_bundle_with_no_regard_model_borrows_one_that_has_not_read_its_pool():
    own = replace(BUNDLE, checksums={**BUNDLE.checksums, "regard/model.json": "0"})
    assert (own.regard, own.has_pool_codes) == (Path("regard"), True)
    assert (BUNDLE.regard, BUNDLE.has_pool_codes) == (SHIPPED_REGARD, False)


def test_a_bundle_that_an_image_puts_in_the_starters_place_is_still_unread(monkeypatch):
    monkeypatch.setattr(bundles, "STARTER", RELEASED_FILES / "format-2")
    assert not Bundle.open(RELEASED_FILES / "format-2").has_pool_codes
