"""Any Unicode, in every field of text, through every RPC and the real models."""

import pytest
from hypothesis import Phase, example, given, settings

from fairverse.verse.text import visible
from rig import eventually
from text_rig import ANY_TEXT, retyped

TEXT = ANY_TEXT.filter(lambda text: visible(text).strip())
AWKWARD = "İt ıs a bıtter ſorrow, wıthout joy for ｍｅｎ, ſaid he\xad"
SAD = "The bitter wind is wailing"


def few(count):
    return settings(max_examples=count, phases=[Phase.explicit, Phase.generate])


def in_a_rhyme(text):
    return f"{text} night"


BODIES = {
    "suggest": lambda text: {
        "verse": text,
        "k": 1,
        "context": [text],
        "exclude": [text],
        "session_id": text,
        "rhyme_with": in_a_rhyme(text),
    },
    "sample": lambda text: {"k": 1, "exclude": [text], "rhyme_with": in_a_rhyme(text)},
    "rhymes": lambda text: {"word": in_a_rhyme(text)},
    "score": lambda text: {"texts": [text]},
    "scan": lambda text: {"texts": [text, text[::-1]]},
    "regard": lambda text: {"pairs": [{"verse": text, "next_verse": text}]},
    "swap": lambda text: {"verse": text, "group": "woman"},
    "augment": lambda text: {"pairs": [{"verse": f"The women {text}", "next_verse": text}]},
}


@pytest.mark.parametrize("route", BODIES)
@few(8)
@given(TEXT)
@example(AWKWARD)
def test_any_text_is_answered(http, route, text):
    reply = http.post(f"/v1/{route}", json=BODIES[route](text))
    assert reply.status_code == 200, reply.text


@pytest.mark.parametrize(
    "styles",
    [
        {"sentiment": "positive"},
        {"diction": "archaic"},
        {"sentiment": "negative", "diction": "modern"},
    ],
    ids=str,
)
@few(5)
@given(TEXT)
@example(AWKWARD)
def test_any_text_is_rewritten_or_comes_back_as_it_was_typed(client, styles, text):
    (rewrite,) = client.transfer(text, styles)
    assert rewrite.changed or rewrite.text == text


@few(3)
@given(retyped(SAD))
def test_a_rewrite_keeps_the_typed_characters_of_the_words_that_it_keeps(client, typed):
    (rewrite,) = client.transfer(typed)
    assert rewrite.changed
    assert rewrite.text.split()[0] == typed.split()[0]


@few(1)
@given(TEXT)
@example(AWKWARD)
def test_a_line_is_written_after_any_text_and_opens_as_it_was_typed(http, text):
    body = {"verse": text, "about": text, "opening": "Ｔhe ſil\xadver", "k": 1, "mode": "baseline"}
    eventually(lambda: http.get("/readyz").json()["services"]["generator"] == "ready", 600)
    reply = http.post("/v1/write", json=body)
    assert reply.status_code == 200, reply.text
    assert all(found["text"].startswith(body["opening"]) for found in reply.json()["suggestions"])
