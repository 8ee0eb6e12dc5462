"""The endpoint writer against llama.cpp's server. Its model is tiny, so quality is not tested."""

import re
import runpy
from dataclasses import replace

import pytest

from endpoint_rig import write_generator_files
from fairverse.api import GenerateRequest
from fairverse.errors import FairverseError
from fairverse.serving.host import threads
from fairverse_generator.chat import KEY_VARIABLE, Chat
from fairverse_generator.endpoint import EndpointWriter
from fairverse_generator.quotations import Quotations
from fairverse_generator.screening import Screen
from rig import ROOT, program

MODEL, KEY = "HuggingFaceTB/SmolLM2-135M-Instruct", "right-key"
REQUEST = GenerateRequest(
    "And all the forest holds its breath;",
    k=2,
    context=("The thunder gathers in the darkening west,",),
)


@pytest.fixture(scope="module")
def url():
    llama_server = runpy.run_path(str(ROOT / "benchmarks" / "verse" / "llama.py"))["llama_server"]
    flags = ["--api-key", KEY, "--ctx-size", 2048, "--parallel", 1, "--threads", min(threads(), 4)]
    with llama_server(program("llama-server"), MODEL, *flags) as running:
        yield running


def test_a_real_server_writes_lines_that_pass_the_checks(url, tmp_path):
    writer = EndpointWriter(write_generator_files(tmp_path), Chat(url, MODEL, KEY, 120))
    # The same seed samples differently on another processor, and this model often ignores the task.
    attempts = (writer.write(replace(REQUEST, seed=10 * attempt)) for attempt in range(5))
    verses = [
        verse.text for batch in next(filter(None, map(list, attempts)), []) for verse in batch
    ]
    assert 1 <= len(verses) <= REQUEST.k
    screen = Screen(REQUEST, Quotations.load(tmp_path))
    for verse in verses:
        assert screen.passes(verse) and screen.admit(verse)
        assert re.fullmatch(r"[A-Za-z ,;:.!?'-]+", verse)


def test_a_real_server_refusing_the_key_is_explained(url, tmp_path):
    writer = EndpointWriter(write_generator_files(tmp_path), Chat(url, MODEL, "wrong-key", 120))
    with pytest.raises(FairverseError, match=f"refused the key .*{KEY_VARIABLE}"):
        next(writer.write(REQUEST))
