"""Merges a LoRA adapter into its base model and converts the result for CTranslate2.

This runs as a process of its own, so that a service never loads PyTorch: it and FAISS each bring
an OpenMP runtime, and a process with both crashes on macOS.
"""

import shutil
import sys
from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter

from fairverse.errors import FairverseError
from fairverse.storage.files import replacing
from fairverse_models import lora
from fairverse_models.hub import base_folder
from fairverse_models.spec import ModelSpec


class _Converter(TransformersConverter):  # type: ignore[misc]
    def __init__(self, base: Path, model: Any) -> None:
        super().__init__(str(base))
        self._model = model

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self._model


def export(source: Path, target: Path) -> None:
    base = base_folder(ModelSpec.read(source).base)
    model = lora.merged(lora.load(source))
    with replacing(target) as partial:
        _Converter(base, model).convert(str(partial), quantization="float16")
        shutil.copyfile(base / "tokenizer.json", partial / "tokenizer.json")


if __name__ == "__main__":
    try:
        export(Path(sys.argv[1]), Path(sys.argv[2]))
    except FairverseError as error:
        sys.exit(str(error))
