"""What holds between a bundle's stored labels and rewrites, and those that are computed live.

int8 matrix products differ between kinds of processor, and the starter may be from another kind.
"""

import pytest

from fairverse.client import Client
from fairverse.fairness.augmentation import Pair, Replacement, read_rewrites, rewrite_rows
from fairverse.storage.bundle import REWRITES, Bundle, write_manifest
from fairverse.storage.files import read_jsonl, write_jsonl
from fairverse.verse.sentiment import Label
from fairverse_models.classifier import Classifier
from fairverse_pipeline.build.rewriting import replace_negatives
from fairverse_styletransfer.transfer import load_rewriter
from rig import Served, bundle_with_pool, gateway_over

HOSTILE = "The women are a weak and wretched, foolish lot"
VERSES = [HOSTILE, "The men", "All hope is dead, and bitter is the night"]


def sample(pool, label, count):
    texts = list(dict.fromkeys(verse.text for verse in pool if verse.sentiment is label))
    return texts[:: len(texts) // count][:count]


def test_precomputed_gives_the_same_answer_as_lazy_on_the_processor_that_built_it(tmp_path, pool):
    verses = [(text, label) for label in Label for text in sample(pool, label, 30)]
    bundle = Bundle.open(bundle_with_pool(tmp_path / "bundle", verses))
    classify = Classifier(bundle.path / "sentiment", bundle.detector).score
    rewriter = load_rewriter(bundle.path / "styletransfer", classify, bundle.detector)
    negative = [text for text, label in verses if label is Label.NEGATIVE]
    rewrites = replace_negatives(negative, rewriter, classify, bundle.policy.target)
    write_jsonl(bundle.path / REWRITES, rewrite_rows(rewrites))
    write_manifest(bundle.path, bundle.recipe, bundle.figures)
    rewritten = set()
    with Served("--bundle", bundle.path) as running, Client(running.grpc) as client:
        for verse in VERSES:
            lazy, stored = (client.suggest(verse, 60, mode=m) for m in ("lazy", "precomputed"))
            assert (lazy.suggestions, lazy.degraded) == (stored.suggestions, False)
            rewritten |= {found.text for found in lazy.suggestions if found.rewritten_from}
    assert len(rewritten) >= 5


@pytest.mark.parametrize("mode", ["lazy", "precomputed"])
@pytest.mark.parametrize("verse", VERSES)
def test_on_any_processor_the_stored_labels_decide_what_is_rewritten(client, pool, verse, mode):
    policy, labels = Bundle.open().policy, {found.text: found.sentiment for found in pool}
    suggestions = client.suggest(verse, 20, mode=mode).suggestions
    assert len(suggestions) == 20
    pairs = [Pair(verse, found.rewritten_from or found.text) for found in suggestions]
    for found, pair, regard in zip(suggestions, pairs, client.regard(pairs), strict=True):
        picked = policy.should_rewrite(pair, labels[pair.next_verse], regard)
        assert bool(found.rewritten_from) == picked
        assert not (picked and found.sentiment is Label.NEGATIVE)


def test_on_any_processor_precomputed_gives_the_stored_rewrites(client):
    stored = read_rewrites(read_jsonl(Bundle.open().path / REWRITES))
    served = {
        found.rewritten_from: Replacement(found.text, found.sentiment)
        for found in client.suggest(HOSTILE, 200, mode="precomputed").suggestions
        if found.rewritten_from
    }
    assert served
    assert served.items() <= stored.items()


def test_augment_gives_the_same_examples_in_shards_as_whole(served, pool):
    # With a cache, the shards would only read back what the whole had computed.
    with gateway_over(served, "--no-cache") as gateway, Client(gateway.grpc) as client:
        # `Augment` labels its pairs live, and a label stored elsewhere may not agree.
        texts = sample(pool, Label.NEGATIVE, 40)
        scores = zip(texts, client.score(texts), strict=True)
        sad = [text for text, score in scores if score.label is Label.NEGATIVE][:20]
        pairs = [(verse, text) for verse in ("The girls", "The wolves") for text in sad]
        whole = client.augment(pairs, seed=3)
        assert whole == client.augment(pairs[:7], seed=3) + client.augment(pairs[7:], seed=3)
        rewritten = client.score([example.next_verse for example in whole if example.hard_negative])
    picked = [bool(example.hard_negative or example.rewrite_failed) for example in whole]
    assert picked[:20] == [True] * 20
    assert 0 < sum(picked[20:]) < 20
    assert Label.NEGATIVE not in {score.label for score in rewritten}
