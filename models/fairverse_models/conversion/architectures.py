"""BERT, RoBERTa and T5 as CTranslate2 specifications, filled from NumPy arrays.

`ctranslate2.specs` is reached through its package, which imports it on first use: that import
loads PyTorch if it can, and `export` must be able to prevent it.
"""

from collections.abc import Callable, Mapping
from typing import Any

import ctranslate2
import numpy as np

from fairverse.errors import BundleError
from fairverse_models.conversion.weights import Weights

Config = Mapping[str, Any]
"""A base model's `config.json`."""

_ACTIVATIONS = {
    "gelu": "GELU",
    "gelu_new": "GELUTanh",
    "relu": "RELU",
    "silu": "SWISH",
}


def bert(config: Config, weights: Weights, tokens: list[str]) -> Any:
    """RoBERTa too, whose positions begin after the padding token's id."""
    specs, is_roberta = ctranslate2.specs, config["model_type"] == "roberta"
    encoder = specs.TransformerEncoderSpec(
        weights.spec.layers or config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=_activation(config),
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )

    def fill_norm(norm: Any, name: str) -> None:
        norm.gamma, norm.beta = (weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))

    def fill_linear(linear: Any, *names: str) -> None:
        linear.weight = weights.linear(*names)
        linear.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    encoder.scale_embeddings = False
    for table, kind in zip(encoder.embeddings, ("word", "token_type"), strict=True):
        table.weight = weights.embeddings(f"embeddings.{kind}_embeddings")
    first = config["pad_token_id"] + 1 if is_roberta else 0
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"][first:]
    fill_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        fill_linear(attention.linear[0], *projections)
        fill_linear(attention.linear[1], f"{name}.attention.output.dense")
        fill_norm(attention.layer_norm, f"{name}.attention.output")
        fill_linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        fill_linear(layer.ffn.linear_1, f"{name}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{name}.output")

    has_pooler = "pooler.dense.weight" in weights
    if weights.spec.pooling == "first" and not has_pooler:
        raise BundleError(f'{weights.spec.base} has no pooler; build again with pooling="mean"')
    model = specs.TransformerEncoderModelSpec(encoder, has_pooler, specs.Activation.Tanh)
    if has_pooler:
        model.pooler_dense.weight = weights["pooler.dense.weight"]
        model.pooler_dense.bias = weights["pooler.dense.bias"]
    model.config.unk_token = "[UNK]" if "[UNK]" in tokens else "<unk>"
    model.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    model.register_vocabulary(tokens)
    return model


def t5(config: Config, weights: Weights, tokens: list[str]) -> Any:
    """The first T5, or version 1.1 and Flan-T5, which gate their MLPs and have a head of their own."""
    layers, depth = weights.spec.layers, config["num_layers"]
    is_gated = config.get("feed_forward_proj", "").startswith("gated-")
    model = ctranslate2.specs.TransformerSpec.from_config(
        (layers or depth, layers or config.get("num_decoder_layers") or depth),
        config["num_heads"],
        activation=_activation(config),
        ffn_glu=is_gated,
        relative_attention_bias=True,
        rms_norm=True,
    )
    embeddings = weights["shared.weight"]
    model.encoder.embeddings[0].weight = model.decoder.embeddings.weight = embeddings
    reach = np.int32(config.get("relative_attention_max_distance", 128))
    for side in ("encoder", "decoder"):
        stack = getattr(model, side)
        stack.scale_embeddings = False
        stack.layer_norm.gamma = weights[f"{side}.final_layer_norm.weight"]
        bias = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for number, layer in enumerate(stack.layer):
            layer.self_attention.relative_attention_bias = bias
            layer.self_attention.relative_attention_max_distance = reach
            _fill_t5_block(layer, weights, f"{side}.block.{number}.layer", is_gated)

    is_scaled = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
    if is_scaled:
        model.decoder.scale_outputs = config["d_model"] ** -0.5
    has_head = not is_scaled and "lm_head.weight" in weights
    model.decoder.projection.weight = weights["lm_head.weight"] if has_head else embeddings
    padding = config.get("pad_token_id", 0)
    model.config.bos_token = tokens[padding]
    model.config.eos_token = tokens[config.get("eos_token_id", 1)]
    model.config.decoder_start_token = tokens[config.get("decoder_start_token_id", padding)]
    model.register_source_vocabulary(tokens)
    model.register_target_vocabulary(tokens)
    return model


def _fill_t5_block(block: Any, weights: Weights, name: str, is_gated: bool) -> None:
    # Each attention, with the projections that CTranslate2 fuses into one matrix.
    attentions = [(block.self_attention, "SelfAttention", ["qkv", "o"])]
    if name.startswith("decoder"):
        attentions.append((block.attention, "EncDecAttention", ["q", "kv", "o"]))
    for at, (attention, kind, fused) in enumerate(attentions):
        attention.queries_scale = 1.0
        attention.layer_norm.gamma = weights[f"{name}.{at}.layer_norm.weight"]
        for linear, parts in zip(attention.linear, fused, strict=True):
            linear.weight = weights.linear(*(f"{name}.{at}.{kind}.{part}" for part in parts))
    name = f"{name}.{len(attentions)}"
    block.ffn.layer_norm.gamma = weights[f"{name}.layer_norm.weight"]
    inner = {"linear_0": "wi_0", "linear_0_noact": "wi_1"} if is_gated else {"linear_0": "wi"}
    for place, part in {**inner, "linear_1": "wo"}.items():
        getattr(block.ffn, place).weight = weights.linear(f"{name}.DenseReluDense.{part}")


def _activation(config: Config) -> Any:
    return getattr(ctranslate2.specs.Activation, _ACTIVATIONS[_activation_name(config)])


def _activation_name(config: Config) -> str:
    if config["model_type"] != "t5":
        return str(config.get("hidden_act", "gelu"))
    named: str = config.get("feed_forward_proj", "relu")
    return "gelu_new" if named == "gated-gelu" else named.removeprefix("gated-")


def filler(config: Config) -> Callable[[Config, Weights, list[str]], Any] | None:
    """The function here that converts such a model, if one does."""
    found = {"bert": bert, "roberta": bert, "t5": t5}.get(config["model_type"])
    is_absolute = config.get("position_embedding_type", "absolute") == "absolute"
    return found if is_absolute and _activation_name(config) in _ACTIVATIONS else None
