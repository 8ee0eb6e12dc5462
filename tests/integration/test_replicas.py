"""The gateway's channel to replicas that hang or move. They are real servers with no model."""

import asyncio
import os
import signal
import socket
import socketserver
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest

from fairverse import api
from fairverse.errors import DeadlineExceeded, Unavailable
from fairverse.serving import deadline
from fairverse.serving.rpc import channel
from fairverse.serving.rpc.calls import DESCRIBE_MODEL
from rig import ROOT, free_port
from scripted_rig import scripted

REPLICA = """
import sys
from fairverse import api
from fairverse.serving.rpc.calls import DESCRIBE_MODEL
from scripted_rig import scripted

async def describe(_):
    return api.ModelInfo("stopped")

with scripted("sentiment", {DESCRIBE_MODEL: describe}) as address:
    print(address, flush=True)
    sys.stdin.read()
"""


def replica(name, *address):
    async def describe(_):
        return api.ModelInfo(name)

    return scripted("sentiment", {DESCRIBE_MODEL: describe}, *address)


def calling(address, scenario):
    """Runs `scenario` with a function that makes one call, and gives the name of who answered."""

    async def run():
        service = channel.ModelService("sentiment", address, "")

        async def ask(seconds=None):
            async with deadline.within(seconds):
                return (await service.call(DESCRIBE_MODEL, api.Request())).model_id

        try:
            async with asyncio.timeout(60):
                await scenario(ask)
        finally:
            await service.close()

    asyncio.run(run())


async def until_answered_by(name, ask):
    while await ask() != name:
        await asyncio.sleep(0.02)


def test_a_stopped_replica_loses_no_call_gets_no_more_and_is_taken_back(monkeypatch):
    # So that it need not sit out an ejection, should its lost calls earn one.
    monkeypatch.setitem(channel._OUTLIER_DETECTION, "baseEjectionTime", "0.1s")

    async def scenario(ask):
        for name in ("stopped", "well"):
            await until_answered_by(name, ask)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        assert await asyncio.gather(*(ask() for _ in range(4))) == ["well"] * 4
        assert [await ask() for _ in range(50)] == ["well"] * 50
        process.send_signal(signal.SIGCONT)
        await until_answered_by("stopped", ask)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", REPLICA], cwd=ROOT / "tests", **pipes) as process,
        replica("well") as well,
    ):
        try:
            calling(f"{process.stdout.readline().strip()},{well}", scenario)
        finally:
            process.kill()


def test_a_replica_that_answers_pings_but_no_call_is_ejected(monkeypatch):
    monkeypatch.setitem(channel._OUTLIER_DETECTION, "interval", "1s")
    reached = []

    async def never_answer(_):
        reached.append(True)
        await asyncio.Event().wait()

    async def scenario(ask):
        while True:
            found = await asyncio.gather(*(ask(0.3) for _ in range(8)), return_exceptions=True)
            if reached and found == ["well"] * 8:
                return
            assert all(one == "well" or isinstance(one, DeadlineExceeded) for one in found)

    with replica("well") as well, scripted("sentiment", {DESCRIBE_MODEL: never_answer}) as stuck:
        calling(f"{stuck},{well}", scenario)


@contextmanager
def name_server(hosts):
    """Answers each query for an IPv4 address with the last of `hosts`. Yields its port."""

    class Answer(socketserver.BaseRequestHandler):
        def handle(self):
            query, connection = self.request
            question = query[12 : query.index(0, 12) + 5]
            is_ipv4 = question.endswith(b"\0\1\0\1")
            header = query[:2] + struct.pack(">5H", 0x8180, 1, is_ipv4, 0, 0)
            record = struct.pack(">3HIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(hosts[-1])
            connection.sendto(header + question + record * is_ipv4, self.client_address)

    with socketserver.UDPServer(("127.0.0.1", 0), Answer) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@pytest.mark.skipif(sys.platform != "linux", reason="it needs several loopback addresses")
def test_a_name_is_looked_up_again_each_time_that_its_replica_is_replaced():
    """At one look-up in 30 seconds, three replacements would outlast the scenario's minute."""
    hosts, port = ["127.0.0.1"], free_port()

    async def scenario(ask):
        for new in ("127.0.0.2", "127.0.0.3", "127.0.0.4", None):
            answered = None
            while answered != hosts[-1]:
                with suppress(Unavailable):
                    answered = await ask()
            if new:
                with running.pop_all():
                    running.enter_context(replica(new, new, port))
                    hosts.append(new)

    with name_server(hosts) as dns, ExitStack() as running:
        running.enter_context(replica(hosts[0], hosts[0], port))
        calling(f"dns://127.0.0.1:{dns}/sentiment.test:{port}", scenario)
    assert len(hosts) == 4
