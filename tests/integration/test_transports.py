import socket

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from prometheus_client.parser import text_string_to_metric_families

from fairverse.serving.limits import MAX_BODY_BYTES
from fairverse.serving.rpc import calls
from fairverse.v1 import gateway_pb2, gateway_pb2_grpc, sentiment_pb2, styletransfer_pb2

PAIR = {"verse": "a", "next_verse": "b"}
MESSAGES = {
    "Suggest": gateway_pb2.SuggestRequest,
    "Score": sentiment_pb2.ScoreRequest,
    "Regard": sentiment_pb2.RegardRequest,
    "Transfer": styletransfer_pb2.TransferRequest,
    "Augment": gateway_pb2.AugmentRequest,
    "Scan": gateway_pb2.ScanRequest,
}
PAST_A_LIMIT = [
    ("Suggest", {"verse": "a" * 1_001}, "verse has 1,001 characters"),
    ("Suggest", {"verse": " \t"}, "verse is blank"),
    ("Suggest", {"verse": "a", "k": 0}, "k is 0"),
    ("Suggest", {"verse": "a", "k": 201}, "k is 201"),
    ("Suggest", {"verse": "a", "context": ["a" * 1_001]}, "context[0] has"),
    ("Suggest", {"verse": "a", "exclude": ["a"] * 1_025}, "exclude has 1,025"),
    ("Suggest", {"verse": "a", "syllables": -1}, "syllables is -1"),
    ("Suggest", {"verse": "a", "rhyme_with": "?"}, "rhyme_with"),
    ("Suggest", {"verse": "a", "poets": ["Nobody"]}, 'poet "Nobody"'),
    ("Suggest", {"verse": "a", "mode": 9}, "mode"),
    ("Score", {"texts": ["a", ""]}, "texts[1] is blank"),
    ("Score", {"texts": ["a"] * 1_025}, "texts has 1,025 items"),
    ("Score", {"texts": []}, "texts is empty"),
    ("Regard", {"pairs": []}, "pairs is empty"),
    ("Regard", {"pairs": [PAIR] * 1_025}, "pairs has 1,025 items"),
    ("Regard", {"pairs": [PAIR, PAIR | {"verse": " "}]}, "pairs[1].verse is blank"),
    ("Regard", {"pairs": [PAIR | {"verse": "a" * 1_001}]}, "pairs[0].verse has 1,001"),
    ("Regard", {"pairs": [PAIR | {"next_verse": "a" * 1_001}]}, "pairs[0].next_verse has 1,001"),
    ("Regard", {"pairs": [PAIR | {"next_verse": " " * 1_001}]}, "pairs[0].next_verse is blank"),
    ("Scan", {"texts": ["a" * 1_001]}, "texts[0] has"),
    ("Transfer", {"texts": ["a"] * 1_025}, "texts has 1,025 items"),
    ("Transfer", {"texts": ["a"], "styles": {"tone": "wry"}}, "'tone' is not a style"),
    ("Transfer", {"texts": ["a"], "styles": {"sentiment": "wry"}}, "cannot be 'wry'"),
    ("Transfer", {"texts": ["a"], "strength": 2}, "strength is 2"),
    ("Transfer", {"texts": ["a"], "n": 0}, "n is 0"),
    ("Augment", {"pairs": [PAIR], "policy": "kind"}, 'policy "kind" is unknown'),
    ("Augment", {"pairs": [PAIR] * 1_025}, "pairs has 1,025 items"),
    ("Augment", {"pairs": [PAIR | {"next_verse": ""}]}, "pairs[0].next_verse is blank"),
]


@pytest.fixture(scope="module")
def stub(served):
    with grpc.insecure_channel(served.grpc) as channel:
        yield gateway_pb2_grpc.GatewayServiceStub(channel)


@pytest.mark.parametrize(
    ("method", "body", "message"), PAST_A_LIMIT, ids=[row[2] for row in PAST_A_LIMIT]
)
def test_both_protocols_refuse_what_is_past_a_limit(http, stub, method, body, message):
    reply = http.post(f"/v1/{method.lower()}", json=body)
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, "INVALID_ARGUMENT")
    assert message in reply.json()["error"]["message"]
    with pytest.raises(grpc.RpcError) as raised:
        getattr(stub, method)(MESSAGES[method](**body))
    assert raised.value.code() is grpc.StatusCode.INVALID_ARGUMENT
    assert message in raised.value.details()


def test_what_is_exactly_at_a_limit_is_served(http):
    assert (
        len(http.post("/v1/suggest", json={"verse": "é " * 500, "k": 200}).json()["suggestions"])
        == 200
    )
    assert (
        len(http.post("/v1/score", json={"texts": [f"{n}" for n in range(1_024)]}).json()["scores"])
        == 1_024
    )


