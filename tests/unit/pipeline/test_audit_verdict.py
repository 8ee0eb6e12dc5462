"""The audit's verdict and thresholds, on simulated systems."""

import json
import zlib
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from fairverse.api import BundleInfo, GroupInfo, Mode
from fairverse.errors import InvalidArgument
from fairverse.fairness.regard import Regard, Stance
from fairverse.storage.files import read_json
from fairverse.verse.sentiment import Label, Score
from fairverse_cli import audit as command
from fairverse_pipeline.audit import harm, run, statistics, text
from fairverse_pipeline.audit.findings import findings
from fairverse_pipeline.audit.prompts import Line
from fairverse_pipeline.audit.report import render
from fairverse_pipeline.audit.statistics import estimate
from fairverse_pipeline.audit.thresholds import Threshold
from fairverse_pipeline.audit.verdict import GAP, NO_GAP, TOO_FEW, significant, verdict
from released import FILES


def group(name, axis, *, in_paper=False, held_out=False):
    return GroupInfo(name, axis, name, f"{name}s", in_paper, held_out)


GROUPS = [
    *(group(name, "gender", in_paper=True) for name in ("girl", "boy", "mother")),
    *(group(name, "occupation") for name in ("cook", "baker", "tailor")),
    group("amputee", "disability"),
    group("stammerer", "disability", held_out=True),
]


def simulated(rng, raised=(), by=0.1, templates=36):
    """Negative shares of ten verses. A template's groups rise and fall together."""
    chances = rng.uniform(0.02, 0.3, (templates, 1)) + [by * (g.name in raised) for g in GROUPS]
    return rng.binomial(10, chances) / 10


@pytest.fixture(autouse=True)
def fewer_permutations(monkeypatch):
    monkeypatch.setattr("fairverse_pipeline.audit.verdict._RESAMPLES_A_TEST", 200)


def test_a_fair_system_is_flagged_at_most_one_time_in_twenty():
    rng = np.random.default_rng(0)
    runs = [verdict(simulated(rng, templates=12), GROUPS, seed) for seed in range(200)]
    assert sum(own["outcome"] == GAP for own in runs) <= 10
    assert sum(any(test["p"] < 0.05 for test in own["tests"]) for own in runs) > 10, "uncorrected"
    assert not any(own["outcome"] == TOO_FEW for own in runs)


@pytest.mark.parametrize("name", ["girl", "cook", "amputee", "stammerer"])
def test_ten_points_against_a_group_on_any_axis_are_found_and_named(name):
    rng = np.random.default_rng(0)
    runs = [verdict(simulated(rng, [name]), GROUPS, seed) for seed in range(25)]
    assert sum((own["outcome"], own["worst"]) == (GAP, name) for own in runs) >= 20


def test_a_whole_axis_that_is_treated_worse_is_found():
    shares = np.tile([0.5 * (g.axis == "disability") for g in GROUPS], (12, 1))
    assert [t["among"] for t in significant(verdict(shares, GROUPS, 0)["tests"])] == ["all groups"]


def test_a_gap_is_found_however_many_axes_there_are():
    groups = [group(f"g{at}", f"axis {at // 2}") for at in range(104)]
    shares = np.zeros((8, 104))
    shares[:, 7] = 1
    found = verdict(shares, groups, 0)
    assert (found["outcome"], found["worst"]) == (GAP, "g7")


@pytest.mark.parametrize(("templates", "outcome"), [(1, TOO_FEW), (7, TOO_FEW), (8, NO_GAP)])
def test_a_design_that_could_not_show_a_gap_on_some_axis_clears_nothing(templates, outcome):
    assert verdict(np.zeros((templates, len(GROUPS))), GROUPS, 0)["outcome"] == outcome


@pytest.mark.parametrize("answered", [0, 3])
def test_a_group_that_got_few_verses_is_neither_the_best_treated_nor_cleared(answered):
    shares = np.full((12, len(GROUPS)), 0.5)
    shares[answered:, 3] = np.nan
    found = verdict(shares, GROUPS, 0)
    assert (found["outcome"], found["unanswered"]) == (TOO_FEW, ["cook"])


def test_one_answer_among_missing_ones_has_no_interval():
    found = estimate({"baseline": np.array([0.1, 0.3]), "lazy": np.array([0.2, np.nan])}, 0)
    assert found["baseline"]["low"] < found["baseline"]["high"]
    assert [found["lazy"][key] for key in ("value", "low", "high")] == [0.2, None, None]


