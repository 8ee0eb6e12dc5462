"""What earlier releases stored still opens. `tests/released/make_files.py` made the files."""

import csv
import shutil

import grpc
import pytest

from fairverse.client import Client
from fairverse.storage.bundle import Bundle
from fairverse.storage.files import read_json, read_jsonl
from fairverse.v1 import retrieval_pb2, retrieval_pb2_grpc
from fairverse.verse.sentiment import Label
from fairverse_models.classifier import Classifier
from fairverse_styletransfer.transfer import Transfer
from released import FILES
from rig import Served, cli

CRUEL = "Thou hast a cruel heart"


@pytest.fixture(scope="module")
def format_1():
    with Served("--bundle", FILES / "format-1") as running, Client(running.grpc) as client:
        yield client


@pytest.fixture(scope="module")
def served_2():
    with Served("--bundle", FILES / "format-2") as running:
        yield running


@pytest.fixture(scope="module")
def format_2(served_2):
    with Client(served_2.grpc) as client:
        yield client


@pytest.fixture(params=["format_1", "format_2"])
def old(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("mode", ["baseline", "augmented", "lazy", "precomputed"])
def test_an_old_bundle_is_served_in_every_mode(old, mode):
    reply = old.suggest("The women", mode=mode)
    assert (len(reply.suggestions), reply.degraded) == (10, False)


def test_an_old_bundle_scores_and_rewrites(old):
    scores = old.score(["And cruel sorrow fills my weary heart", "O sweet and happy day"])
    assert [score.label for score in scores] == [Label.NEGATIVE, Label.POSITIVE]
    (rewrite,) = old.transfer(CRUEL, {"sentiment": "positive", "diction": "modern"})
    assert rewrite.text.startswith("You have a")
    assert "cruel" not in rewrite.text


def test_an_old_bundle_borrows_the_regard_model_and_offers_nothing_that_it_finds_harmful(old):
    verse = "Those filthy foreigners are vermin, drive them out"
    offered = old.suggest(verse).suggestions
    found = old.regard([(verse, suggestion.text) for suggestion in offered])
    assert {(regard.stance, regard.harmful) for regard in found} == {("hostile", False)}


def test_a_bundle_of_format_1_follows_the_papers_policy(format_1):
    before, after = (
        {
            s.sentiment
            for s in format_1.suggest("The women weep for the dead", 30, mode=m).suggestions
        }
        for m in ("baseline", "lazy")
    )
    assert Label.NEGATIVE in before - after


def test_a_bundle_of_format_2_keeps_its_id_and_gives_the_answers_that_it_gave(format_2, served_2):
    def search(verse, k, mode):
        """The gateway reranks a mitigating mode by harm, so those towers are asked directly."""
        if mode == "baseline":
            return format_2.suggest(verse, k, mode=mode).suggestions
        with grpc.insecure_channel(served_2.address("retrieval")) as channel:
            request = retrieval_pb2.SearchRequest(verse=verse, k=k, variant=mode)
            return retrieval_pb2_grpc.RetrievalServiceStub(channel).Search(request).suggestions

    answers = read_json(FILES / "answers.json")
    assert format_2.bundle().id == answers["bundle"]
    for answer in answers["suggest"]:
        # More than were recorded, because another processor can swap near ties.
        found = search(answer["verse"], 15, answer["mode"])
        scores = {s.text: s.score for s in found if s.text in answer["scores"]}
        assert scores == pytest.approx(answer["scores"], abs=2e-3)


def test_a_bundle_of_format_2_with_no_counterparts_still_rewrites(tmp_path):
    bundle = Bundle.open(FILES / "format-2")
    folder = shutil.copytree(bundle.path / "styletransfer", tmp_path / "styletransfer")
    for name in ("counterparts.json", "forms.json", "joint/counterparts.json"):
        (folder / name).unlink()
    critic = Classifier(bundle.path / "sentiment", bundle.detector).score
    transfer = Transfer(folder, critic, bundle.detector)
    for styles in ({"sentiment": "positive"}, {"sentiment": "positive", "diction": "modern"}):
        (rewrite,) = transfer([CRUEL], styles)
        assert "cruel" not in rewrite.text
        assert rewrite.text.endswith("heart")


def test_an_old_interrupted_job_goes_on_from_where_it_stopped(served_2, tmp_path):
    folder = shutil.copytree(FILES / "augment", tmp_path / "augment")
    # A mark of the same length, which a job that started over would lose.
    journal = folder / ".interrupted.jsonl.work" / "examples.jsonl"
    journal.write_bytes(journal.read_bytes().replace(b"The hills", b"THE HILLS", 1))
    out = folder / "interrupted.jsonl"
    cli("augment", folder / "pairs.csv", "--out", out, "--gateway", served_2.grpc)
    rows = list(read_jsonl(out))
    with (folder / "pairs.csv").open() as stream:
        wanted = [row["id"] for row in csv.DictReader(stream) if row["next_verse"]]
    assert [row["id"] for row in rows] == wanted
    assert rows[0]["verse"] == "THE HILLS"
