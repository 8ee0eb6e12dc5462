"""Real services that are down, slow, full, or from another bundle."""

import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import httpx
import pytest
import redis

from fairverse.client import Client
from fairverse.errors import DeadlineExceeded, FairverseError, Unavailable
from fairverse.serving.rpc.calls import MODEL_SERVICES
from fairverse.verse.sentiment import Label
from rig import (
    Served,
    bundle_with_pool,
    cli,
    eventually,
    free_port,
    gateway_over,
    redis_server,
    refusal,
)

HOSTILE = "The women are a weak and wretched, foolish lot"
SAD = "The bitter wind is wailing through the night"


def post(gateway, route, **body):
    return httpx.post(f"{gateway.http}/v1/{route}", json=body, timeout=120, trust_env=False)


def test_lazy_mode_drops_negative_verses_when_the_rewriter_is_down_and_recovers(served):
    port = free_port()
    with (
        gateway_over(served, styletransfer=f"127.0.0.1:{port}") as gateway,
        Client(gateway.grpc) as client,
    ):
        reply = client.suggest(HOSTILE, 30, mode="lazy")
        assert reply.degraded
        assert len(reply.suggestions) == 30
        assert not any(s.sentiment is Label.NEGATIVE or s.rewritten_from for s in reply.suggestions)
        assert not client.suggest(HOSTILE, 30, mode="precomputed").degraded
        assert post(gateway, "transfer", texts=[SAD]).status_code == 503
        with pytest.raises(Unavailable, match="styletransfer"):
            client.augment([("The men", SAD)])
        assert httpx.get(f"{gateway.http}/readyz", trust_env=False).status_code == 503
        with Served("--service=styletransfer", f"--grpc-port={port}"):
            eventually(lambda: not client.suggest(HOSTILE, 30, mode="lazy").degraded)
            assert httpx.get(f"{gateway.http}/readyz", trust_env=False).status_code == 200


def test_augmented_never_falls_back_to_the_baseline(served):
    with gateway_over(served, f"--retrieval-augmented=127.0.0.1:{free_port()}") as gateway:
        assert post(gateway, "suggest", verse="The women", mode="baseline").status_code == 200
        reply = post(gateway, "suggest", verse="The women")
        assert (reply.status_code, reply.json()["error"]["code"]) == (503, "UNAVAILABLE")


def test_a_full_queue_answers_429_with_retry_after(served, pool):
    sad = [verse.text for verse in pool if verse.sentiment is Label.NEGATIVE]
    with (
        Served("--service=styletransfer", "--queue=40") as small,
        gateway_over(served, styletransfer=small.grpc) as gateway,
        ThreadPoolExecutor(6) as threads,
    ):
        replies = list(
            threads.map(lambda n: post(gateway, "transfer", texts=sad[n::6][:40]), range(6))
        )
    refused = next(reply for reply in replies if reply.status_code != 200)
    assert {reply.status_code for reply in replies} == {200, 429}
    assert (refused.json()["error"]["code"], refused.headers["retry-after"]) == (
        "RESOURCE_EXHAUSTED",
        "1",
    )


def test_a_callers_deadline_reaches_the_model_service(served):
    deadlines = []

    def never_answer(_, context):
        deadlines.append(context.time_remaining())
        eventually(lambda: not context.is_active())

    handlers = {"Score": grpc.unary_unary_rpc_method_handler(never_answer)}
    service = grpc.method_handlers_generic_handler(MODEL_SERVICES["sentiment"].full_name, handlers)
    slow = grpc.server(ThreadPoolExecutor(2), [service])
    port = slow.add_insecure_port("127.0.0.1:0")
    slow.start()
    try:
        with gateway_over(served, "--timeout=3", sentiment=f"127.0.0.1:{port}") as gateway:
            with Client(gateway.grpc, timeout=1) as client, pytest.raises(DeadlineExceeded):
                client.score("The sea")
            assert post(gateway, "score", texts=["The sea"]).status_code == 504
    finally:
        slow.stop(0)
    assert deadlines[0] < 1.1 < deadlines[1] < 3.1


def test_a_service_from_another_bundle_is_refused(served, tmp_path):
    other = bundle_with_pool(
        tmp_path / "other", [("The river runs to meet the sea", Label.NEUTRAL)]
    )
    with gateway_over(served, f"--bundle={other}") as gateway, Client(gateway.grpc) as client:
        assert client.score("The two bundles share this model")
        with pytest.raises(FairverseError, match="start both from one bundle"):
            client.suggest("The sea")
        assert cli("score", "The sea", "--bundle", other, "--gateway", gateway.grpc).stdout
    said = refusal("score", "The sea", "--bundle", other, "--gateway", served.grpc)
    assert "leave out --bundle or --gateway" in said


def test_gateways_share_redis_and_answer_without_it(served, client):
    port, expected = free_port(), client.transfer(SAD)
    url = f"--redis=redis://127.0.0.1:{port}"
    with (
        redis_server(port) as server,
        gateway_over(served, url) as first,
        Client(first.grpc) as writer,
    ):
        assert writer.transfer(SAD) == expected
        with redis.Redis(port=port) as store:
            (key,) = store.keys()
            assert store.ttl(key) > 0
        with (
            gateway_over(served, url, styletransfer=f"127.0.0.1:{free_port()}") as second,
            Client(second.grpc) as reader,
        ):
            assert reader.transfer(SAD) == expected
        server.send_signal(signal.SIGSTOP)
        assert writer.transfer(SAD) == expected
        server.kill()
        assert writer.score(SAD) == client.score(SAD)
