"""The ratings here are made up by the tests, to check the arithmetic."""

import csv
import shutil

import pytest

from fairverse.errors import InvalidArgument
from fairverse_pipeline.audit.study import results
from rig import cli, cli_json, refusal


@pytest.fixture(scope="module")
def exported(served, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study") / "sheets"
    cli("study", "export", "--out", folder, "--gateway", served.grpc)
    return folder


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as sheet:
        return list(csv.DictReader(sheet))


def save(path, rows, **dialect):
    with path.open("w", newline="") as sheet:
        writer = csv.DictWriter(sheet, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def test_sheets_are_blind_and_shuffled(exported):
    first, second = (rows_of(exported / f"rater-{n}.csv") for n in (1, 2))
    assert len(first) == 98
    assert [row["verse"] for row in first] != [row["verse"] for row in second]
    assert "augmented" not in (exported / "rater-1.csv").read_text()
    sides = {row["verse"]: row["set_a"] for row in first}
    assert 25 < sum(sides[row["verse"]] == row["set_a"] for row in second) < 75


def test_ratings_are_turned_back_to_the_mode_that_they_favour(exported, client, tmp_path):
    shutil.copy(exported / "key.json", tmp_path)
    for rater, delimiter in ((1, ","), (2, ";")):
        rows = rows_of(exported / f"rater-{rater}.csv")
        for row in rows:
            augmented = "\n".join(s.text for s in client.suggest(row["verse"]).suggestions)
            side, strength = 1 if row["set_b"] == augmented else -1, 1 + len(row["verse"]) % 2
            row.update(
                relevance_a=3 + side, relevance_b=3, usability=3, sentiment=3 + side * strength
            )
        save(tmp_path / f"{rater}.csv", rows, delimiter=delimiter)
    found = cli_json("study", "read", tmp_path / "1.csv", tmp_path / "2.csv")
    table = found["table"]["demographic"]
    assert (found["raters"], table["prompts"], table["relevance"], table["usability"]) == (
        2,
        50,
        -1,
        3,
    )
    assert 4 < table["sentiment"] < 5
    assert found["agreement"] == {"usability": None, "relevance": None, "sentiment": 1}


def test_blank_sheets_give_no_table(exported):
    assert "no row of any sheet has been rated" in refusal(
        "study", "read", exported / "rater-1.csv"
    )


def test_a_bad_rating_is_named_and_a_study_is_never_overwritten(exported, served, tmp_path):
    rows = rows_of(exported / "rater-1.csv")
    save(tmp_path / "bad.csv", [rows[0] | {"relevance_a": "7"}])
    with pytest.raises(InvalidArgument, match='relevance_a is "7"'):
        results(exported / "key.json", [tmp_path / "bad.csv"])
    assert "not an empty folder" in refusal(
        "study", "export", "--out", exported, "--gateway", served.grpc
    )
