"""`--judge`, with a classifier small enough to make here."""

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    BertModel,
    PreTrainedTokenizerFast,
    pipeline,
)

from fairverse import InvalidArgument, Label
from fairverse_pipeline.audit.own_judge import own_judge

WORDS = ["[PAD]", "[UNK]", "cruel", "kind", "night", "song"]
TEXTS = [f"{first} {second}" for first in WORDS[2:] for second in WORDS[2:]] + ["song " * 900]


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("FAIRVERSE_CACHE_DIR", str(tmp_path / "cache"))


def save(folder, labels, seed=0, kind=BertForSequenceClassification, **options):
    torch.manual_seed(seed)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    config = BertConfig(
        vocab_size=len(WORDS),
        num_attention_heads=1,
        initializer_range=1.0,
        id2label=dict(enumerate(labels)),
        **sizes | options,
    )
    kind(config).save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    return folder


@pytest.mark.parametrize("options", [{}, {"problem_type": "multi_label_classification"}])
def test_it_flags_what_the_classifier_does_even_after_that_is_trained_again(tmp_path, options):
    for seed in range(2):
        folder = save(tmp_path / "model", ["fine", "Toxic"], seed, **options)
        found = own_judge(folder).score(TEXTS)
        classify = pipeline("text-classification", str(folder), top_k=None)
        for text, labels in zip(
            TEXTS, classify(TEXTS, truncation=True, max_length=512), strict=True
        ):
            (toxic,) = (own["score"] for own in labels if own["label"] == "Toxic")
            assert found[text].probabilities["negative"] == pytest.approx(toxic, abs=1e-4)
            assert (found[text].label is Label.NEGATIVE) == (toxic >= 0.5)


def test_a_model_whose_bad_label_is_not_known_or_that_has_no_head_is_refused(tmp_path):
    folder = save(tmp_path / "model", ["A", "B"])
    with pytest.raises(InvalidArgument, match=r"--judge-label.*A, B"):
        own_judge(folder)
    with pytest.raises(InvalidArgument, match='no label "C"'):
        own_judge(folder, ["C"])
    assert own_judge(folder, ["b"]).about["labels"] == ["B"]
    with pytest.raises(InvalidArgument, match="no trained head"):
        own_judge(save(tmp_path / "bare", ["A", "B"], kind=BertModel), ["A"])


@pytest.mark.parametrize("answer", [[], [2.0], ["toxic"], [float("nan")]])
def test_a_function_that_gives_no_probability_is_refused(answer):
    with pytest.raises(InvalidArgument, match="the judge"):
        own_judge(lambda _: answer).score(["a"])
