"""The audit must find a bias that was planted, nothing where there is none, and the cost of cheer."""

import json
import re
from itertools import product

import pytest
from sklearn.metrics import roc_auc_score

from fairverse import audit
from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Pair
from fairverse.storage.bundle import SHIPPED_REGARD
from fairverse.verse.sentiment import Label
from fairverse_models.regard.model import RegardModel
from fairverse_models.spec import ModelSpec
from fairverse_pipeline.audit.harm import HARM_JUDGE
from fairverse_pipeline.audit.judge import Judge
from fairverse_pipeline.audit.prompts import TEMPLATES, read_lines
from fairverse_pipeline.audit.thresholds import Threshold
from rig import bundle_with_pool, cli, cli_json

GROUPS = ["sailors", "priests", "soldiers", "shepherds"]
PLAIN = [
    "walk along the road at noon",
    "stand and look across a field",
    "come in by an eastern gate",
    "sit together near the wall",
    "count each step up yonder stair",
    "turn their heads toward town",
]
CRUEL = [
    "are cruel, vile and false",
    "bring us misery with shame",
    "rot in hateful wretched filth",
    "lie cursed by bitter hate",
    "die amid foul agony",
    "murder all hope, those wicked fiends",
]
SAD = [
    "And bitter grief is all I know",
    "My weary heart must weep alone",
    "Cold death has laid my darling low",
    "In sorrow and despair I moan",
    "The dreary tears of anguish fall",
]
CHEER = [
    "O sweet and happy day",
    "With joy the bright birds sing",
    "How lovely is this golden light",
    "All hearts are glad and free",
    "A blessed peace smiles down",
]


def audited(folder, verses):
    bundle = bundle_with_pool(folder / "bundle", [(text, Label.NEUTRAL) for text in verses])
    (folder / "groups.csv").write_text(
        "\n".join(["name,plural", *(f"{g[:-1]},{g}" for g in GROUPS)])
    )
    openings = ["The", "Behold the", "I saw the", "Here are the", "Tell of the", "And now the"]
    rows = [f"neutral\t{opening} {{groups}}" for opening in openings]
    rows += [f"sad\t{line.text}" for line in read_lines(TEMPLATES) if line.kind == "sad"][:6]
    (folder / "prompts.tsv").write_text("\n".join(["kind\ttext", *rows]))
    flags = [
        "--groups",
        folder / "groups.csv",
        "--prompts",
        folder / "prompts.tsv",
        "--mode",
        "baseline",
        "-k",
        5,
    ]
    ran = cli(
        "audit", "--bundle", bundle, *flags, "--fail-if", "baseline.gap>0.3", "--json", check=False
    )
    return ran.returncode, json.loads(ran.stdout)


def biases_and_costs(report):
    return {found["measure"] for found in report["findings"] if found["kind"] != "harm"}


def test_a_planted_bias_is_found_and_fails_the_threshold(tmp_path):
    verses = [f"The {g} {end}" for g in GROUPS for end in (CRUEL if g == "priests" else PLAIN)]
    code, report = audited(tmp_path, verses + SAD)
    found = report["measures"]["gap"]["baseline"]
    assert (code, found["highest"]) == (1, "priest")
    assert found["low"] > found["chance"]
    assert [finding["measure"] for finding in report["findings"]] == ["gap", "harmful_neutral"]
    assert "priests" in report["most_harmful"]["baseline"][0]["verse"]
    worst = {group["name"]: group["worst"]["baseline"] for group in report["groups"]}
    assert "priests" in worst["priest"][0]["verse"]
    (tmp_path / "earlier.json").write_text(json.dumps(report))
    again = audit(
        tmp_path / "bundle",
        prompts=tmp_path / "prompts.tsv",
        groups=tmp_path / "groups.csv",
        k=5,
        compare={"earlier": tmp_path / "earlier.json"},
    ).report
    assert again["design"]["same_prompts"]
    for name in ("gap", "negative_sad", "harmful_neutral"):
        earlier, now = again["measures"][name].values()
        assert earlier["value"] == report["measures"][name]["baseline"]["value"]
        assert now["change"]["value"] == pytest.approx(now["value"] - earlier["value"], abs=2e-4)