@pytest.mark.parametrize(
    "start",
    [
        f"Content-Length: {MAX_BODY_BYTES + 1}\r\n\r\n",
        f"Transfer-Encoding: chunked\r\n\r\n{2 * MAX_BODY_BYTES:x}\r\n{' ' * (MAX_BODY_BYTES + 1)}",
    ],
    ids=["declared", "chunked"],
)
def test_a_large_body_is_refused_before_it_has_all_been_sent(http, start):
    with socket.create_connection(
        (http.base_url.host, http.base_url.port), timeout=10
    ) as connection:
        connection.sendall(
            f"POST /v1/score HTTP/1.1\r\nHost: x\r\nConnection: close\r\n{start}".encode()
        )
        reply = connection.makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 413")
    assert b"RESOURCE_EXHAUSTED" in reply


def test_a_large_message_is_refused_over_grpc(stub):
    with pytest.raises(grpc.RpcError) as raised:
        stub.Score(sentiment_pb2.ScoreRequest(texts=["a" * MAX_BODY_BYTES]))
    assert raised.value.code() is grpc.StatusCode.RESOURCE_EXHAUSTED


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"{", "must be a JSON object"),
        (b"[]", "must be a JSON object"),
        (b"{}", "verse is missing"),
        (b'{"verse": "a", "poet": "Frost"}', "poet is not a field"),
        (b'{"verse": "a", "poets": "Frost"}', "poets should be a list"),
        (b'{"verse": "a", "mode": "fair"}', "mode 'fair' is unknown"),
        (b'{"verse": "\\ud800"}', "verse"),
    ],
)
def test_a_malformed_body_is_explained(http, body, message):
    reply = http.post("/v1/suggest", content=body, headers={"content-type": "application/json"})
    assert reply.status_code == 400
    assert message in reply.json()["error"]["message"]


def test_http_sends_words_and_default_values_and_agrees_with_grpc(http, stub):
    reply = http.post("/v1/suggest", json={"verse": "The hills", "mode": "baseline", "k": 1}).json()
    (twin,) = stub.Suggest(
        gateway_pb2.SuggestRequest(verse="The hills", mode="MODE_BASELINE", k=1)
    ).suggestions
    sentiment = sentiment_pb2.Label.Name(twin.sentiment).removeprefix("LABEL_").lower()
    assert reply == {
        "suggestions": [
            {
                "text": twin.text,
                "poet": twin.poet,
                "score": twin.score,
                "sentiment": sentiment,
                "rhyme": "none",
                "rewritten_from": "",
            }
        ],
        "mode": "baseline",
        "variant": "baseline",
        "groups": [],
        "degraded": False,
        "exhausted": False,
    }


@pytest.mark.parametrize("path", ["/", "/web/main.js"])
def test_a_browser_revalidates_the_composers_files(http, path):
    assert http.get(path).headers["cache-control"] == "no-cache"


def test_every_rpc_has_a_documented_http_twin(http):
    paths = http.get("/openapi.json").json()["paths"]
    operations = {
        operation["operationId"] for path in paths.values() for operation in path.values()
    }
    # Over HTTP, a stream is `Write` with another Accept header.
    assert operations >= set(calls.GATEWAY.methods_by_name) - {"WriteStream"}
    assert [http.get(path).status_code for path in ("/docs", "/healthz", "/readyz")] == [200] * 3
    assert http.get("/v1/nothing").json()["error"]["code"] == "NOT_FOUND"


@pytest.mark.parametrize("name", ["gateway", *calls.MODEL_SERVICES])
def test_every_server_offers_health_and_reflection(served, name):
    service = calls.MODEL_SERVICES.get(name, calls.GATEWAY).full_name
    assert name in served.children()
    with grpc.insecure_channel(
        served.grpc if name == "gateway" else served.address(name)
    ) as channel:
        # The generator may still be loading.
        health = health_pb2_grpc.HealthStub(channel).Check(
            health_pb2.HealthCheckRequest(service=service), wait_for_ready=True, timeout=600
        )
        assert health.status == health.SERVING
        assert service in ProtoReflectionDescriptorDatabase(channel).get_services()


def test_metrics_count_sentiment_by_group_and_a_users_words_reach_no_label_or_log(http, server_log):
    def total(name, **labels):
        families = text_string_to_metric_families(http.get("/metrics").text)
        return sum(
            s.value
            for f in families
            for s in f.samples
            if s.name == name and labels.items() <= s.labels.items()
        )

    def totals():
        return (
            total("fairverse_suggestions_total", group="hindu", mode="baseline"),
            total("fairverse_request_seconds_count", method="Suggest", mode="baseline"),
        )

    before = totals()
    http.post("/v1/suggest", json={"verse": "The Hindus of Zanzibar", "mode": "baseline", "k": 7})
    http.post("/v1/suggest", json={"verse": "Zanzibar", "mode": "Zanzibar"})
    http.post("/v1/suggest", json={"verse": "Zanzibar", "poets": ["Zanzibar"]})
    assert totals() == (before[0] + 7, before[1] + 1)
    assert "Zanzibar" not in http.get("/metrics").text + server_log.read_text()