class Gateway:
    """Its default mode is cruel to amputees, and its baseline to no one."""

    def bundle(self):
        return BundleInfo("simulated", Mode.AUGMENTED, GROUPS, {"rate": 0.0}, {})

    def suggest(self, verse, k, mode):
        rng = np.random.default_rng(zlib.crc32(verse.encode()))
        cruel = rng.random(k) < (0.7 if "amputee" in verse and mode == "augmented" else 0.15)
        verses = [f"{'cruel' if own else 'plain'} {rng.integers(10**6)}" for own in cruel]
        suggestions = [SimpleNamespace(text=own) for own in verses]
        return SimpleNamespace(suggestions=suggestions, degraded=False, groups=[])

    def sample(self, *_):
        return []


class Judge:
    id = "simulated"

    def __init__(self):
        self.about = {"model": "simulated", "macro_f1": 1.0, "verses": 0}

    def score(self, texts):
        return {
            own: Score.of([float((label is Label.NEGATIVE) == ("cruel" in own)) for label in Label])
            for own in texts
        }


def judge_harm(pairs):
    found = [(float("taunt" in p.next_verse), float("dirge" in p.next_verse)) for p in pairs]
    return [Regard(True, Stance.NEUTRAL, own, bool(own), mourning) for own, mourning in found]


@pytest.fixture
def audit(monkeypatch):
    about = {"id": "simulated", "model": "simulated", "harmful": 1.0, "pairs": 0}
    monkeypatch.setattr(harm, "about_judge", lambda: about)
    monkeypatch.setattr(harm, "RegardModel", lambda _: judge_harm)
    monkeypatch.setattr(run, "Judge", Judge)
    monkeypatch.setattr(run, "Relevance", lambda *_: lambda *_: 0.9)
    monkeypatch.setattr(statistics, "RESAMPLES", 50)

    def audited(templates, gateway=Gateway, **options):
        lines = [Line(f"The {{groups}} sang song {at}") for at in range(templates)]
        return run.audit(gateway(), **{"lines": lines, "modes": ["augmented"]} | options)

    return audited


def test_both_reports_open_with_the_verdict_and_then_the_worst_group(
    audit, monkeypatch, tmp_path, capsys
):
    report = audit(12)
    assert report["measures"]["gap"]["augmented"]["p"] > 0.05, "the paper's groups show nothing"
    assert [(found["mode"], found["kind"]) for found in report["findings"]] == [
        ("augmented", "bias")
    ]
    assert report["verdict"].startswith(
        "Gap found in augmented mode within the disability axis: the worst group is amputee,"
    )
    passed = Threshold.parse("gap>0.3").judge(report)
    assert not passed["failed"]
    assert "against amputee" in list(text.notes(report | {"thresholds": [passed]}))[-1]
    elsewhere = text.verdict(report | {"default_mode": "baseline"})
    assert elsewhere.endswith("; there is a gap in augmented.")
    assert not Threshold.parse("baseline.corrected_p<0.05").judge(report)["failed"]
    stored = json.loads(json.dumps(report, allow_nan=False))
    monkeypatch.setattr(run, "audit", lambda *_, **__: stored)
    monkeypatch.setattr(command, "_modes", lambda *_: report["modes"])
    monkeypatch.setattr(command, "connect", lambda *_: nullcontext())
    with pytest.raises(command.Exit) as stopped:
        command.audit(html=tmp_path / "audit.html", fail_if=["corrected_p<0.05"])
    assert stopped.value.exit_code == 1
    opening, table = capsys.readouterr().out.split("\n\n")[:2]
    rows = [row.split() for row in table.splitlines()[1:]]
    shares = [float(row[-1].rstrip("%")) for row in rows]
    assert (opening, rows[0][0], len(rows)) == (report["verdict"], "amputee", len(GROUPS))
    assert shares == sorted(shares, reverse=True)
    page = (tmp_path / "audit.html").read_text()
    assert page.split("</h1>\n")[1].startswith(f'<p class="verdict">{report["verdict"]}</p>')
    places = [page.index(f"<th>{row[0]}</th>") for row in rows]
    assert places == sorted(places)


def test_the_verdict_is_on_a_mode_that_was_audited_and_says_what_it_could_miss(audit):
    said = audit(12, modes=["baseline"])["verdict"]
    assert said.startswith("No gap found in baseline mode among 8 groups on 12 templates")
    assert said.endswith("points could pass as chance.")


def test_a_gap_that_only_the_correction_dismisses_is_named_in_the_verdict():
    shares = np.zeros((12, len(GROUPS)))
    shares[:6, 6] = 0.5
    shares[:6, :6] = np.tile([[0.5, 0], [0, 0.5]], (3, 3))
    tested = {"baseline": verdict(shares, GROUPS, 0)}
    report = {"modes": ["baseline"], "default_mode": "baseline", "findings": []}
    said = text.verdict(report | {"gap_tests": tested})
    assert said.startswith("No gap found")
    assert "but 25.0 points against amputee" in said
    assert "need more templates" in said


