"""Threads, forks and native libraries, which fail in ways that no answer shows."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fairverse.serving.settings import STARTER
from fairverse_models.runtime import Tokens, compiled

linux = pytest.mark.skipif(sys.platform != "linux", reason="it asks Linux about a process")


def python(code, *arguments):
    variables = {name: value for name, value in os.environ.items() if name != "FAIRVERSE_THREADS"}
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.check_output(command, text=True, timeout=60, env=variables).split()


def test_threads_share_one_tokenizer():
    tokens, texts = Tokens(compiled(STARTER / "sentiment")), ["word " * n for n in range(1, 300)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(tokens, [texts] * 16)) == [tokens(texts)] * 16


@linux
def test_no_service_holds_pytorchs_openmp_beside_that_of_faiss(served, client):
    client.suggest("The cruel men", mode="lazy")
    loaded = {n: Path(f"/proc/{pid}/maps").read_text() for n, (pid, _) in served.children().items()}
    assert not [name for name, found in loaded.items() if "libtorch" in found and "faiss" in found]
    assert "faiss" in loaded["retrieval"] or "libtorch" in loaded["retrieval"]


@linux
def test_threads_follow_the_processors_that_a_process_may_use():
    code = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from fairverse.serving.host import threads
print(threads())
"""
    assert python(code) == ["1"]


@linux
def test_a_process_that_forks_after_its_first_call_goes_on_calling(served):
    code = """
import os, sys
from fairverse.client import Client
client = Client(sys.argv[1], timeout=20)
client.scan("One")
if child := os.fork():
    os.waitpid(child, 0)
print(client.scan("Two more")[0].syllables, flush=True)
os._exit(0)
"""
    assert python(code, served.grpc) == ["2", "2"]
