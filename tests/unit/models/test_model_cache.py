import pytest

from fairverse.errors import BundleError
from fairverse_models.model_cache import cached

DAMAGE = {
    "cut short": lambda folder: (folder / "model.bin").write_bytes(b"weig"),
    "one byte changed": lambda folder: (folder / "model.bin").write_bytes(b"weighty"),
    "a file gone": lambda folder: (folder / "tokenizer.json").unlink(),
    "checksums gone": lambda folder: (folder / "checksums.json").unlink(),
    "checksums garbled": lambda folder: (folder / "checksums.json").write_bytes(b"\xff[1"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_cached_model_is_made_once_and_again_only_when_it_is_damaged(tmp_path, damage):
    target, made = tmp_path / "model", []

    def make():
        target.mkdir()
        (target / "model.bin").write_bytes(b"weights")
        (target / "tokenizer.json").write_text("{}")
        made.append(target)

    assert (cached(target, make), cached(target, make), len(made)) == (target, target, 1)
    DAMAGE[damage](target)
    assert (cached(target, make), cached(target, make), len(made)) == (target, target, 2)
    assert (target / "model.bin").read_bytes() == b"weights"


def test_a_cache_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "file").touch()
    target = tmp_path / "file" / "model"
    with pytest.raises(BundleError, match="set FAIRVERSE_CACHE_DIR"):
        cached(target, target.mkdir)
