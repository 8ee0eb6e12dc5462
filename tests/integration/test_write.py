"""A real gateway in front of scripted model services, which make its policy exact to test."""

import asyncio
import json
import shutil
import subprocess
import sys
import threading
from dataclasses import replace

import httpx
import pytest

from fairverse import api
from fairverse.client import AsyncClient, Client
from fairverse.errors import DeadlineExceeded, InvalidArgument, Overloaded, Unavailable
from fairverse.serving import caller
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.server import Server
from fairverse.serving.settings import STARTER
from fairverse.storage.bundle import Bundle, write_manifest
from fairverse.verse.prosody import Rhyme
from fairverse.verse.rewrite import Rewrite, Trace
from fairverse.verse.sentiment import Label, Score
from rig import Served, cli, cli_json, eventually, free_port, refusal, total
from scripted_rig import no_harm

FULL = Overloaded("the queue is full")
WOMEN = "The women sang beside the door"
RIVER, STARS, BRIGHT = "A river ran below", "Some stars came out", "How bright each morning"
CRUEL, WICKED = "Their cruel hands were cold", "And wicked was that song"
HANG = object()
EVENTS = {"accept": "text/event-stream"}


def label_of(text):
    if "cruel" in text or "wicked" in text:
        return Label.NEGATIVE
    return Label.POSITIVE if "bright" in text or "gentle" in text else Label.NEUTRAL


class Models:
    """The generator plays one round of the script a call: batches, an error, or a wait for good."""

    def __init__(self):
        self.script()

    def script(self, *rounds, rewrites=None):
        self.rounds, self.rewrites = list(rounds), rewrites or {}
        self.asked, self.traffic, self.cancelled = [], [], threading.Event()

    async def generate(self, request):
        self.asked.append(request)
        self.traffic.append(caller.current().traffic)
        for step in self.rounds.pop(0) if self.rounds else ():
            if isinstance(step, Exception):
                raise step
            if step is HANG:
                try:
                    await asyncio.Event().wait()
                finally:
                    self.cancelled.set()
            yield api.GenerateResponse(
                [api.WrittenVerse(v, "Poe", 0.5) if isinstance(v, str) else v for v in step]
            )

    async def score(self, request):
        return api.ScoreResponse([Score.of(chances(label_of(text))) for text in request.texts])

    async def transfer(self, request):
        if isinstance(self.rewrites, Exception):
            raise self.rewrites
        texts = [(self.rewrites.get(text, text), text) for text in request.texts]
        return api.TransferResponse([Rewrite(new, new != old, Trace("")) for new, old in texts])


def chances(label):
    return [float(label is other) for other in (Label.NEGATIVE, Label.NEUTRAL, Label.POSITIVE)]


@pytest.fixture(scope="module")
def models():
    scripted, servers, loop = Models(), [], asyncio.new_event_loop()

    async def start(name, handlers):
        servers.append(server := Server(calls.MODEL_SERVICES[name], handlers))
        address = await server.start("127.0.0.1", 0)
        await server.set_ready(True)
        return f"--{name}={address}"

    def run(work):
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    threading.Thread(target=loop.run_forever, daemon=True).start()
    scripted.flags = [
        "--service=gateway",
        "--no-cache",
        f"--retrieval=127.0.0.1:{free_port()}",
        run(start("generator", {calls.GENERATE: scripted.generate})),
        run(start("sentiment", {calls.SCORE: scripted.score, calls.REGARD: no_harm})),
        run(start("styletransfer", {calls.TRANSFER: scripted.transfer})),
    ]
    yield scripted
    for server in servers:
        run(server.stop())
    loop.call_soon_threadsafe(loop.stop)


def bundle_with(path, poets, probes=None):
    """The starter with a third variant, and with `poets` as all there is of its generator."""
    starter = Bundle.open(STARTER)
    shutil.copytree(STARTER, path, ignore=shutil.ignore_patterns("generator"))
    if poets is not None:
        (path / "generator").mkdir()
        (path / "generator" / "poets.json").write_text(poets)
    heads = path / "retrieval" / "heads"
    shutil.copy(heads / "baseline.safetensors", heads / "gentle.safetensors")
    if probes:
        (path / "probes.json").write_text(json.dumps(probes))
    recipe = {"variants": ["baseline", "augmented", "gentle"], "policy": "paper", "rate": 0.0}
    write_manifest(path, {**starter.recipe, **recipe}, starter.figures)
    return path