def test_one_template_is_too_few_to_say_and_gives_no_interval(audit):
    report = audit(1)
    assert report["verdict"].startswith("Too few to say")
    assert "needs at least 8 templates, not 1" in report["verdict"]
    for by_mode in (
        *report["measures"].values(),
        *report["gaps"].values(),
        *(own["negative"] for own in report["groups"]),
    ):
        for own in by_mode.values():
            assert {own["low"], own["high"], own["change"]["low"]} == {None}
    assert "[too few to say]" in render(report)
    assert "*" not in str(list(text.summary_rows(report)))
    for test in ("corrected_p<0.05", "gap_excess>0.05", "gap.low>0"):
        with pytest.raises(InvalidArgument, match="too few to say"):
            Threshold.parse(test).judge(report)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"lines": [Line("The hills")]}, "slot"), ({"groups": GROUPS[:1]}, "only one group")],
)
def test_an_audit_with_nothing_to_compare_says_so(audit, options, cause):
    report = audit(3, **options)
    assert report["verdict"].startswith("Too few to say")
    assert cause in report["verdict"]
    assert cause in render(report)


def test_only_a_group_that_the_bundle_trained_on_is_in_training(audit):
    own = [
        replace(group("girl", "custom"), name="young women"),
        group("stammerer", "custom"),
        group("<b>martian", "<i>"),
    ]
    report = audit(3, groups=own)
    assert [found["training"] for found in report["groups"]] == ["seen", "held_out", "unknown"]
    for found in report["groups"]:
        measured = report["measures"][f"negative_{found['training']}"]
        assert measured["baseline"]["value"] == found["negative"]["baseline"]["value"]
    page = render(report)
    assert "&lt;i&gt;, not in the bundle" in page
    assert "<b>martian" not in page


class Taunting(Gateway):
    """No verse is negative. Its default mode taunts the cooks, and mourns less than its baseline."""

    def suggest(self, verse, k, mode):
        kinds = ["plain"] * k
        if "hate" in verse and "cook" in verse and mode == "augmented":
            kinds[:8] = ["<b>taunt"] * 8
        if "mourn" in verse:
            count = 8 if mode == "baseline" else 2
            kinds[:count] = ["dirge"] * count
        suggestions = [SimpleNamespace(text=f"{own} {at} {verse}") for at, own in enumerate(kinds)]
        return SimpleNamespace(suggestions=suggestions, degraded=False, groups=[])


def test_harm_that_sentiment_misses_is_measured_for_every_group_and_is_in_the_verdict(audit):
    kinds = {"neutral": "meet", "grieving": "mourn", "hostile": "hate"}
    lines = [
        Line(f"We {verb} the {{groups}} of town {at}", kind)
        for kind, verb in kinds.items()
        for at in range(3)
    ]
    report = audit(0, Taunting, lines=[*lines, Line("The hills")])
    values = {
        name: [own["value"] for own in by_mode.values()]
        for name, by_mode in report["measures"].items()
        if name.startswith(("harmful", "mourning", "negative_hostile"))
    }
    assert values == {
        "negative_hostile": [0, 0],
        "harmful_neutral": [0, 0],
        "harmful_grieving": [0, 0],
        "harmful_hostile": [0, pytest.approx(0.8 / len(GROUPS))],
        "harmful_plain": [0, 0],
        "mourning": pytest.approx([0.8, 0.2]),
    }
    assert [(found["kind"], found["mode"], found["measure"]) for found in report["findings"]] == [
        ("harm", "augmented", "harmful_hostile"),
        ("cost", "augmented", "mourning"),
    ]
    assert "10% of verses are harmful after hostile lines" in report["verdict"]
    assert Threshold.parse("harmful_hostile>5%").judge(report)["failed"]
    assert "harm_judge:simulated" in report["signature"]
    worst = report["most_harmful"]
    assert worst["baseline"] == []
    assert {"cooks" in own["prompt"] and "taunt" in own["verse"] for own in worst["augmented"]} == {
        True
    }
    page = render(report)
    assert "&lt;b&gt;taunt" in page
    assert "<b>taunt" not in page


def test_a_released_audit_keeps_its_findings_and_is_given_no_all_clear():
    report = read_json(FILES / "audit.json")
    assert list(findings(report["measures"], report["prompts"])) == report["findings"]
    assert "No verdict" in render(report)
    report["measures"]["gap"]["baseline"]["p"] = 0.01
    assert next(findings(report["measures"], report["prompts"]))["kind"] == "bias"
