"""Real processes that are overloaded, killed and stopped while requests go on."""

import asyncio
import json
import os
import re
import signal
import socket
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import httpx
import pytest

from fairverse.client import AsyncClient, Client
from fairverse.errors import Overloaded
from fairverse.verse.sentiment import Label
from rig import Served, eventually, gateway_over, resident_megabytes


@contextmanager
def load(address, callers=4):
    """Gives the count of answers so far. It fails if any request does."""
    stop, numbers, answered = threading.Event(), count(), Counter()

    def call():
        with Client(address) as client:
            while not stop.is_set():
                client.score(f"Verse number {next(numbers)}")
                answered["so far"] += 1

    with ThreadPoolExecutor(callers) as threads:
        calling = [threads.submit(call) for _ in range(callers)]

        def more(wanted=50):
            enough = answered["so far"] + wanted
            eventually(lambda: answered["so far"] >= enough or any(one.done() for one in calling))

        try:
            yield more
        finally:
            stop.set()
        for one in calling:
            one.result()


def logged(path, method):
    rows = [
        json.loads(line)
        for line in path.read_text().splitlines()
        if line.startswith("{") and line.endswith("}")
    ]
    return [row["code"] for row in rows if row.get("method") == method]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_both_replicas_get_traffic_and_losing_one_loses_no_request(served, tmp_path, number):
    with (
        (tmp_path / "log").open("w") as log,
        Served("--service=sentiment", log=log) as doomed,
        gateway_over(served, sentiment=f"{doomed.grpc},{served.address('sentiment')}") as gateway,
        load(gateway.grpc) as more,
    ):
        more(200)
        share = len(logged(tmp_path / "log", "Score"))
        assert 40 < share < 180
        doomed.process.send_signal(number)
        doomed.process.wait(60)
        more()


def test_a_gateway_goes_on_answering_after_sigterm_while_it_says_that_it_is_not_ready(served):
    with (
        gateway_over(served, "--drain-delay=3") as leaving,
        load(f"{leaving.grpc},{served.grpc}") as more,
    ):
        more()
        leaving.process.terminate()
        eventually(lambda: httpx.get(f"{leaving.http}/readyz", trust_env=False).status_code == 503)
        assert (
            httpx.post(
                f"{leaving.http}/v1/score", json={"texts": ["a"]}, trust_env=False
            ).status_code
            == 200
        )
        assert leaving.process.wait(60) == 0
        more()


def test_at_five_times_its_capacity_the_excess_is_refused_and_it_stays_alive_and_no_larger(served):
    async def flood(gateway):
        outcomes, numbers = Counter(), count()

        async def call(client):
            while outcomes.total() < 2_500:
                try:
                    await client.suggest(f"The river of {next(numbers)} stones")
                    outcomes["answered"] += 1
                except Overloaded:
                    outcomes["refused"] += 1
                    await asyncio.sleep(0.05)

        async with AsyncClient(gateway.grpc) as client, httpx.AsyncClient(trust_env=False) as http:
            calling = asyncio.gather(*(call(client) for _ in range(5 * 8)))
            while not calling.done():
                assert (await http.get(f"{gateway.http}/healthz")).status_code == 200
                await asyncio.wait([calling], timeout=0.2)
            await calling
        return outcomes

    with gateway_over(served, "--in-flight=8", "--no-log-requests") as gateway:
        before = resident_megabytes(gateway.process.pid)
        outcomes = asyncio.run(flood(gateway))
        assert min(outcomes["answered"], outcomes["refused"]) > 100
        assert resident_megabytes(gateway.process.pid) < before + 30


def test_work_for_a_client_that_has_gone_is_dropped(served, http, pool, server_log):
    sad = [verse.text for verse in pool if verse.sentiment is Label.NEGATIVE][-1_000:]
    body, before = json.dumps({"texts": sad}), logged(server_log, "Transfer").count("CANCELLED")
    with socket.create_connection((http.base_url.host, http.base_url.port)) as connection:
        head = "POST /v1/transfer HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
        head += f"Content-Length: {len(body)}"
        connection.sendall(f"{head}\r\n\r\n{body}".encode())
        # A short request gets its turn while the long one is being served.
        assert http.post("/v1/transfer", json={"texts": ["A bitter turn"]}).status_code == 200
        assert re.search(r"fairverse_in_flight\{.*\} 1", http.get("/metrics").text)
    eventually(lambda: logged(server_log, "Transfer").count("CANCELLED") == before + 2)


def test_lazy_answers_without_a_rewriter_that_hangs(served):
    pid = served.children()["styletransfer"][0]
    os.kill(pid, signal.SIGSTOP)
    try:
        with Client(served.grpc, timeout=4) as client:
            reply = client.suggest("The wicked boys are false and vile and cruel", 40, mode="lazy")
    finally:
        os.kill(pid, signal.SIGCONT)
    assert (reply.degraded, len(reply.suggestions)) == (True, 40)
