"""A further variant is one entry in a profile."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Example
from fairverse.fairness.groups import DEFAULT_GROUPS
from fairverse.storage.files import write_jsonl
from fairverse.verse.sentiment import Label
from fairverse_pipeline.build import head_data, tower_stages
from fairverse_pipeline.build.profiles import MITIGATIONS, TINY, Mitigation, MitigationAtRate
from fairverse_pipeline.build.stage import Build, Stage
from fairverse_retrieval.towers.model import WIDTH

EXTRA = {"unswapped": Mitigation("fair"), "always": MitigationAtRate("paper", rate=1.0)}


def test_the_variants_keep_their_order_and_augmented_follows_the_mitigation():
    profile = replace(TINY, extra_variants=EXTRA).mitigated("paper")
    assert list(profile.variants) == ["baseline", "augmented", "unswapped", "always"]
    assert list(profile.variants.values()) == [None, MITIGATIONS["paper"], *EXTRA.values()]
    assert [profile.rate_of(name) for name in ("augmented", *EXTRA)] == [0.5, 0.0, 1.0]


@pytest.mark.parametrize(
    ("name", "mitigation", "message"),
    [
        ("lazy", Mitigation(), 'cannot be called "lazy"'),
        ("My variant", Mitigation(), "lower-case letters"),
        ("third", Mitigation("kind"), 'unknown policy "kind"'),
        ("third", MitigationAtRate(rate=50), "from 0 to 1"),
    ],
)
def test_a_variant_that_cannot_be_built_is_refused_at_once(name, mitigation, message):
    with pytest.raises(InvalidArgument, match=message):
        replace(TINY, extra_variants={name: mitigation})


def test_each_variant_gets_heads_and_only_a_new_policy_rewrites_again(tmp_path, monkeypatch):
    texts, policies = ["The women sang", "of grief", "of rain", "The sea", "is wide"], []

    def augmented(build, policy, folder):
        policies.append((policy.rate, policy.target))
        return [Example(texts[0], "of joy", texts[1], ("woman",)), Example(*texts[3:])]

    def embed(found):
        return np.random.default_rng(0).normal(size=(len(found), WIDTH)).astype(np.float32)

    classifier = SimpleNamespace(probabilities=lambda found: np.full((len(found), 3), 1 / 3))
    monkeypatch.setattr(tower_stages, "augmented", augmented)
    monkeypatch.setattr(tower_stages, "cached_vectors", lambda _: (texts, embed(texts)))
    monkeypatch.setattr(head_data, "corpus_chances", lambda _: dict.fromkeys(texts, (0.1, 0.1)))
    monkeypatch.setattr(head_data, "classifier", lambda _: classifier)
    monkeypatch.setattr(head_data, "stances", lambda _, verses, __: dict.fromkeys(verses))
    monkeypatch.setattr(head_data, "Trunk", lambda _: embed)
    profile = replace(TINY, heads=replace(TINY.heads, steps=3), extra_variants=EXTRA)
    stages = dict.fromkeys(("examples", "vectors", "trunk", "sentiment"), Stage(None, (), bool))
    build = Build(SimpleNamespace(groups=DEFAULT_GROUPS), profile, 0, tmp_path, stages)
    stored = [Example(texts[0], texts[2], texts[1], ("woman",)), Example(*texts[3:])]
    write_jsonl(build.folder("examples") / "examples.jsonl", map(vars, stored))

    tower_stages.heads(build, tmp_path / "heads")

    trained = {path.stem: path.read_bytes() for path in (tmp_path / "heads/model").iterdir()}
    assert trained.keys() == profile.variants.keys()
    assert len(set(trained.values())) == 4
    assert policies == [(1.0, Label.POSITIVE)]
