"""Adds a user's own style to a copy of a bundle's STMS decoder."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.storage.bundle import Bundle, check_copy, write_manifest
from fairverse.storage.files import read_text, replacing
from fairverse.verse.sentiment import LABELS
from fairverse_models.spec import ModelSpec
from fairverse_retrieval.pool import read_pool
from fairverse_styletransfer.guards import is_readable
from fairverse_styletransfer.stms.masking import learn_markers
from fairverse_styletransfer.stms.training.decoder import JointRecipe, train_joint, verse_corpora
from fairverse_styletransfer.transfer import JOINT

FEWEST_LINES = 50
MOST_VALUES = 8
_NAME = re.compile(r"[a-z][a-z0-9-]{0,23}")


def add_style(
    bundle: Bundle,
    style: str,
    files: Mapping[str, Path],
    out: Path,
    *,
    steps: int = 200,
    seed: int = 0,
) -> None:
    """`files` has a text file for each value, with a verse or a sentence on each line.

    The decoder goes on learning sentiment and diction from the pool, so that it keeps them.
    """
    check_copy(bundle, out)
    start = bundle.path / "styletransfer" / JOINT
    if not start.exists():
        raise InvalidArgument(
            f"the bundle at {bundle.path} has no joint decoder; build it again first"
        )
    _check_names(bundle, style, files)
    texts = {value: _lines(path) for value, path in files.items()}
    for value, markers in learn_markers(texts).items():
        if not markers:
            raise InvalidArgument(
                f"no word sets {files[value]} apart from the other files; give more lines"
            )
    pool, _ = read_pool(bundle.path / "retrieval")
    sample = pool[:: len(pool) // (4 * sum(map(len, texts.values()))) + 1]
    known = verse_corpora(
        {label: [v.text for v in sample if v.sentiment is label] for label in LABELS}
    )
    recipe = JointRecipe(ModelSpec.read(start), warm_steps=0, steps=steps)
    with tempfile.TemporaryDirectory() as work, replacing(out.resolve()) as partial:
        train_joint({**known, style: texts}, recipe, seed, Path(work) / JOINT, start=start)
        bundle.copy_files(partial)
        shutil.copytree(
            Path(work) / JOINT,
            partial / "styletransfer" / JOINT,
            copy_function=shutil.copyfile,
            dirs_exist_ok=True,
        )
        added = {**bundle.recipe.get("added_styles", {}), style: list(files)}
        write_manifest(partial, {**bundle.recipe, "added_styles": added}, bundle.figures)


def _check_names(bundle: Bundle, style: str, files: Mapping[str, Path]) -> None:
    for name in (style, *files):
        if not _NAME.fullmatch(name):
            raise InvalidArgument(
                f'"{name[:40]}" is not a name; use up to 24 letters, digits and hyphens'
            )
    if style in bundle.styles:
        raise InvalidArgument(f'the bundle already has a style "{style}"; choose another name')
    if not 2 <= len(files) <= MOST_VALUES:
        raise InvalidArgument(
            f"a style needs 2 to {MOST_VALUES} different values, each as VALUE=FILE"
        )
    for other, values in bundle.styles.items():
        if taken := sorted(files.keys() & set(values)):
            raise InvalidArgument(
                f'"{taken[0]}" is already a value of {other}; choose another name'
            )


def _lines(path: Path) -> list[str]:
    lines = [
        line
        for line in dict.fromkeys(map(str.strip, read_text(path).split("\n")))
        if is_readable(line)
    ]
    if len(lines) < FEWEST_LINES:
        raise InvalidArgument(
            f"{path} has {len(lines)} different lines of English of up to 40 words; "
            f"a value needs {FEWEST_LINES}"
        )
    return lines
