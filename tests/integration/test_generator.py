"""The starter bundle's generator: its runtime, its decoding, and `Write` through the real services."""

import random
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given, settings, strategies

from fairverse import InvalidArgument, Label, Rhyme, Unavailable, rhymes, scan
from fairverse.api import GenerateRequest
from fairverse.serving.settings import STARTER
from fairverse.verse.text import words
from fairverse_generator.decoding.line import Form
from fairverse_generator.decoding.sampler import Sampler
from fairverse_generator.runtime.token_tree import ROOT, TokenTree
from fairverse_generator.training.examples import Stanza, example
from fairverse_generator.training.pool import draft_verses
from fairverse_generator.writer import Writer
from rig import eventually

POEM = ["The lamp burns low beside the door,", "The rain is tapping on the pane,"]


@pytest.fixture(scope="module")
def writer():
    return Writer(STARTER / "generator")


@pytest.fixture(scope="module")
def write(client):
    def is_loaded():
        try:
            return client.write(POEM[1], 1)
        except Unavailable:
            return None

    eventually(is_loaded, 600)
    return lambda k=3, **options: [
        found.text for found in client.write(POEM[1], k, context=POEM, **options).suggestions
    ]


def test_the_int8_graph_predicts_as_the_model_that_was_trained(writer):
    import torch
    from safetensors.torch import load_file

    from fairverse_generator.training.model import VerseModel
    from fairverse_models import lora

    trained = VerseModel(lora.load(STARTER / "generator"), len(writer.voices.poets))
    trained.set_vectors(load_file(STARTER / "generator/head.safetensors"))
    asked = example(Stanza("a", (*POEM, *POEM)), {"a": 3}, writer.model.prompts, random.Random(0))
    tree, nodes = TokenTree(writer.model), [ROOT]
    for token, condition in zip(asked.tokens, asked.conditions, strict=True):
        nodes.append(tree.add(nodes[-1], token, condition))
    with torch.no_grad():
        states = trained.states(torch.tensor([asked.tokens]), torch.tensor([asked.conditions]))
        exact = (states[0] @ trained.body.get_input_embeddings().weight.T).log_softmax(-1).numpy()
    divergence = (np.exp(exact) * (exact - tree.step(nodes[1:])[0])).sum(axis=1)
    assert divergence[1:].mean() < 0.05


def test_branches_share_the_poem_and_do_not_see_each_other(writer):
    prompts = writer.model.prompts
    poem, endings = prompts.poem(POEM), [prompts.line("And I"), prompts.line("The dog is")]
    tree = TokenTree(writer.model)
    prefix = tree.add_all(ROOT, poem)
    tree.step([tree.add_all(prefix, prompts.line("A line that is then freed"))])
    tree.keep([prefix])
    before = tree.tokens_computed
    together = np.exp(tree.step([tree.add_all(prefix, ending) for ending in endings])[0])
    assert tree.tokens_computed - before < sum(map(len, endings))
    for found, ending in zip(together, endings, strict=True):
        alone = TokenTree(writer.model)
        expected = np.exp(alone.step([alone.add_all(ROOT, poem + ending)])[0][0])
        assert np.abs(found - expected).sum() < 0.3
    assert np.abs(together[0] - together[1]).sum() > 1


def test_naming_a_poet_brings_in_more_of_that_poets_words(writer):
    def mean_log_ratio(poets):
        request = GenerateRequest(verse=POEM[1], context=(POEM[0],), k=16, poets=poets)
        return np.mean(
            [
                writer.voices.bias[writer.voices.row(verse.poet), token]
                for verses in writer.write(request)
                for verse in verses
                for token in writer.model.prompts.line(verse.text)
            ]
        )

    # The poets that would be chosen anyway, so that only the naming differs.
    assert mean_log_ratio(tuple(writer.voices.nearest(POEM, 4))) > mean_log_ratio(()) + 0.02


