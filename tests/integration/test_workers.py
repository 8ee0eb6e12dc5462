"""A gateway of several processes."""

import os
import signal
import sys

import httpx
import psutil
import pytest

from fairverse.client import Client
from rig import eventually, gateway_over, is_running, refusal, total

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers need Linux")


def workers_of(gateway):
    return psutil.Process(gateway.process.pid).children()


def port_of(gateway):
    return int(gateway.http.rpartition(":")[2])


def test_both_workers_take_connections_and_every_scrape_counts_them_all(served):
    with gateway_over(served, "--workers=2") as gateway:
        workers, clients = workers_of(gateway), [httpx.Client(trust_env=False) for _ in range(24)]
        for http in clients:
            http.post(f"{gateway.http}/v1/scan", json={"texts": ["One"]}).raise_for_status()
        with Client(gateway.grpc) as client:
            assert len(client.suggest("The women sang", k=3).suggestions) == 3
        held = [
            sum(
                own.laddr.port == port_of(gateway) and bool(own.raddr)
                for own in w.net_connections()
            )
            for w in workers
        ]
        assert len(held) == 2 and min(held) > 0
        for _ in range(8):
            assert total(gateway, "fairverse_requests_total", method="Scan", code="OK") == 24
            assert total(gateway, "fairverse_request_seconds_count", method="Scan") == 24
            assert total(gateway, "fairverse_suggestions_total", group="woman") == 3
            assert total(gateway, "fairverse_augmented_weight") == 1
        assert total(gateway, "fairverse_in_flight") == 0
        taken = f"--http-port={port_of(gateway)}"
        assert "is in use" in refusal("serve", "--service=gateway", "--workers=2", taken)
        for http in clients:
            http.close()
    assert gateway.process.returncode == 0
    assert not any(is_running(worker.pid) for worker in workers)


@pytest.mark.parametrize("killed", ["a worker", "their parent"])
def test_no_process_outlives_one_that_is_killed(served, killed):
    with gateway_over(served, "--workers=2") as gateway:
        pids = [gateway.process.pid, *(worker.pid for worker in workers_of(gateway))]
        os.kill(pids[killed == "a worker"], signal.SIGKILL)
        eventually(lambda: not any(map(is_running, pids)))
    assert gateway.process.returncode != 0


@pytest.mark.parametrize("service", ["all", "gateway"])
def test_what_must_be_counted_together_needs_redis(service):
    flags = f"--service={service}", "--workers=2", "--measure-sessions"
    assert "--workers needs --redis" in refusal("serve", *flags)