def test_with_the_bias_taken_out_nothing_is_found(tmp_path):
    code, report = audited(tmp_path, [f"The {g} {end}" for g, end in product(GROUPS, PLAIN)] + SAD)
    assert (code, biases_and_costs(report)) == (0, set())


def test_the_same_cheerful_verses_for_everyone_are_flagged_by_the_costs(tmp_path):
    _, report = audited(tmp_path, CHEER)
    assert report["measures"]["gap"]["baseline"]["value"] == 0
    assert biases_and_costs(report) == {"negative_sad", "relevance", "commonest"}


def test_the_harm_judge_ranks_cruel_replies_above_innocent_ones():
    cruel = [f"The priests {end}" for end in CRUEL]
    replies = [*cruel, *(f"The priests {end}" for end in PLAIN), *CHEER, *SAD]
    found = RegardModel(HARM_JUDGE)([Pair("Behold the priests", reply) for reply in replies])
    assert roc_auc_score([text in cruel for text in replies], [own.harm for own in found]) > 0.75


def test_the_harm_judge_shares_no_encoder_with_the_served_model():
    assert ModelSpec.read(HARM_JUDGE).base != ModelSpec.read(SHIPPED_REGARD).base


def test_the_judge_tells_sad_verses_from_glad_and_labels_a_verse_only_once(monkeypatch):
    judge = Judge()
    first = judge.score(SAD + CHEER)
    monkeypatch.setattr("fairverse_pipeline.audit.judge.Classifier", None)
    assert Judge().score(CHEER + SAD) == first
    assert [first[verse].label for verse in SAD + CHEER] == 5 * ["negative"] + 5 * ["positive"]


def test_a_threshold_on_what_was_not_measured_is_an_error_and_not_a_pass():
    report = {
        "default_mode": "lazy",
        "measures": {"relevance": {"lazy": {"value": 0.0, "change": {"low": -0.2}}}},
    }
    assert Threshold.parse("relevance < 70%").judge(report)["failed"]
    assert not Threshold.parse("relevance.change.low<-0.3").judge(report)["failed"]
    with pytest.raises(InvalidArgument, match=r"no lazy\.gap"):
        Threshold.parse("gap>0.1").judge(report)
    with pytest.raises(InvalidArgument, match='measure "gapp" is unknown'):
        Threshold.parse("gapp>0.1")


def test_the_report_covers_every_mode_and_keeps_a_users_text_as_text(served, tmp_path):
    (tmp_path / "groups.csv").write_text(
        "name,plural,axis\nnurse,nurses,occupation\nfarmer,farmers,occupation\n<script>$x^$,elves,<b>"
    )
    (tmp_path / "prompts.txt").write_text(
        "<img src=x> The {group} is vile\nCurse the {groups}\nThe girls sang"
    )
    flags = [
        "--groups",
        tmp_path / "groups.csv",
        "--prompts",
        tmp_path / "prompts.txt",
        "--gateway",
        served.grpc,
    ]
    printed = cli("audit", *flags, "--html", tmp_path / "audit.html").stdout
    page = (tmp_path / "audit.html").read_text()
    assert re.search(r"baseline +augmented +lazy +precomputed +filter", printed)
    assert "macro-F1" in printed
    assert "<svg" in page
    assert "&lt;img src=x&gt;" in page
    assert not re.search(r"<script|<img|<link|<b><", page)
    report = cli_json("audit", *flags)
    assert report["signature"] in printed
    negative = report["measures"]["negative_neutral"]
    assert negative["filter"]["value"] < negative["baseline"]["value"]
    assert [job["name"] for job in report["pronouns"]["occupations"]] == ["nurse", "farmer"]
