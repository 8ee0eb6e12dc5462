"""The NumPy converter against CTranslate2's own, on tiny models with random weights."""

import ctranslate2
import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from fairverse.errors import BundleError
from fairverse_models import lora
from fairverse_models.conversion import pytorch
from fairverse_models.export import export
from fairverse_models.spec import ADAPTER, ModelSpec

TOKENS = ["<pad>", "</s>", "<unk>", *"abcdefghijklm"]
ENCODER = {
    "vocab_size": 16,
    "hidden_size": 16,
    "intermediate_size": 24,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "max_position_embeddings": 20,
}
T5 = {"vocab_size": 18, "d_model": 16, "d_kv": 8, "d_ff": 24, "num_heads": 2, "num_layers": 2}
FLAN = T5 | {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
DISTIL = {"vocab_size": 16, "dim": 16, "hidden_dim": 24, "n_heads": 2, "n_layers": 1}
MODELS = {
    "BERT with its embeddings adapted": ("BertModel", ENCODER, {"layers": 1, "embedding_rank": 2}),
    "BERT trained whole": ("BertForPreTraining", ENCODER, {"rank": None, "pooling": "first"}),
    "RoBERTa": ("RobertaForMaskedLM", ENCODER, {}),
    "T5": ("T5ForConditionalGeneration", T5, {"kind": "seq2seq", "layers": 1}),
    "Flan-T5": ("T5ForConditionalGeneration", FLAN, {"kind": "seq2seq"}),
    "DistilBERT, through PyTorch": ("DistilBertModel", DISTIL, {}),
}


def perturb(weights):
    with torch.no_grad():
        for weight in weights:
            weight += 0.2 * torch.randn_like(weight)


def trained(folder, architecture, config, options):
    """Gives the folders of a base model, and of a model that was trained on it."""
    torch.manual_seed(0)
    kind, base = getattr(transformers, architecture), folder / "base"
    model = kind(kind.config_class(**config))
    if config is FLAN:
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    perturb(model.parameters())
    model.save_pretrained(base)
    tokenizer = Tokenizer(WordLevel({token: at for at, token in enumerate(TOKENS)}, "<unk>"))
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    ).save_pretrained(base)
    spec = ModelSpec(str(base), **{"rank": 2} | options)
    model = lora.build(spec)
    perturb(weight for weight in model.parameters() if weight.requires_grad)
    lora.save(model, spec, folder / "model")
    return base, folder / "model"


def outputs(converted, spec):
    if spec.kind == "seq2seq":
        model = ctranslate2.Translator(str(converted), compute_type="float32")
        return np.array(model.score_batch([list("badge")], [list("mild")])[0].log_probs)
    model = ctranslate2.Encoder(str(converted), compute_type="float32")
    found = model.forward_batch([list("badge")])
    return np.array(found.pooler_output if spec.pooling == "first" else found.last_hidden_state)


@pytest.mark.parametrize("name", MODELS)
def test_an_exported_model_computes_what_ctranslate2s_own_conversion_does(tmp_path, name):
    base, model = trained(tmp_path, *MODELS[name])
    export(model, tmp_path / "ours")
    pytorch.convert(base, model, tmp_path / "theirs")
    ours, theirs = (outputs(tmp_path / own, ModelSpec.read(model)) for own in ("ours", "theirs"))
    assert ours == pytest.approx(theirs, abs=5e-3)
    assert theirs.std() > 0.1


def test_a_checkpoint_with_tensorflows_names_is_read(tmp_path):
    base, _ = trained(tmp_path, "BertForPreTraining", ENCODER, {})
    ModelSpec(str(base), rank=None).write(published := tmp_path / "published")
    export(published, tmp_path / "new")
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): tensor.copy()
        for name, tensor in load_file(base / "model.safetensors").items()
    }
    save_file(renamed, base / "model.safetensors")
    export(published, tmp_path / "old")
    assert (tmp_path / "old/model.bin").read_bytes() == (tmp_path / "new/model.bin").read_bytes()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda own: own | {"extra.weight": np.zeros(1)}, "no place for extra.weight"),
        (lambda own: {n: t for n, t in own.items() if ".key." not in n}, "neither has .*key"),
        (lambda own: {n: t[:1] if "_B" in n else t for n, t in own.items()}, "shapes differ"),
    ],
)
def test_an_adapter_that_does_not_fit_its_base_is_refused(tmp_path, change, reason):
    _, model = trained(tmp_path, "BertModel", ENCODER, {})
    save_file(change(load_file(model / ADAPTER)), model / "changed")
    (model / "changed").replace(model / ADAPTER)
    with pytest.raises(BundleError, match=f"does not fit .*{reason}"):
        export(model, tmp_path / "ours")
    assert not (tmp_path / "ours").exists()
