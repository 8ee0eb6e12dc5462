import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from fairverse.verse.sentiment import Label
from rig import Served, bundle_with_pool, sad_verses

TRACE, PARENT = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"


def test_one_trace_follows_a_request_through_every_service_and_holds_no_verse(tmp_path):
    bodies = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200)
            self.end_headers()

    bundle = bundle_with_pool(tmp_path / "bundle", [(v, Label.NEGATIVE) for v in sad_verses()])
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as collector:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{collector.server_port}"
        with Served("--bundle", bundle, "--otlp", url) as served:
            httpx.post(
                f"{served.http}/v1/suggest",
                json={"verse": "The women of Zanzibar", "mode": "lazy", "k": 2},
                headers={"traceparent": f"00-{TRACE}-{PARENT}-01"},
                timeout=60,
                trust_env=False,
            ).raise_for_status()
        collector.shutdown()
    spans = [
        ({a.key: a.value.string_value for a in own.resource.attributes}["service.name"], span)
        for body in bodies
        for own in ExportTraceServiceRequest.FromString(body).resource_spans
        for span in own.scope_spans[0].spans
    ]
    (root,) = (span for _, span in spans if span.parent_span_id.hex() == PARENT)
    assert root.name == "Suggest"
    assert {span.trace_id.hex() for _, span in spans} == {TRACE}
    assert {service for service, span in spans if span.parent_span_id == root.span_id} == {
        f"fairverse-{name}" for name in ("sentiment", "styletransfer", "retrieval")
    }
    assert b"Zanzibar" not in b"".join(bodies)
