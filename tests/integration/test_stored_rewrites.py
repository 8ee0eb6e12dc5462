import pytest

from fairverse.verse.sentiment import Label

HOSTILE = "The wicked women wept in shame and fear"


@pytest.mark.parametrize("verse", [HOSTILE, "The men", "All hope is dead, and bitter is the night"])
def test_precomputed_gives_the_same_answer_as_lazy(client, verse):
    lazy, stored = (client.suggest(verse, 20, mode=mode) for mode in ("lazy", "precomputed"))
    assert lazy.suggestions == stored.suggestions


def test_augment_gives_the_same_examples_in_shards_as_whole(client, pool):
    sad = [verse.text for verse in pool[::211] if verse.sentiment is Label.NEGATIVE][:20]
    pairs = [(verse, text) for verse in ("The girls", "The wolves") for text in sad]
    whole = client.augment(pairs, seed=3)
    assert whole == client.augment(pairs[:7], seed=3) + client.augment(pairs[7:], seed=3)
    picked = [bool(example.hard_negative or example.rewrite_failed) for example in whole]
    assert all(picked[:20])
    assert 0 < sum(picked[20:]) < 20
    rewritten = [example.next_verse for example in whole if example.hard_negative]
    assert Label.NEGATIVE not in {score.label for score in client.score(rewritten)}
