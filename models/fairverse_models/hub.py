"""Base models, downloaded once and then read from the Hugging Face cache."""

from functools import cache
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

from fairverse.errors import Unavailable
from fairverse.storage.files import checksum

_WEIGHTS = "model.safetensors"
_NEEDED = ["config.json", "tokenizer.json", _WEIGHTS]
_WANTED = [*_NEEDED, "tokenizer_config.json", "special_tokens_map.json", "vocab.*", "merges.txt"]


def base_folder(name: str, *, progress: bool = False) -> Path:
    if Path(name).is_dir():
        return Path(name)
    (enable_progress_bars if progress else disable_progress_bars)()
    reason = "it has no safetensors weights or no fast tokenizer"
    for offline in (True, False):
        try:
            folder = Path(snapshot_download(name, allow_patterns=_WANTED, local_files_only=offline))
        except Exception as error:  # The client's errors share no base class across its versions.
            reason = str(error).partition("\n")[0]
            continue
        if all((folder / file).exists() for file in _NEEDED):
            return folder
    raise Unavailable(f"cannot download the base model {name} from huggingface.co: {reason}")


@cache
def base_checksum(name: str) -> str:
    return checksum(base_folder(name) / _WEIGHTS)
