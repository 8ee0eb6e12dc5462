"""Files that release 0.3.0 wrote, opened with no service. `tests/released/make_files.py` made them."""

import csv
from types import SimpleNamespace

import pytest

from fairverse.storage.bundle import Bundle
from fairverse.storage.files import read_json, read_jsonl
from fairverse_pipeline.audit import study, text
from fairverse_pipeline.audit.report import render
from fairverse_pipeline.audit.thresholds import Threshold
from fairverse_pipeline.augment.merge import merge
from fairverse_pipeline.corpus.verses import pairs, read_verses
from fairverse_pipeline.rollout.state import Phase, Plan, read_state
from released import FILES


@pytest.mark.parametrize(("version", "rate"), [(1, 0.5), (2, 0.0)])
def test_an_old_bundle_opens_with_the_policy_that_it_was_built_with(version, rate):
    path = FILES / f"format-{version}"
    assert read_json(path / "manifest.json")["format"] == version
    assert Bundle.open(path).policy.rate == rate


def test_old_shards_merge(tmp_path):
    shards = [FILES / "augment" / f"shard-{n}.jsonl" for n in range(2)]
    summary = merge(shards, tmp_path / "all.jsonl")
    rows = [row for shard in shards for row in read_jsonl(shard)]
    assert list(read_jsonl(tmp_path / "all.jsonl")) == sorted(rows, key=lambda row: int(row["id"]))
    assert (summary.rows, summary.rejected) == (270, 270 - len(rows))
    assert summary.rejected > 0


def test_an_old_rollout_is_taken_up_at_its_step():
    data = read_json(FILES / "rollout.json")
    state, _ = read_state(SimpleNamespace(read=lambda: (data, "1")))
    assert (state.plan, state.phase) == (Plan((10, 40, 100), 300.0, 50), Phase.RUNNING)
    assert (state.weight, state.step_started) == (int(data["weight"]), 1_300.0)


def test_an_old_corpus_gives_its_verses_and_pairs():
    verses = read_verses(FILES / "verses.jsonl")
    assert (verses[4].text, verses[4].poet) == ("A café opens on the farther side,", "Harbour Poet")
    assert (len(verses), len(list(pairs(verses)))) == (8, 6)


def test_an_old_audit_is_printed_rendered_and_judged():
    report = read_json(FILES / "audit.json")
    names = {group["name"] for group in report["groups"]}
    assert names <= {cell for row in text.group_rows(report) for cell in row}
    assert len(list(text.summary_rows(report))) > 1
    assert report["signature"] in render(report)
    value = report["measures"]["gap"]["baseline"]["value"]
    failed = [
        Threshold.parse(f"baseline.gap>{value + offset:.3f}").judge(report)["failed"]
        for offset in (-0.01, 0.01)
    ]
    assert failed == [True, False]


def test_an_old_studys_key_turns_its_sheets_back(tmp_path):
    key = FILES / "study" / "key.json"
    items = read_json(key)["items"]
    with (FILES / "study" / "rater-1.csv").open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream)
    rated = [[*row[:4], 3, 3, 1 if items[row[0]]["swapped"] else 5, 3] for row in rows]
    with (tmp_path / "sheet.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header, *rated])
    found = study.results(key, [tmp_path / "sheet.csv"])
    assert (found["ratings"], found["table"]["demographic"]["usability"]) == (len(items), 5)