@pytest.fixture(scope="module")
def writing_bundle(tmp_path_factory):
    reference = {"baseline": {"woman": 0.4}, "augmented": {"woman": 0.1}}
    written = {"prompts": {"woman": [WOMEN]}, "k": 4, "negative_share": reference}
    probes = {"prompts": {}, "negative_share": {}, "written": written}
    return bundle_with(tmp_path_factory.mktemp("write") / "bundle", "not a model", probes)


@pytest.fixture(scope="module")
def gateway(models, writing_bundle):
    with Served(*models.flags, f"--bundle={writing_bundle}") as running:
        yield running


@pytest.fixture(scope="module")
def writer(gateway):
    with Client(gateway.grpc) as opened:
        yield opened


@pytest.fixture(scope="module")
def web(gateway):
    with httpx.Client(base_url=gateway.http, timeout=60, trust_env=False) as opened:
        yield opened


def texts(reply):
    return [suggestion.text for suggestion in reply.suggestions]


def events_of(response):
    blocks = response.text.removesuffix("\n\n").split("\n\n")
    parsed = [dict(line.split(": ", 1) for line in block.split("\n")) for block in blocks]
    return [(event.get("event"), json.loads(event["data"])) for event in parsed]


def test_the_reply_is_the_streamed_lines_with_full_rhymes_first_and_then_by_score(models, writer):
    slant = api.WrittenVerse(RIVER, "Poe", 0.9, Rhyme.SLANT)
    low = api.WrittenVerse(STARS, "Poe", 0.2, Rhyme.FULL)
    script = [[slant, low], [replace(low, text=CRUEL, score=0.4)]]
    models.script(script, script)
    replies = []
    lines = list(writer.write_stream(WOMEN, 3, mode="baseline", on_reply=replies.append))
    assert [line.text for line in lines] == [RIVER, STARS, CRUEL]
    assert replies == [writer.write(WOMEN, 3, mode="baseline")]
    assert replies[0].suggestions == lines[::-1]
    assert (replies[0].groups, replies[0].exhausted) == (["woman"], False)
    assert lines[2].sentiment is Label.NEGATIVE


@pytest.mark.parametrize("asked", [{"mode": "augmented"}, {"variant": "gentle"}])
def test_a_trained_variant_drops_what_the_rule_picks_and_asks_again(models, writer, asked):
    models.script([[CRUEL, RIVER]], [[RIVER, WICKED], [STARS, BRIGHT]])
    reply = writer.write(WOMEN, 2, seed=7, exclude=["Not this"], **asked)
    assert (texts(reply), reply.variant) == ([RIVER, STARS], *asked.values())
    assert [(r.seed, r.exclude) for r in models.asked] == [
        (7, ("Not this",)),
        (8, (CRUEL, RIVER, "Not this")),
    ]


@pytest.mark.parametrize(
    ("asked", "kept"),
    [({"verse": "The sea"}, [CRUEL]), ({"about": "women"}, []), ({"opening": "The women"}, [])],
)
def test_the_rule_looks_for_a_group_in_all_that_the_writer_gave(models, writer, asked, kept):
    models.script([[CRUEL]])
    assert texts(writer.write(k=1, **asked)) == kept


def test_it_asks_three_times_at_most_and_stops_at_a_round_with_nothing_new(models, writer):
    models.script(*([[f"cruel {n}"]] for n in range(5)))
    assert (writer.write(WOMEN).exhausted, len(models.asked)) == (True, 3)
    models.script([[RIVER]], [[RIVER]], [[STARS]])
    assert (texts(writer.write(WOMEN)), len(models.asked)) == ([RIVER], 2)


def test_a_mood_filters_the_lines(models, writer):
    models.script([[RIVER, CRUEL, BRIGHT]])
    assert texts(writer.write(WOMEN, mood="positive", mode="baseline")) == [BRIGHT]


@pytest.mark.parametrize("mode", ["lazy", "precomputed"])
def test_a_rewrite_is_offered_only_if_it_keeps_the_constraints(models, writer, mode):
    rewrites = {
        "Their cruel hands were cold": "Their gentle hands were cold",
        "Their cruel song went on": "Our gentle song went on",
        "Their cruel dogs came home": "Their gentle little dogs came home",
        "Their cruel eyes were shut": "Their wicked eyes were shut",
        "Their cruel boats lay still": "Their gentle boats lay still",
    }
    models.script([list(rewrites)], rewrites=rewrites)
    reply = writer.write(
        WOMEN, mode=mode, opening="Their", syllables=6, context=["Their gentle boats lay still"]
    )
    assert [(s.text, s.rewritten_from, s.sentiment) for s in reply.suggestions] == [
        ("Their gentle hands were cold", CRUEL, Label.POSITIVE)
    ]
    assert not reply.degraded