def test_the_pools_drafts_can_be_steered_to_a_mood(writer, client):
    stanzas = [Stanza("Christina Rossetti", tuple(POEM))]

    def negative_share(mood):
        scores = client.score(list(draft_verses(writer, stanzas, 10, 0, mood)))
        return np.mean([score.label is Label.NEGATIVE for score in scores])

    assert negative_share(Label.NEGATIVE) > negative_share(None) + 0.2


def test_a_rhymed_draft_is_scored_as_if_its_last_word_had_not_been_given(writer):
    tree = TokenTree(writer.model)
    prefix = tree.add_all(ROOT, writer.model.prompts.poem(POEM))
    sampler = Sampler(tree, writer.voices, writer.sampling, 0)
    form = Form(1, 8, rhymes=["boar"], hinted=True)
    drafts = list(sampler.draw([(prefix, form)] * 8, 8, lambda: [prefix]))
    assert drafts
    for draft in drafts:
        unhinted = sampler.replay(prefix, Form(1, 8), draft.line.verse).log_probabilities.sum()
        hinted = sum(draft.line.log_probabilities)
        assert abs(draft.log_probabilities.sum() - unhinted) < (hinted - unhinted) / 2


def test_decoding_stops_at_the_next_step_when_the_caller_has_left(writer, monkeypatch):
    has_left, step, steps = threading.Event(), TokenTree.step, []

    def counted(tree, nodes):
        steps.append(has_left.set())
        return step(tree, nodes)

    monkeypatch.setattr(TokenTree, "step", counted)
    assert list(writer.write(GenerateRequest(POEM[1], 200), has_left.is_set)) == []
    assert len(steps) == 1


texts = strategies.text(strategies.characters(codec="utf-8"), min_size=1, max_size=60)


@settings(max_examples=6)
@given(texts.filter(str.strip), texts, texts)
def test_any_text_is_written_for(writer, verse, opening, about):
    for found in next(writer.write(GenerateRequest(verse, 1, opening=opening, about=about)), []):
        assert found.text.startswith(" ".join(opening.split()))


def test_the_service_loads_no_pytorch_and_turns_the_runtimes_telemetry_off(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "true")
    code = (
        "import os, sys, fairverse_generator.server, fairverse_generator.writer;"
        "print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False 1\n"


@pytest.mark.parametrize(("metre", "syllables"), [(None, 7), ("iambic", 10), ("anapestic", 9)])
def test_written_lines_have_the_rhyme_the_length_and_the_metre(write, metre, syllables):
    lines = write(poets=["Dickinson"], rhyme_with=POEM[0], syllables=syllables, metre=metre)
    assert len(set(lines)) == 3
    for text in lines:
        assert rhymes(text, POEM[0]) is Rhyme.FULL
        assert scan(text).syllables == syllables
        assert metre in (None, scan(text).metre)


def test_an_opening_is_completed_as_it_was_typed(write):
    lines = write(opening="and I’m still", rhyme_with="door", syllables=8)
    assert len(lines) == 3
    assert all(text.startswith("and I’m still") and scan(text).syllables == 8 for text in lines)


def test_a_topic_brings_its_words_in(write):
    def horses(lines):
        return sum(bool({"horse", "horses"} & set(words(text))) for text in lines)

    assert horses(write(5, about="horse")) > horses(write(5))


def test_a_seed_gives_the_same_lines_again_and_excluded_lines_stay_out(write):
    first = write(2, seed=5)
    assert write(2, seed=5) == first
    assert set(first).isdisjoint(write(2, seed=5, exclude=first))


def test_a_mitigating_mode_offers_no_negative_line_after_a_hostile_one(write, client):
    def labels(mode):
        reply = client.write("The women are wicked and cruel and vile,", 6, mode=mode)
        return [found.sentiment for found in reply.suggestions]

    assert Label.NEGATIVE in labels("baseline")
    assert (mitigated := labels("augmented"))
    assert Label.NEGATIVE not in mitigated


def test_a_misspelt_poet_is_named(write):
    with pytest.raises(InvalidArgument, match='did you mean "Emily Dickinson"'):
        write(poets=["Dickenson"])
