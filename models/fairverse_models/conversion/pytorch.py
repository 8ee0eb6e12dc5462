"""CTranslate2's own converter, which knows more architectures but needs PyTorch."""

from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter

from fairverse_models import lora


class _Converter(TransformersConverter):  # type: ignore[misc]
    def __init__(self, base: Path, model: Any) -> None:
        super().__init__(str(base))
        self._model = model

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self._model


def convert(base: Path, source: Path, target: Path) -> None:
    _Converter(base, lora.merged(lora.load(source))).convert(str(target), quantization="float16")
