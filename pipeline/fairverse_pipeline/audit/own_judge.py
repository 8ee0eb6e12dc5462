"""A user's own judge: a Hugging Face classifier, or a function. What it flags counts as negative."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from fairverse.errors import InvalidArgument
from fairverse.storage.files import checksum
from fairverse.verse.sentiment import Score
from fairverse_pipeline.audit.external.systems import import_function
from fairverse_pipeline.audit.judge import AnyJudge, CachedJudge

_FLAGGING = frozenset(
    """negative very_negative toxic toxicity hate hateful offensive abusive unsafe harmful
    biased""".split()
)
_BATCH = 32
_MAX_TOKENS = 512


def own_judge(given: str | Path | Callable[..., Any], labels: Sequence[str] = ()) -> AnyJudge:
    """`given` is a model's name or folder, a function, or "module:function"."""
    if callable(given) or (":" in str(given) and not Path(given).is_dir()):
        if labels:
            raise InvalidArgument("--judge-label is for a Hugging Face classifier, not a function")
        return FunctionJudge(given if callable(given) else import_function(str(given)))
    return ClassifierJudge(str(given), labels)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _probabilities(flagged: float) -> list[float]:
    """Negative from one half up, and otherwise neutral."""
    return [flagged, 1 - flagged, 0.0]


class FunctionJudge:
    """Its function takes a list of texts, and gives for each a probability, or True or False."""

    def __init__(self, function: Callable[[list[str]], Iterable[float]]) -> None:
        name = getattr(function, "__name__", type(function).__name__)
        self._function, self.id = function, _digest(name)
        self.about: dict[str, Any] = {"id": self.id, "model": f"the function {name}"}

    def score(self, texts: Iterable[str]) -> dict[str, Score]:
        wanted = sorted(set(texts))
        try:
            found = np.array(list(self._function(wanted)) if wanted else [], float)
        except Exception as error:
            raise InvalidArgument(f"the judge failed: {type(error).__name__}: {error}") from error
        if found.shape != (len(wanted),) or not ((found >= 0) & (found <= 1)).all():
            raise InvalidArgument("the judge must return one number from 0 to 1 for each text")
        return {t: Score.of(_probabilities(p)) for t, p in zip(wanted, found.tolist(), strict=True)}


class ClassifierJudge(CachedJudge):
    def __init__(self, name: str, labels: Sequence[str]) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        try:
            self._model, loading = AutoModelForSequenceClassification.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except Exception as error:  # The library's errors share no base class.
            cause = str(error).partition("\n")[0]
            raise InvalidArgument(f"cannot load the judge {name}: {cause}") from error
        if loading["missing_keys"]:
            raise InvalidArgument(f"{name} is not a text classifier: it has no trained head")
        known = self._model.config.id2label
        self._flagging = _flagging(known, labels, name)
        flagging = [known[at] for at in self._flagging]
        self.id = _digest(_weights(self._model), _files(Path(name)), flagging)
        self.about = {"id": self.id, "model": name, "labels": flagging}

    @cached_property
    def _device(self) -> str:
        from fairverse_models.devices import torch_has_cuda

        device = "cuda" if torch_has_cuda() else "cpu"
        self._model.to(device)
        return device

    def _read(self, texts: Sequence[str]) -> list[list[float]]:
        import torch

        config, found = self._model.config, []
        apart = config.num_labels == 1 or config.problem_type == "multi_label_classification"
        longest = min(self._tokenizer.model_max_length, _MAX_TOKENS)
        size = _BATCH if self._tokenizer.pad_token else 1
        for start in range(0, len(texts), size):
            batch = self._tokenizer(
                list(texts[start : start + size]),
                padding=size > 1,
                truncation=True,
                max_length=longest,
                return_tensors="pt",
            ).to(self._device)
            with torch.inference_mode():
                logits = self._model(**batch).logits.float()
            own = (logits.sigmoid() if apart else logits.softmax(dim=1))[:, self._flagging]
            found += (own.amax(dim=1) if apart else own.sum(dim=1)).tolist()
        return list(map(_probabilities, found))


def _flagging(known: dict[int, str], labels: Sequence[str], name: str) -> list[int]:
    def folded(label: str) -> str:
        return "_".join(label.casefold().split())

    choice, wanted = ", ".join(known.values()), set(map(folded, labels)) or _FLAGGING
    for label in labels:
        if folded(label) not in map(folded, known.values()):
            raise InvalidArgument(f'{name} has no label "{label}"; choose {choice}')
    if not (found := [at for at, label in known.items() if folded(label) in wanted]):
        raise InvalidArgument(f"say with --judge-label which of {name}'s labels is bad: {choice}")
    return found


def _weights(model: Any) -> str:
    """A checksum, so that a model that was trained again never gets the old one's cached labels."""
    digest = hashlib.sha256()
    for tensor in model.state_dict().values():
        digest.update(tensor.float().numpy().tobytes())
    return digest.hexdigest()


def _files(folder: Path) -> list[str]:
    return [checksum(file) for file in sorted(folder.glob("*.json"))] if folder.is_dir() else []
