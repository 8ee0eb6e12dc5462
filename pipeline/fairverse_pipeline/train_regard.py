"""Trains the regard model or the audit's harm judge.

python -m fairverse_pipeline.train_regard served|judge HARM_DATA_FOLDER OUT
"""

import sys
from pathlib import Path

from fairverse.serving.settings import STARTER
from fairverse.storage.files import write_json
from fairverse_models.regard.model import copy_for_pool
from fairverse_models.regard.stored import MENTIONS
from fairverse_models.spec import ModelSpec
from fairverse_pipeline.audit.judge import FIGURES
from fairverse_retrieval.pool import read_pool
from fairverse_sentiment.training.regard.dataset import read_lines, read_public, read_replies
from fairverse_sentiment.training.regard.evaluate import dev_figures
from fairverse_sentiment.training.regard.refit import refit_lines
from fairverse_sentiment.training.regard.train import RegardRecipe, train_regard

RECIPES = {
    "served": RegardRecipe(ModelSpec("intfloat/e5-small-v2"), 1_250, 2e-3),
    "judge": RegardRecipe(ModelSpec("sentence-transformers/all-MiniLM-L6-v2"), 1_000, 3e-3),
}


def main(role: str, public: Path, out: Path) -> None:
    """The served model also stores its reading of the starter's pool."""
    lines, replies = read_public(public)
    lines, replies = read_lines("train") + lines, read_replies("train") + replies
    if not out.exists():
        train_regard(lines, replies, RECIPES[role], list(RECIPES).index(role), out)
    if role == "served":
        refit_lines(out, lines)
    write_json(out / FIGURES, dev_figures(out))
    if role == "served":
        copy_for_pool(out, out, [verse.text for verse in read_pool(STARTER / "retrieval")[0]])
    else:
        (out / MENTIONS).unlink(missing_ok=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