def test_lazy_drops_picked_lines_when_the_rewriter_is_down(models, writer):
    models.script([[CRUEL, RIVER]], rewrites=Unavailable("the rewriter is down"))
    reply = writer.write(WOMEN, mode="lazy")
    assert (texts(reply), reply.degraded) == ([RIVER], True)


@pytest.mark.parametrize("calls", [([[RIVER]], [FULL]), ([[RIVER], FULL],)])
def test_a_refusal_of_a_later_round_keeps_the_lines_already_written(models, writer, calls):
    models.script(*calls)
    reply = writer.write(WOMEN)
    assert (texts(reply), reply.degraded, reply.exhausted) == ([RIVER], True, True)


def test_at_the_deadline_the_lines_written_so_far_are_returned(models, gateway):
    with Client(gateway.grpc, timeout=4) as hurried:
        models.script([[RIVER], HANG])
        reply = hurried.write(WOMEN)
        assert (texts(reply), reply.exhausted) == ([RIVER], True)
        hurried.timeout = 0.5
        models.script([HANG])
        with pytest.raises(DeadlineExceeded):
            hurried.write(WOMEN)


@pytest.mark.parametrize("transport", ["grpc", "asyncio", "http"])
def test_a_line_arrives_before_the_next_is_written_and_leaving_stops_the_generator(
    models, gateway, writer, web, transport
):
    async def first_line():
        async with AsyncClient(gateway.grpc) as client:
            lines = client.write_stream(WOMEN)
            line = await anext(lines)
            await lines.aclose()
            assert await asyncio.to_thread(models.cancelled.wait, 30)
            return line.text

    models.script([[RIVER], HANG])
    if transport == "grpc":
        first = next(writer.write_stream(WOMEN)).text
    elif transport == "asyncio":
        first = asyncio.run(first_line())
    else:
        with web.stream("POST", "/v1/write", json={"verse": WOMEN}, headers=EVENTS) as response:
            first = json.loads(next(response.iter_lines()).removeprefix("data: "))["text"]
    assert first == RIVER
    assert models.cancelled.wait(30)
    eventually(lambda: total(gateway, "fairverse_in_flight") == 0)


def test_server_sent_events_end_with_the_json_reply(models, web):
    models.script([[RIVER], [STARS]], [[RIVER], [STARS]])
    body = {"verse": WOMEN, "k": 2}
    streamed = web.post("/v1/write", json=body, headers=EVENTS | {"x-request-id": "w-1"})
    reply = web.post("/v1/write", json=body).json()
    assert streamed.headers["content-type"] == "text/event-stream"
    assert streamed.headers["x-request-id"] == "w-1"
    assert events_of(streamed) == [*((None, s) for s in reply["suggestions"]), ("done", reply)]


def test_an_error_is_a_status_before_the_first_line_and_an_event_after_it(models, web):
    failure = Unavailable("the generator broke")
    problem = {"error": {"code": "UNAVAILABLE", "message": str(failure)}}
    models.script([[RIVER], failure])
    late = events_of(web.post("/v1/write", json={"verse": WOMEN}, headers=EVENTS))
    assert (late[0][1]["text"], late[1:]) == (RIVER, [("error", problem)])
    models.script(*[[failure]] * 4)
    early = web.post("/v1/write", json={"verse": WOMEN}, headers=EVENTS)
    assert (early.status_code, early.json()) == (503, problem)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "give opening or about"),
        ({"verse": " ", "about": "rain"}, "verse is blank"),
        ({"about": " "}, "about is blank"),
        ({"verse": WOMEN, "k": 201}, "k is 201"),
        ({"verse": WOMEN, "seed": -1}, "seed must be"),
        ({"verse": WOMEN, "variant": "other"}, "choose baseline, augmented, gentle"),
        ({"verse": WOMEN, "variant": "baseline", "mode": "augmented"}, "does not serve"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(web, body, cause):
    response = web.post("/v1/write", json=body, headers=EVENTS)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]


def test_written_lines_are_counted_under_their_own_source(models, gateway, writer):
    models.script([[CRUEL, RIVER]])
    writer.write("The boy ran", mode="baseline")
    boy = {"group": "boy", "mode": "baseline"}
    assert total(gateway, "fairverse_negative_share_sum", **boy, source="written") == 0.5
    assert total(gateway, "fairverse_suggestions_total", **boy, source="written") == 2
    assert total(gateway, "fairverse_negative_share_count", **boy, source="pool") == 0


