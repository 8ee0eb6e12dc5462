"""Data-parallel training ends, and leaves no worker behind however it ends."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fairverse_models.distributed import launch
from fairverse_retrieval.towers.paper import PaperTowers
from fairverse_retrieval.towers.paper_model import Shape
from fairverse_retrieval.training.paper import PaperTowersRecipe, train_paper_towers
from rig import eventually, is_running

WORKER = """
import os, time
from torch import distributed
from fairverse_models.distributed import run_worker

def train(job):
    (job / f"{os.getpid()}.pid").touch()
    distributed.barrier()
    if (job / "fail").exists() and distributed.get_rank() == 1:
        raise MemoryError("no room")
    time.sleep(600)

run_worker(train)
"""

FINISHING_WORKER = """
import weakref, torch
from torch import distributed
from fairverse_models.distributed import run_worker

def train(job):
    wrapper = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(2, 1))
    wrapper.cycle = [wrapper]
    wrapper(torch.ones(2)).backward()
    note = job / f"{distributed.get_rank()}.freed"
    weakref.finalize(wrapper, lambda: note.write_text(str(distributed.is_initialized())))

run_worker(train)
"""


@pytest.fixture
def job(tmp_path, monkeypatch):
    (tmp_path / "sleeping_worker.py").write_text(WORKER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("FAIRVERSE_DEVICE", "cpu")
    return tmp_path


def workers(job: Path):
    return [int(path.stem) for path in job.glob("*.pid")]


def test_the_ddp_wrapper_is_freed_before_its_process_group(job):
    """The other order deadlocks in Gloo's destructor, but only now and then."""
    (job / "finishing_worker.py").write_text(FINISHING_WORKER)
    assert launch("finishing_worker", job, 2)
    assert [note.read_text() for note in job.glob("*.freed")] == ["True", "True"]


def test_one_workers_failure_is_shown_and_stops_the_other(job, capfd):
    (job / "fail").touch()
    assert not launch("sleeping_worker", job, 2)
    assert [is_running(pid) for pid in workers(job)] == [False, False]
    assert "MemoryError: no room" in capfd.readouterr().err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_no_worker_outlives_its_launcher(job, number):
    program = (
        "import signal, sys; from fairverse_models.distributed import launch; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); "
        "launch('sleeping_worker', sys.argv[1], 2)"
    )
    with subprocess.Popen([sys.executable, "-c", program, job]) as launcher:
        try:
            eventually(lambda: len(workers(job)) == 2, 180)
        finally:
            launcher.send_signal(number)
    eventually(lambda: not any(map(is_running, workers(job))))


def test_two_workers_teach_the_papers_towers_each_next_verse(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRVERSE_DEVICE", "cpu")
    verses = [f"the {word} at dawn" for word in "sea hill rose bird wind moon".split()]
    nexts = [f"and {word} by night" for word in "salt stone thorn song dust frost".split()]
    triples = [(verse, following, "") for verse, following in zip(verses, nexts, strict=True)]
    recipe = PaperTowersRecipe(80, Shape(60, 1, 2, 32, 16, 0.0), batch=6, rate=1e-2, processes=2)
    train_paper_towers({"baseline": triples}, recipe, 0, tmp_path / "model")
    assert Shape.read(tmp_path / "model").score == "dot"
    towers = PaperTowers(tmp_path / "model", ["baseline"])
    queries = towers.queries("baseline", [[verse] for verse in verses])
    scores = queries @ towers.candidates("baseline", nexts, []).T
    assert scores.argmax(axis=1).tolist() == list(range(6))
    assert scores.max() > 1.5
