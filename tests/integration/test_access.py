"""API keys, rate limits, TLS, and the request id."""

import json
import ssl
import time

import httpx
import pytest
import trustme

from fairverse.client import Client
from fairverse.errors import Overloaded, Unauthenticated, Unavailable
from fairverse.serving.settings import Settings
from rig import Served, eventually, free_port, gateway_over, redis_server, refusal

SLOW, FREE = "slow-" + "s" * 16, "free-" + "f" * 16


def scan(gateway, key):
    headers = {"authorization": f"Bearer {key}"} if key else {}
    return httpx.post(
        f"{gateway.http}/v1/scan", json={"texts": ["a"]}, headers=headers, trust_env=False
    )


def test_keys_are_asked_for_and_each_ones_rate_is_shared_through_redis(served, tmp_path):
    (tmp_path / "keys.csv").write_text(f"Name;Key;Per minute\nslow;{SLOW};4\nfree;{FREE};\n")
    port = free_port()
    flags = [f"--api-keys={tmp_path / 'keys.csv'}", f"--redis=redis://127.0.0.1:{port}"]
    with (
        redis_server(port) as redis,
        gateway_over(served, *flags) as first,
        gateway_over(served, *flags) as second,
    ):
        assert [scan(first, key).status_code for key in (None, "wrong", FREE)] == [401, 401, 200]
        assert httpx.get(f"{first.http}/healthz", trust_env=False).status_code == 200
        with Client(first.grpc) as client, pytest.raises(Unauthenticated):
            client.scan("a")
        eventually(lambda: time.time() % 60 < 50)
        replies = [scan(gateway, SLOW) for gateway in (first, second) * 3]
        assert [reply.status_code for reply in replies] == [200] * 4 + [429] * 2
        assert 1 < int(replies[-1].headers["retry-after"]) <= 60
        redis.kill()
        with (
            Client(first.grpc, api_key=SLOW) as client,
            pytest.raises(Overloaded, match="4 requests a minute") as raised,
        ):
            for _ in range(3):
                client.scan("a")
        assert raised.value.retry_after > 1
        assert scan(first, FREE).status_code == 200


def test_a_public_address_needs_a_guard_or_an_explicit_flag(tmp_path):
    assert "--api-keys, or --allow-public" in refusal("serve", "--host=0.0.0.0")
    assert "--mtls, or --allow-public" in refusal(
        "serve", "--service=sentiment", "--host=::", f"--api-keys={tmp_path}"
    )
    for guard in ({"allow_public": True}, {"api_keys": tmp_path}):
        assert Settings(host="0.0.0.0", **guard).check_exposure("gateway") is None


def secret(folder, authority, trusted=None):
    folder.mkdir()
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(folder / "tls.crt")
    issued.private_key_pem.write_to_path(folder / "tls.key")
    (trusted or authority).cert_pem.write_to_path(folder / "ca.crt")
    return folder


def test_tls_outside_and_mutual_tls_inside(tmp_path):
    ours = trustme.CA()
    inside, outside = secret(tmp_path / "inside", ours), secret(tmp_path / "outside", trustme.CA())
    stranger = secret(tmp_path / "stranger", trustme.CA(), trusted=ours)
    with Served("--service=sentiment", f"--mtls={inside}") as sentiment:
        absent = [
            f"--{name}=127.0.0.1:{free_port()}"
            for name in ("styletransfer", "retrieval", "generator")
        ]
        flags = ["--service=gateway", f"--sentiment={sentiment.grpc}", *absent]
        with Served(*flags, f"--mtls={inside}", f"--tls={outside}") as gateway:
            with Client(gateway.grpc, tls=outside / "ca.crt") as client:
                assert client.score("O sweet and happy day")[0].label == "positive"
            with Client(gateway.grpc) as client, pytest.raises(Unavailable):
                client.scan("a")
            trust = ssl.create_default_context(cafile=outside / "ca.crt")
            assert gateway.http.startswith("https://")
            assert (
                httpx.get(f"{gateway.http}/healthz", verify=trust, trust_env=False).status_code
                == 200
            )
        with (
            Served(*flags, f"--mtls={stranger}") as gateway,
            Client(gateway.grpc) as client,
            pytest.raises(Unavailable),
        ):
            client.score("The sea")


def test_one_request_id_runs_through_all_four_logs(http, server_log):
    body = {"verse": "The cruel men of the north are cursed with shame", "mode": "lazy", "k": 30}
    assert (
        http.post("/v1/suggest", json=body, headers={"x-request-id": "abc-1"}).headers[
            "x-request-id"
        ]
        == "abc-1"
    )
    assert (
        " "
        not in http.get("/v1/poets", headers={"x-request-id": "a verse"}).headers["x-request-id"]
    )
    lines = [json.loads(line) for line in server_log.read_text().splitlines() if "abc-1" in line]
    assert {line["service"] for line in lines} == {
        "gateway",
        "sentiment",
        "styletransfer",
        "retrieval",
    }
