"""Runs llama.cpp's server on a model from the hub, for the speed benchmark and the tests."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import gguf
import httpx
import ml_dtypes  # noqa: F401  Teaches NumPy bfloat16.
import numpy as np
from safetensors.numpy import load_file

from fairverse.serving.host import cache_folder, listen
from fairverse.storage.files import read_json, replacing
from fairverse_models.hub import base_checksum, base_folder

_SECONDS_TO_START = 120


def gguf_file(name: str) -> Path:
    """A SmolLM2 model in Q8_0, kept in the user's cache. conda-forge's llama.cpp has no converter."""
    target = cache_folder("gguf") / f"{Path(name).name}-{base_checksum(name)[:12]}-q8_0.gguf"
    if not target.exists():
        with replacing(target) as partial:
            _convert(base_folder(name), partial)
    return target


def _convert(folder: Path, target: Path) -> None:
    config, writer = read_json(folder / "config.json"), gguf.GGUFWriter(target, "llama")
    head_width = config["hidden_size"] // config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = read_json(folder / "tokenizer.json")
    ids, special = tokenizer["model"]["vocab"], {t["content"] for t in tokenizer["added_tokens"]}
    tokens, kinds = sorted(ids, key=ids.get), gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in load_file(folder / "model.safetensors").items():
        weight = stored.astype(np.float32)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # RoPE pairs a head's two halves in transformers, and neighbouring rows in llama.cpp.
            halves = weight.reshape(-1, 2, head_width // 2, weight.shape[1])
            weight = halves.swapaxes(1, 2).reshape(weight.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if weight.ndim == 2 else "F32"]
        renamed = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(renamed, gguf.quantize(weight, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(program: str, model: str, *flags: object) -> Iterator[str]:
    """Gives its URL, on loopback, once the model is loaded."""
    command = [program, "--model", gguf_file(model), "--host", "127.0.0.1", *map(str, flags)]
    with listen("127.0.0.1", 0) as probe:
        port = probe.getsockname()[1]
    url, limit = f"http://127.0.0.1:{port}", time.monotonic() + _SECONDS_TO_START
    with (
        TemporaryFile() as log,
        subprocess.Popen([*command, "--port", str(port)], stdout=log, stderr=log) as process,
    ):
        try:
            while not _is_ready(url):
                if process.poll() is not None or time.monotonic() > limit:
                    log.seek(0)
                    raise RuntimeError(f"{program} did not start: {log.read()[-2000:]!r}")
                time.sleep(0.1)
            yield url
        finally:
            process.kill()


def _is_ready(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False
