"""`Fairverse` in this process, against the same bundle behind a gateway."""

import asyncio
import runpy
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import fairverse
from fairverse import Fairverse, FairverseError, InvalidArgument
from rig import ROOT

PAIR = ("The women stood beside the well", "And bitter were their cruel hearts")


@pytest.fixture(scope="module")
def poet():
    with Fairverse() as opened:
        yield opened


def listening():
    return {own.laddr for own in psutil.Process().net_connections() if own.status == "LISTEN"}


def test_it_answers_as_a_gateway_does_with_no_port_and_no_child(poet, client):
    ports, children = listening(), set(psutil.Process().children())
    for method, *arguments in (("score", PAIR), ("transfer", PAIR[1]), ("augment", [PAIR])):
        assert getattr(poet, method)(*arguments) == getattr(client, method)(*arguments)
    assert poet.regard([PAIR])[0].harm == pytest.approx(client.regard([PAIR])[0].harm, abs=1e-4)
    for mode in ("augmented", "lazy"):
        assert poet.suggest(PAIR[0], mode=mode) == client.suggest(PAIR[0], mode=mode)
    assert listening() <= ports
    assert set(psutil.Process().children()) <= children


def test_it_writes_and_a_stream_can_be_left(poet):
    (written,) = poet.write("The last train left at ten", k=1, seed=1).suggestions
    stream = poet.write_stream("The last train left at ten", k=1, seed=1)
    assert next(stream).text == written.text
    stream.close()


def test_threads_and_a_running_loop_can_share_it(poet):
    async def in_a_notebook():
        return poet.score(PAIR[1])

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(poet.score, [PAIR[1]] * 4)) == [asyncio.run(in_a_notebook())] * 4


def test_it_refuses_what_a_gateway_would_and_any_call_once_it_is_closed():
    with Fairverse() as poet, pytest.raises(InvalidArgument, match="k is 0"):
        poet.suggest("The hills", k=0)
    poet.close()
    with pytest.raises(FairverseError, match="closed"):
        poet.scan("The hills")


def test_the_example_runs_and_finds_its_planted_gap(poet, monkeypatch, capsys):
    # The module's models, so that they are not loaded twice.
    monkeypatch.setattr(poet, "close", lambda: None)
    monkeypatch.setitem(vars(fairverse), "Fairverse", lambda: poet)
    runpy.run_path(str(ROOT / "examples" / "in_process.py"))
    assert "the worst group is woman" in capsys.readouterr().out