def test_the_prober_measures_one_round_of_writing_for_every_variant(models, writing_bundle):
    models.script([[CRUEL, RIVER], [STARS, BRIGHT]])
    series = "fairverse_probe_written_negative_share"
    with Served(*models.flags, f"--bundle={writing_bundle}", "--probe-every=600") as probing:
        eventually(lambda: total(probing, series, variant="augmented", source="reference") == 0.1)
        live = [total(probing, series, variant=v, source="live") for v in ("baseline", "augmented")]
        assert live == [0.25, 0]
        assert total(probing, "fairverse_suggestions_total") == 0
    assert (models.asked, models.traffic) == ([api.GenerateRequest(WOMEN, 4)], ["probe"])


def test_the_command_prints_the_lines_as_they_come(models, gateway):
    models.script([[RIVER], [STARS]])
    ran = cli("write", "--about=rain", "--stream", "--mode=Baseline", f"--gateway={gateway.grpc}")
    assert ran.stdout.splitlines() == [RIVER, STARS]
    assert "Only 2 of the 10" in ran.stderr
    assert (models.asked[0].verse, models.asked[0].about) == ("", "rain")


def test_rhymes_need_no_model_and_agree_everywhere(writer, web, writing_bundle):
    found = writer.rhymes("night", 5, syllables=2)
    assert [(r.rhyme, r.syllables) for r in found] == [(Rhyme.FULL, 2)] * 5
    over_http = web.post("/v1/rhymes", json={"word": "night", "k": 5, "syllables": 2}).json()
    assert over_http == {"rhymes": [vars(r) for r in found]}
    local = cli_json("rhymes", "night", "-k5", "--syllables=2", f"--bundle={writing_bundle}")
    assert local == over_http
    with pytest.raises(InvalidArgument, match="Nobody"):
        writer.rhymes("night", poets="Nobody")


def test_a_bundle_that_cannot_write_says_what_to_build(models, tmp_path):
    old = bundle_with(tmp_path / "old", None)
    assert "fairverse build --from" in refusal("write", WOMEN, f"--bundle={old}")
    with Served(*models.flags, f"--bundle={old}") as served:
        error = httpx.post(f"{served.http}/v1/write", json={"verse": WOMEN}, trust_env=False).json()
    assert error["error"]["code"] == "FAILED_PRECONDITION"
    assert "fairverse build --from" in error["error"]["message"]


def test_all_else_is_served_when_the_generator_cannot_load_and_so_is_a_third_variant(
    writing_bundle,
):
    with Served(f"--bundle={writing_bundle}") as served, Client(served.grpc) as client:

        def states():
            return httpx.get(f"{served.http}/readyz", trust_env=False).raise_for_status().json()

        eventually(lambda: "could not load its model" in states()["services"]["generator"])
        with pytest.raises(Unavailable, match="could not load its model"):
            client.write(WOMEN)
        third = client.suggest(WOMEN, variant="gentle")
        assert (third.mode, third.variant) == ("augmented", "gentle")
        # Its heads are the baseline's, which `precomputed` also searches under the harm check.
        same_heads = client.suggest(WOMEN, 30, mode="precomputed").suggestions
        scores = {s.text: s.score for s in third.suggestions if s.sentiment is not Label.NEGATIVE}
        assert scores
        assert {s.text: s.score for s in same_heads if s.text in scores} == pytest.approx(scores)
        assert total(served, "fairverse_requests_total", mode="gentle", code="OK") == 1
        assert total(served, "fairverse_negative_share_count", mode="augmented") == 0


_ENDLESS_LOAD = """
import asyncio, pathlib, sys, threading
from fairverse.serving.rpc.calls import GENERATE
from fairverse.serving.rpc.model_server import serve_model
from fairverse.serving.settings import Settings
settings = Settings(bundle=pathlib.Path(sys.argv[1]), grpc_port=int(sys.argv[2]))
asyncio.run(serve_model("generator", [GENERATE], lambda *_: threading.Event().wait(), settings))
"""


def test_a_generator_that_is_loading_says_so_and_can_be_stopped(models, writing_bundle):
    port = free_port()
    flags = [*models.flags, f"--bundle={writing_bundle}", f"--generator=127.0.0.1:{port}"]
    loading = subprocess.Popen([sys.executable, "-c", _ENDLESS_LOAD, writing_bundle, str(port)])
    try:
        with Served(*flags) as served, httpx.Client(trust_env=False) as http:
            url = f"{served.http}/v1/write"
            eventually(lambda: "still loading" in http.post(url, json={"verse": WOMEN}).text)
        loading.terminate()
        assert loading.wait(30) == 0
    finally:
        loading.kill()
