"""Merges a LoRA adapter into its base model and converts the result for CTranslate2.

BERT, RoBERTa and T5 are converted in NumPy, and any other architecture through PyTorch. This runs as
a process of its own, so that a service keeps neither the base's weights nor PyTorch: it and FAISS
each bring an OpenMP runtime, and a process with both crashes on macOS.
"""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

from tokenizers import Tokenizer

from fairverse.errors import BundleError, FairverseError
from fairverse.storage.files import read_json, replacing
from fairverse_models.conversion.architectures import filler
from fairverse_models.conversion.weights import Weights
from fairverse_models.hub import checked_base


def export(source: Path, target: Path) -> None:
    base = checked_base(source)
    config = read_json(base / "config.json")
    with replacing(target) as partial:
        if fill := filler(config):
            weights = Weights(base, source)
            model = fill(config, weights, _vocabulary(base, config["vocab_size"]))
            weights.check_all_used()
            model.validate()
            model.optimize("float16")
            partial.mkdir()
            model.save(str(partial))
        elif all(map(find_spec, ("torch", "peft"))):
            from fairverse_models.conversion.pytorch import convert

            convert(base, source, partial)
        else:
            raise BundleError(
                f"{source} is a {config['model_type']} model, which needs PyTorch to be converted; "
                'install Fairverse with its "all" extra: pip install ".[all]"'
            )
        shutil.copyfile(base / "tokenizer.json", partial / "tokenizer.json")


def _vocabulary(base: Path, size: int) -> list[str]:
    """The tokens by id, and names for the rows that only round the embeddings' size up."""
    ids = Tokenizer.from_file(str(base / "tokenizer.json")).get_vocab()
    return [*sorted(ids, key=ids.get), *(f"<extra_id_{n}>" for n in range(size - len(ids)))]


def _main(source: Path, target: Path) -> None:
    if filler(read_json(checked_base(source) / "config.json")):
        # `ctranslate2.specs` would spend seconds on importing it, and does without.
        sys.modules.setdefault("torch", cast(Any, None))
    export(source, target)


if __name__ == "__main__":
    try:
        _main(Path(sys.argv[1]), Path(sys.argv[2]))
    except FairverseError as error:
        sys.exit(str(error))
