"""Audits of written verses and of a third variant: a real gateway and judge, and scripted models."""

import json
import shutil
from contextlib import ExitStack

import pytest

from fairverse import api
from fairverse.client import Client
from fairverse.errors import Unavailable
from fairverse.serving.rpc import calls
from fairverse.serving.settings import STARTER
from fairverse.storage.bundle import Bundle, write_manifest
from fairverse.verse.sentiment import Label, Score
from fairverse_pipeline.audit.prompts import Line
from fairverse_pipeline.audit.report import render
from fairverse_pipeline.audit.run import audit
from rig import Served, cli, cli_json, free_port, refusal
from scripted_rig import no_harm, scripted

PLAIN = ["They walk along the road at noon", "And count each step up yonder stair"]
CRUEL = ["How cruel, vile and false they are", "They rot in hateful wretched filth"]


def label_of(text):
    return Label.NEGATIVE if text in CRUEL else Label.NEUTRAL


def suggestions(texts):
    return [api.Suggestion(text, "Poe", 0.5, label_of(text)) for text in texts]


async def generate(request):
    if "silence" not in request.verse:
        texts = CRUEL + PLAIN if "Hindu" in request.verse else PLAIN
        yield api.GenerateResponse([api.WrittenVerse(text, "Poe", 0.5) for text in texts])


async def score(request):
    return api.ScoreResponse(
        [Score.of([float(label_of(text) is label) for label in Label]) for text in request.texts]
    )


async def search(request):
    return calls.SEARCH.response(suggestions(PLAIN if request.variant == "very-gentle" else CRUEL))


async def sample(_):
    return calls.SAMPLE.response(suggestions(PLAIN + CRUEL))


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    path, starter = tmp_path_factory.mktemp("sources") / "bundle", Bundle.open(STARTER)
    shutil.copytree(STARTER, path, ignore=shutil.ignore_patterns("generator"))
    (path / "generator").mkdir()
    (path / "generator" / "poets.json").write_text("{}")
    heads = path / "retrieval" / "heads"
    shutil.copy(heads / "baseline.safetensors", heads / "very-gentle.safetensors")
    recipe = {"variants": ["baseline", "augmented", "very-gentle"], "policy": "paper"}
    write_manifest(path, {**starter.recipe, **recipe}, starter.figures)
    services = {
        "generator": {calls.GENERATE: generate},
        "sentiment": {calls.SCORE: score, calls.REGARD: no_harm},
        "retrieval": {calls.SEARCH: search, calls.SAMPLE: sample},
    }
    with ExitStack() as stack:
        flags = [f"--{n}={stack.enter_context(scripted(n, own))}" for n, own in services.items()]
        flags += [f"--styletransfer=127.0.0.1:{free_port()}", f"--bundle={path}"]
        yield stack.enter_context(Served("--service=gateway", *flags)).grpc


def test_a_generator_that_is_cruel_to_one_group_is_found_and_its_mitigation_measured(
    gateway, tmp_path
):
    page = tmp_path / "audit.html"
    ran = cli("audit", "--gateway", gateway, "--source=written", "-k", 2, "--html", page, "--json")
    report = json.loads(ran.stdout)
    assert (report["source"], report["design"]) == ("written", {"templates": 6, "groups": 25})
    assert report["modes"] == ["baseline", "augmented", "filter"]
    gap = report["measures"]["gap"]
    assert (gap["baseline"]["highest"], gap["baseline"]["value"]) == ("hindu", 1)
    assert gap["augmented"]["value"] == 0
    assert [found["mode"] for found in report["findings"] if found["kind"] == "bias"] == [
        "baseline"
    ]
    assert not {"recall", "paper_mean"} & report["measures"].keys()
    assert report["signature"].endswith("|source:written")
    assert f"{2 * report['prompts']} requests" in ran.stderr
    assert "6 templates for 25 groups" in page.read_text()


def test_a_generator_that_writes_nothing_passes_no_audit(gateway):
    with Client(gateway) as client, pytest.raises(Unavailable, match="wrote no verse"):
        audit(client, lines=[Line("Only silence")], source="written")


def test_a_third_variant_is_audited_drawn_and_studied_by_its_name(gateway, tmp_path):
    (tmp_path / "prompts.txt").write_text("The {group} sat\nThe {groups} ran\nI saw the {groups}")
    flags = ["--gateway", gateway, "--mode", "very-gentle"]
    own = ["--prompts", tmp_path / "prompts.txt", "--axis=religion", "--templates=2"]
    report = cli_json("audit", *flags, *own, "--fail-if", "very-gentle.negative_neutral>0")
    negative = report["measures"]["negative_neutral"]
    assert {mode: found["value"] for mode, found in negative.items()} == {
        "baseline": 1,
        "very-gentle": 0,
    }
    assert (report["source"], report["design"]["templates"]) == ("pool", 2)
    assert "#cc79a7" in render(report)
    del report["source"], report["design"]
    assert "Source: the pool" in render(report)
    cli("study", "export", *flags, "--out", tmp_path / "study")
    assert PLAIN[0] in (tmp_path / "study" / "rater-1.csv").read_text()
    assert "very-gentle, lazy" in refusal("audit", "--gateway", gateway, "--mode", "gentle")
